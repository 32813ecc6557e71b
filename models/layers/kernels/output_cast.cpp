#include "models/layers/kernels/output_cast.hpp"

#include <cmath>

#include "models/layers/real_functions.hpp"

namespace dse {

template <typename Real>
OutputCast<Real>::OutputCast(const Arithmetic& arithmetic, int layer)
    : layer_(&arithmetic.network->layers[layer]),
      scale_(layer_->scale.begin(), layer_->scale.end()),
      shift_(layer_->shift.begin(), layer_->shift.end()),
      starts_with_relu_(layer_->activation == Activation::Relu && scale_.empty()),
      quantises_(arithmetic.layers[layer].formats.has_own_output) {
  if (const auto* small = std::get_if<MinifloatFormat>(&arithmetic.layers[layer].formats.output)) {
    narrow_.emplace(*small);
  }
}

template <typename Real>
void OutputCast<Real>::scale(std::span<Real> values) const {
  for (std::size_t first = 0; first < values.size(); first += scale_.size()) {
    for (std::size_t channel = 0; channel < scale_.size(); ++channel) {
      values[first + channel] = values[first + channel] * scale_[channel] + shift_[channel];
    }
  }
}

template <typename Real>
void OutputCast<Real>::activate(std::span<Real> values) const {
  if (layer_->activation == Activation::Relu || layer_->activation == Activation::Clip) {
    const auto [low, high] = activation_bounds(*layer_);
    if constexpr (std::is_same_v<Real, float>)
      return row_kernels().clip(values, static_cast<float>(low), static_cast<float>(high));
    for (Real& value : values) {
      value = std::min(std::max(value, static_cast<Real>(low)), static_cast<Real>(high));
    }
    return;
  }
  const int channels = layer_->shape.channels;
  for (std::size_t first = 0; first < values.size(); first += channels) {
    for (int channel = 0; channel < channels; ++channel) {
      Real& value = values[first + channel];
      value = static_cast<Real>(dse::activate(*layer_, channel, value));
    }
  }
}

template <typename Real>
void OutputCast<Real>::quantise(std::span<Real> values) const {
  const Quantiser& quantiser = layer_->quantiser.value();
  const auto step = static_cast<Real>(quantiser.step);
  if (quantiser.is_bipolar) {
    for (Real& value : values) value = value < 0 ? -step : step;
  } else if (quantiser.rounding == Rounding::HalfEven) {
    std::get<QuantiseKernel<Real>>(row_kernels().quantise)(quantiser, values);
  } else {
    for (Real& value : values) {
      value = static_cast<Real>(quantiser_level(quantiser, value / step)) * step;
    }
  }
}

template class OutputCast<float>;
template class OutputCast<double>;

OutputCast<Raw>::OutputCast(const Arithmetic& arithmetic, int layer)
    : OutputCast(arithmetic, layer, exact_values(arithmetic, layer)) {}

OutputCast<Raw>::OutputCast(const Arithmetic& arithmetic, int layer, const ExactValues& values)
    : cast_(values,
            arithmetic.layers[layer].requantiser ? Activation::None
                                                 : arithmetic.network->layers[layer].activation,
            arithmetic.cast_format(layer)),
      counts_overflows_(!arithmetic.layers[layer].formats.has_own_output) {
  if (const auto& requantiser = arithmetic.layers[layer].requantiser) {
    // The bounds affect only the count of overflows, which a model's own quantiser does not keep.
    const Range bounds = counts_overflows_ ? activation_bounds(arithmetic.network->layers[layer])
                                           : Range{-HUGE_VAL, HUGE_VAL};
    const double scale = arithmetic.layers[layer].formats.scale;
    requantiser_.emplace(*requantiser, arithmetic.output_format(layer),
                         Range{bounds.low / scale, bounds.high / scale});
  }
}

Finish<Raw> finish_sums(const Arithmetic& arithmetic, int layer, const SumPlan& plan) {
  const std::optional<FixedFormat>& accumulator = arithmetic.layers[layer].formats.accumulator;
  std::optional<FixedCast> wrap;
  ExactValues held = plan.sums;
  if (accumulator && !raw_range(*accumulator).holds(plan.sums.range)) {
    wrap.emplace(plan.sums, Activation::None, *accumulator);
    held.bits = raw_range(*accumulator).signed_bits();
  }
  return {wrap, {arithmetic, layer, held}};
}

}  // namespace dse
