#include "models/hls/step_list.hpp"

#include "models/hls/types.hpp"

namespace dse {
namespace {

/// A DSP's narrower port.
constexpr int factor_bits = 18;
/// Exact values in between lose fraction bits past this width.
constexpr int widest_scaled_bits = 48;

bool are_all(std::span<const double> values, double wanted) {
  return std::ranges::count(values, wanted) == std::ssize(values);
}

}  // namespace

ScaledTensor StepList::port(int number) const {
  const LayerFormats& formats = source_.ports[number];
  const Shape& shape = source_.network.input_shape(source_.index, number);
  return {{-1 - number, shape, std::get<FixedFormat>(formats.output)},
          std::vector<double>(shape.channels, formats.scale)};
}

ScaledTensor StepList::add(HlsStep step, const std::vector<ScaledTensor>& inputs,
                           std::string_view role) {
  step.layer = source_.index;
  step.name =
      role.empty() ? source_.names.of_layer(step.layer) : source_.names.of_part(step.layer, role);
  is_named_ |= role.empty();
  for (const ScaledTensor& input : inputs) step.inputs.push_back(input.held);
  if (step.is_within(StepKind::Scaling, StepKind::Multiply)) step.shape = step.input().shape;
  if (step.only_moves()) step.result = step.input().format;

  std::vector<double> scales = inputs.front().scales;
  scales.resize(step.shape.channels, scales.front());
  steps_.push_back(std::move(step));
  return {{static_cast<int>(steps_.size()) - 1, steps_.back().shape, steps_.back().result}, scales};
}

ScaledTensor StepList::cast(const ScaledTensor& input, const FixedFormat& format,
                            std::string_view role) {
  return add({.kind = StepKind::Cast, .result = format}, {input}, role);
}

ScaledTensor StepList::rescaled(const ScaledTensor& input, double scale, std::string_view role,
                                std::span<const double> factors, std::span<const double> shifts) {
  std::vector<double> gains;
  std::vector<double> offsets;
  for (std::size_t channel = 0; channel < input.scales.size(); ++channel) {
    gains.push_back(input.scales[channel] * (factors.empty() ? 1 : factors[channel]) / scale);
    offsets.push_back(shifts.empty() ? 0 : shifts[channel] / scale);
  }
  const std::vector<double> scales(gains.size(), scale);
  if (are_all(gains, 1) && are_all(offsets, 0)) return {input.held, scales};

  const FixedFormat gain_format = holding_factors(gains, factor_bits);
  const Range products = product_range(range_of(input.held.format), range_of(gain_format));
  const int product_bits = input.held.format.fraction_bits() + gain_format.fraction_bits();
  const FixedFormat offset_format = holding_factors(offsets, 24);
  const Range added = range_of(offset_format);
  FixedFormat exact = holding({products.low + added.low, products.high + added.high},
                              std::max(product_bits, offset_format.fraction_bits()));
  exact.width = std::min(exact.width, widest_scaled_bits);

  const bool is_quantisers = scale != 1 || !are_all(input.scales, 1);
  const auto constants = [&](std::vector<double>& values, const FixedFormat& format) {
    return StepConstants{std::make_shared<std::vector<double>>(std::move(values)), format,
                         is_quantisers};
  };
  const HlsStep step{.kind = StepKind::Scaling,
                     .result = exact,
                     .weights = constants(gains, gain_format),
                     .bias = constants(offsets, offset_format)};
  return {add(step, {input}, role).held, scales};
}

}  // namespace dse
