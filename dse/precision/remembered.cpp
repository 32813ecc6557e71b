#include "dse/precision/remembered.hpp"

#include <variant>

namespace dse {
namespace {

// Types are taken apart whole, so that the compiler finds a new field that the key would lack.

bool add_layer(Fingerprint& key, const Layer& layer) {
  const auto& [name, node_alias, original_name, operation, inputs, shape, layout, window,
               activation, weights, bias, groups, weight_steps, weight_bits, scale, shift,
               constants, quantiser, lacks_bias, units, flattens_output, is_in_head] = layer;
  const auto& [slopes, low, high, alpha, gain, curve, stairs] = constants;
  const auto& [step, least, most, rounding, is_bipolar] = quantiser.value_or(Quantiser{.step = 0});
  key.add(operation.index(), inputs, shape, window, activation, weights, bias, groups, weight_steps,
          weight_bits, scale, shift, lacks_bias, units.scale, units.shift, flattens_output,
          is_in_head, slopes, low, high, alpha, gain, step, least, most, rounding, is_bipolar,
          layer.counts_padding(), layer.port_weight(0), layer.port_weight(1),
          std::vector(layer.sources().begin(), layer.sources().end()));
  return !curve && !stairs && !layer.is_integer_softmax();
}

void add_layout(Fingerprint& key, const FileLayout& layout) {
  key.add(layout.dimensions, layout.order.table());
}

std::string text_of(const FormatChoice& choice) {
  const auto* count = std::get_if<BitCount>(&choice);
  return count != nullptr ? std::to_string(count->bits) : to_string(std::get<Format>(choice));
}

template <typename Choice>
std::string text_of(const std::optional<Choice>& choice) {
  return choice ? text_of(FormatChoice(*choice)) : "";
}

std::vector<std::uint64_t> digests_of(const Images& images) {
  constexpr int images_for_a_task = 16;
  std::vector<std::uint64_t> digests(images.count);
  for_each_group(images.count, images_for_a_task, [&](std::int64_t first, int count) {
    std::vector<double> values(images.size);
    for (std::int64_t image = first; image < first + count; ++image) {
      images.read(image, values);
      digests[image] = std::stoull(digest(bytes_of(std::span<const double>(values))), nullptr, 16);
    }
  });
  return digests;
}

}  // namespace

std::optional<Fingerprint> key_for(const Network& network, const Images& images) {
  constexpr std::int64_t least_macs_for_a_value = 500;
  if (network.total_macs() < least_macs_for_a_value * images.size) return std::nullopt;
  const auto& [layers, inputs, outputs, has_weights, is_from_keras, has_dropout_or_batch_norm,
               input_integers, preprocessing, model, tuning] = network;
  Fingerprint key;
  for (const Layer& layer : layers) {
    if (!add_layer(key, layer)) return std::nullopt;
  }
  // Only at the ends does it matter in which order the model's file has the values.
  add_layout(key, layers.front().layout);
  add_layout(key, layers.back().layout);
  for (const auto& [name, layer, layout] : outputs) add_layout(key.add(layer), layout);
  for (const auto& [layer, integers, first_channel, channels] : inputs)
    key.add(first_channel, channels, integers.value_or(IntegerLevels{}));
  return key.add(is_from_keras, input_integers.value_or(IntegerLevels{}), digests_of(images));
}

void add_to(Fingerprint& key, const std::vector<LayerPrecision>& precisions) {
  for (const auto& [activations, weights, bias, accumulator, overrides_activations,
                    overrides_weights, rounding, accumulator_bits, minifloat_accumulator] :
       precisions)
    key.add(text_of(activations), text_of(weights), text_of(bias), text_of(accumulator),
            overrides_activations, overrides_weights, rounding, accumulator_bits,
            text_of(minifloat_accumulator));
}

bool add_to(Fingerprint& key, const Arithmetic& arithmetic) {
  for (const LayerArithmetic& layer : arithmetic.layers) {
    const auto& [output, weights, bias, accumulator, scale, has_own_output, has_own_weights,
                 minifloat_sums] = layer.formats;
    if (layer.make_foreign_code || minifloat_sums) return false;
    key.add(to_string(output), to_string(weights), to_string(bias), text_of(accumulator), scale,
            has_own_output, has_own_weights);
  }
  return true;
}

Files remembered(std::string_view kind, const std::optional<Fingerprint>& key,
                 const std::function<Files()>& work_out) {
  if (!key) return work_out();
  const CacheEntry entry(kind, key->text());
  if (std::optional<Files> known = entry.recall_files()) return std::move(*known);
  Files parts = work_out();
  entry.remember_files(parts);
  return parts;
}

}  // namespace dse
