#include "models/layers/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "models/layers/naming_layer.hpp"
#include "models/number/fixed.hpp"

namespace dse {
namespace {

constexpr FixedFormat kOneHot{.width = 1, .integer_bits = 1, .is_signed = false};

constexpr FixedFormat rounding_and_saturating(int width, int integer_bits, bool is_signed) {
  return {width, integer_bits, is_signed, Rounding::HalfUp, Overflow::Saturate};
}

Range range_of(std::span<const double> values) {
  Range range;
  for (const double value : values) {
    range = {std::min(range.low, value), std::max(range.high, value)};
  }
  return range;
}

bool holds(const FixedFormat& format, const Range& range) {
  return !cast_real(range.low, format).overflowed && !cast_real(range.high, format).overflowed;
}

/// The format of `bits` bits with the fewest integer bits in which no value of `range` saturates.
FixedFormat fitted(int bits, const Range& range, bool is_signed) {
  if (bits < 1 || bits > kMaxWidth) {
    throw InputError(fmt::format("a bit count must be from 1 to {}, not {}", kMaxWidth, bits));
  }
  if (std::isfinite(range.low) && std::isfinite(range.high)) {
    const double magnitude = std::max(-range.low, range.high);
    const int fewest = magnitude == 0 ? 1 : std::max(std::ilogb(magnitude), -kMaxIntegerBits);
    for (int integer_bits = fewest; integer_bits <= kMaxIntegerBits; ++integer_bits) {
      const FixedFormat format = rounding_and_saturating(bits, integer_bits, is_signed);
      if (holds(format, range)) return format;
    }
  }
  throw InputError(fmt::format(
      "no fixed-point format holds values from {} to {}; check the weights and the data's scale",
      range.low, range.high));
}

Format constants_format(const FormatChoice& choice, std::span<const double> values) {
  if (const auto* format = std::get_if<Format>(&choice)) return *format;
  return fitted(std::get<BitCount>(choice).bits, range_of(values), true);
}

/// As fine as the products, and as wide as the values need.
Format default_bias_format(const Layer& layer, const Format& input, const Format& weights) {
  const auto* fixed_input = std::get_if<FixedFormat>(&input);
  const auto* fixed_weights = std::get_if<FixedFormat>(&weights);
  if (fixed_input == nullptr || fixed_weights == nullptr) return weights;

  const int fraction_bits =
      std::clamp(fixed_input->fraction_bits() + fixed_weights->fraction_bits(),
                 kMaxWidth - kMaxIntegerBits, kMaxIntegerBits);
  const Range range = range_of(layer.bias);
  for (int width = 1; width <= kMaxWidth; ++width) {
    const FixedFormat format = rounding_and_saturating(width, width - fraction_bits, true);
    if (holds(format, range)) return format;
  }
  return fitted(kMaxWidth, range, true);
}

/// `input` is null for the input layer, and `range` when nothing was measured.
Format output_format(const Layer& layer, const std::optional<FormatChoice>& choice,
                     const Format* input, const Range* range) {
  if (choice && std::holds_alternative<Format>(*choice)) return std::get<Format>(*choice);
  if (layer.kind == LayerKind::Argmax && std::holds_alternative<FixedFormat>(*input)) {
    return kOneHot;
  }
  if (!choice) {
    if (input == nullptr) throw InputError("the input needs a format or a bit count");
    return *input;
  }
  const int bits = std::get<BitCount>(*choice).bits;
  if (range == nullptr) {
    throw InputError(fmt::format(
        "a bare bit count ({}) takes its integer bits from data; give the study some data, or "
        "write a format such as fixed<16,6>",
        bits));
  }
  return fitted(bits, *range, range->low < 0);
}

LayerFormats layer_formats(const Layer& layer, const LayerPrecision& precision, const Format* input,
                           const Range* range) {
  const Format output = output_format(layer, precision.activations, input, range);
  if (!layer.multiplies()) return {.output = output, .weights = output, .bias = output};
  const Format weights = constants_format(precision.weights, layer.weights);
  return {.output = output,
          .weights = weights,
          .bias = precision.bias ? constants_format(*precision.bias, layer.bias)
                                 : default_bias_format(layer, *input, weights),
          .accumulator = precision.accumulator};
}

}  // namespace

bool keeps_format(const Network& network, int layer) {
  constexpr std::array selecting{LayerKind::MaxPool, LayerKind::Activation, LayerKind::Rearrange,
                                 LayerKind::Pad,     LayerKind::Upsample,   LayerKind::Argmax};
  const Layer& source = network.layers[layer];
  const bool joins_outputs = !network.outputs.empty() && network.outputs.front().layer == layer &&
                             network.outputs.back().layer == layer &&
                             source.kind == LayerKind::Concat;
  return joins_outputs ||
         (std::ranges::count(selecting, source.kind) > 0 && source.scale.empty() &&
          (source.activation == Activation::None || source.activation == Activation::Relu));
}

std::vector<LayerFormats> choose_formats(const Network& network,
                                         const std::vector<LayerPrecision>& precisions,
                                         const std::vector<Range>& ranges) {
  ensure(precisions.size() == network.layers.size(), "every layer needs a precision");
  ensure(ranges.empty() || ranges.size() == network.layers.size(), "every layer needs a range");
  std::vector<LayerFormats> formats(network.layers.size());
  for (int index = 0; index < network.size(); ++index) {
    const Layer& layer = network.layers[index];
    const Format* input = layer.inputs.empty() ? nullptr : &formats[layer.inputs[0]].output;
    const Range* range = ranges.empty() ? nullptr : &ranges[index];
    formats[index] =
        naming_layer(layer, [&] { return layer_formats(layer, precisions[index], input, range); });
  }
  return formats;
}

std::vector<LayerFormats> float_formats(const Network& network) {
  const FloatFormat single{32};
  std::vector<LayerFormats> formats;
  for (const Layer& layer : network.layers) {
    formats.push_back({.output = single,
                       .weights = single,
                       .bias = single,
                       .has_own_output = layer.quantiser.has_value()});
  }
  return formats;
}

}  // namespace dse
