#include "models/layers/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

#include "models/layers/exact_values.hpp"
#include "models/layers/kernels/window_layout.hpp"
#include "models/layers/naming_layer.hpp"
#include "models/number/fixed.hpp"

namespace dse {
namespace {

constexpr int kRawBits = std::numeric_limits<Raw>::digits + 1;

/// Every format must be of the same kind as the network's input, and fit in a Raw.
void check_format(std::string_view role, const Format& format, const Format& network_input) {
  const auto* fixed = std::get_if<FixedFormat>(&format);
  const bool alike = fixed != nullptr ? std::holds_alternative<FixedFormat>(network_input)
                                      : format == network_input;
  if (!alike) {
    throw InputError(fmt::format(
        "{} for its {} cannot be mixed with {} for the network's input; use fixed point "
        "throughout, or one float format throughout",
        to_string(format), role, to_string(network_input)));
  }
  if (fixed != nullptr && raw_range(*fixed).signed_bits() > kRawBits) {
    throw InputError(fmt::format("{} is too wide for its {}: unsigned formats go up to {} bits",
                                 to_string(format), role, kRawBits - 1));
  }
}

void check_accumulator(const FixedFormat& accumulator, bool is_fixed) {
  if (!is_fixed) {
    throw InputError(fmt::format("a float layer cannot have the accumulator {}; leave it exact",
                                 to_string(accumulator)));
  }
  if (accumulator.overflow != Overflow::Wrap) {
    throw InputError(fmt::format(
        "the saturating accumulator {} is not supported, since its bits would depend on the order "
        "of the sum; use exact, or the overflow mode WRAP",
        to_string(accumulator)));
  }
}

void check_layer(const Arithmetic& arithmetic, int index) {
  const Layer& layer = arithmetic.network->layers[index];
  const LayerFormats& formats = arithmetic.layers[index].formats;
  const Format& network_input = arithmetic.layers.front().formats.output;
  check_format("output", formats.output, network_input);
  if (layer.multiplies()) {
    check_format("weights", formats.weights, network_input);
    check_format("bias", formats.bias, network_input);
    if (formats.accumulator) check_accumulator(*formats.accumulator, arithmetic.is_fixed());
  }
  if (layer.kind == LayerKind::Softmax && arithmetic.is_fixed()) {
    throw InputError("softmax runs only in float; set softmax to none or argmax");
  }
  if (layer.kind != LayerKind::Input) check_windows(layer, arithmetic.network->input_shape(index));
}

std::vector<Raw> cast_constants(std::span<const double> values, const Format& format) {
  std::vector<Raw> raws(values.size());
  std::ranges::transform(values, raws.begin(), [&](double value) {
    return static_cast<Raw>(cast_real(value, std::get<FixedFormat>(format)).raw);
  });
  return raws;
}

WeightTable tabulate(std::vector<Raw> values) {
  WeightTable table{.values = std::move(values)};
  table.count = std::ssize(table.values);
  for (const Wide value : table.values) {
    table.bits = std::max(table.bits, signed_bits(value));
    table.nonzero += value != 0 ? 1 : 0;
    const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
    table.nontrivial += std::popcount(magnitude) > 1 ? 1 : 0;
  }
  return table;
}

/// Turns [outer][3][inner] into [outer][4][inner].
std::vector<Wide> transform_axis(const std::vector<Wide>& weights, std::size_t inner) {
  std::vector<Wide> transformed(weights.size() / 3 * 4);
  for (std::size_t outer = 0; outer < weights.size() / (3 * inner); ++outer) {
    for (std::size_t at = 0; at < inner; ++at) {
      const Wide* line = &weights[outer * 3 * inner + at];
      const auto values = winograd_weights(line[0], line[inner], line[2 * inner]);
      for (std::size_t k = 0; k < 4; ++k) transformed[(outer * 4 + k) * inner + at] = values[k];
    }
  }
  return transformed;
}

/// Nothing if the transformed weights or their sums outgrow their integers.
std::optional<WeightTable> winograd_table(const Arithmetic& arithmetic, int layer) {
  const auto& [rows, columns] = arithmetic.network->layers[layer].window;
  const std::size_t channels = arithmetic.network->input_shape(layer).channels;
  const std::vector<Raw>& direct = arithmetic.layers[layer].weights.values;
  std::vector<Wide> weights(direct.begin(), direct.end());
  if (rows.kernel == 3) weights = transform_axis(weights, columns.kernel * channels);
  if (columns.kernel == 3) weights = transform_axis(weights, channels);
  if (std::ranges::any_of(weights, [](Wide weight) { return signed_bits(weight) > kRawBits; })) {
    return std::nullopt;
  }
  WeightTable table = tabulate({weights.begin(), weights.end()});
  if (!winograd_sum_bits(arithmetic, layer, table)) return std::nullopt;
  return table;
}

void settle_products(Arithmetic& arithmetic, int index) {
  const Layer& layer = arithmetic.network->layers[index];
  LayerArithmetic& settled = arithmetic.layers[index];
  settled.weights = tabulate(cast_constants(layer.weights, settled.formats.weights));
  settled.bias = cast_constants(layer.bias, settled.formats.bias);
  const SumPlan plan = plan_sums(arithmetic, index);
  settled.accumulator =
      settled.formats.accumulator.value_or(narrowest_format(plan.range, plan.sums.fraction_bits));
  if (!settled.formats.accumulator && !winograd_obstacle(layer)) {
    settled.winograd_weights = winograd_table(arithmetic, index);
  }
}

void settle_layer(Arithmetic& arithmetic, int index) {
  const Network& network = *arithmetic.network;
  const Layer& layer = network.layers[index];
  check_layer(arithmetic, index);
  if (layer.multiplies()) {
    const std::int64_t filters = layer.shape.channels;
    ensure(std::ssize(layer.weights) == filters * network.window_size(index) &&
               std::ssize(layer.bias) == filters,
           "a layer's weights do not match its shape");
    if (arithmetic.is_fixed()) settle_products(arithmetic, index);
  } else if (arithmetic.is_fixed() && layer.kind != LayerKind::Input) {
    exact_values(arithmetic, index);  // refuses sums that are too wide
  }
}

}  // namespace

std::shared_ptr<const Arithmetic> settle_arithmetic(std::shared_ptr<const Network> network,
                                                    const std::vector<LayerFormats>& formats) {
  ensure(formats.size() == network->layers.size(), "every layer needs formats");
  auto arithmetic = std::make_shared<Arithmetic>();
  arithmetic->network = std::move(network);
  for (int index = 0; index < arithmetic->network->size(); ++index) {
    arithmetic->layers.push_back({.formats = formats[index]});
    naming_layer(arithmetic->network->layers[index], [&] { settle_layer(*arithmetic, index); });
  }
  return arithmetic;
}

}  // namespace dse
