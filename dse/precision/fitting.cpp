#include "dse/precision/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "dse/precision/remembered.hpp"
#include "models/layers/real_functions.hpp"
#include "models/tuning/channel_classes.hpp"
#include "models/tuning/tuning_file.hpp"

namespace dse {
namespace {

/// For each layer, whether no input within the ranges could make it negative.
std::vector<bool> never_negative(const Network& network, const Range& input) {
  std::vector<bool> marks{input.low >= 0};
  for (const Layer& layer : std::span(network.layers).subspan(1)) {
    const bool passes_signs =
        layer.scale.empty() && !layer.multiplies() && !is_arbitrary(layer.activation) &&
        std::ranges::all_of(layer.inputs, [&](int source) { return marks[source]; });
    marks.push_back(passes_signs || activation_bounds(layer).low >= 0 ||
                    layer.activation == Activation::Sigmoid ||
                    (is<op::Softmax>(layer) && layer.scale.empty()));
  }
  return marks;
}

/// Widens the measured ranges, since other inputs will exceed them. A wider format can spare more
/// bits for headroom, and seeded inputs need more of it than real ones.
std::vector<Range> with_headroom(const Network& network,
                                 const std::vector<LayerPrecision>& precisions,
                                 std::vector<Range> ranges, Basis basis) {
  constexpr int most_headroom_bits = 3;
  const std::vector<bool> is_unsigned = never_negative(network, ranges.front());
  for (int index = basis == Basis::Range ? 1 : 0; index < network.size(); ++index) {
    const Layer& layer = network.layers[index];
    const bool is_within_one = layer.activation == Activation::Sigmoid ||
                               layer.activation == Activation::Tanh ||
                               (is<op::Softmax>(layer) && layer.scale.empty());
    if (!has_open_output(layer, precisions[index])) continue;
    const int bits = std::get<BitCount>(precisions[index].activations.value()).bits;
    const int spare_bits =
        std::clamp((bits - (basis == Basis::Range ? 5 : 7)) / 3, 0, most_headroom_bits);
    if (spare_bits == 0 || spans_a_table(network, index)) continue;
    const Range bounds = is_within_one ? Range{-1, 1} : activation_bounds(layer);
    const double reach = std::ldexp(std::max(-ranges[index].low, ranges[index].high), spare_bits);
    ranges[index] = {is_unsigned[index] ? 0 : std::max(-reach, bounds.low),
                     std::min(reach, bounds.high)};
  }
  return ranges;
}

bool is_fixed_throughout(const std::vector<LayerPrecision>& precisions) {
  return std::ranges::all_of(precisions, [](const LayerPrecision& layer) {
    return is_fixed_choice(layer.weights) &&
           is_fixed_choice(layer.activations.value_or(BitCount{}));
  });
}

/// Leaves out the noise. With a result from the cache, the statistics are never gathered.
TunedPrecision remembered_tuning(const std::shared_ptr<const Network>& model,
                                 Evaluation& evaluation,
                                 const std::vector<LayerPrecision>& precisions, TuningMode mode) {
  std::optional<Fingerprint> key = key_for(*model, evaluation.sample());
  if (key) add_to(key->add(mode), precisions);
  const Files parts = remembered("tuning", key, [&] {
    const TunedPrecision made = tune(model, evaluation.statistics(), precisions, mode);
    return Files{{"tuning", encode_tuning(made.tuning)}, {"precisions", stored(made.precisions)}};
  });
  TunedPrecision tuned{decode_tuning(parts.at("tuning"))};
  restore(parts.at("precisions"), tuned.precisions);
  return tuned;
}

}  // namespace

FormatFitter::FormatFitter(const Study& study, std::shared_ptr<const Network> model,
                           Evidence& evidence)
    : model_(std::move(model)),
      evidence_(evidence),
      mode_(model_->is_quantised() || !study.rules.untuned_because.empty() ? TuningMode::None
                                                                           : study.tuning_mode),
      model_hash_(study.provenance.model_hash),
      stored_(study.tuning) {
  if (stored_ && !stored_->suits(*model_))
    study.tuning_origin.refuse("it is for a network of other layers than this one's; sweep again");
}

FittedFormats FormatFitter::fit(const std::vector<LayerPrecision>& precisions, bool is_open) const {
  if (can_tune(precisions)) {
    TunedPrecision tuned = remembered_tuning(model_, evidence_.for_fitting(), precisions, mode_);
    tuned.tuning.model_hash = model_hash_;
    const std::shared_ptr<const Network> network = tuned_network(model_, tuned.tuning);
    return {network, choose_formats(*network, tuned.precisions, {})};
  }
  const std::shared_ptr<const Network> network = stored_network(precisions);
  if (!needs_ranges(*network, precisions))
    return {network, choose_formats(*network, precisions, {})};
  Evaluation& evaluation = evidence_.for_fitting();
  std::vector<Range> ranges =
      network == model_ ? evaluation.ranges() : measure_ranges(network, evaluation.sample());
  if (is_open || evaluation.basis() == Basis::Range)
    ranges = with_headroom(*network, precisions, std::move(ranges), evaluation.basis());
  return {network, choose_formats(*network, precisions, ranges)};
}

bool FormatFitter::can_tune(const std::vector<LayerPrecision>& precisions) const {
  if (mode_ == TuningMode::None || stored_ || !model_->has_weights || !evidence_.has_data() ||
      !is_fixed_throughout(precisions))
    return false;
  bool has_bit_count = false;
  for (int index = 0; const Layer& layer : model_->layers) {
    const LayerPrecision& precision = precisions[index++];
    has_bit_count |= has_open_weights(layer, precision) || has_open_output(layer, precision);
  }
  return has_bit_count && evidence_.for_fitting().basis() == Basis::HeldOut;
}

/// A stored rounding holds only for the weights and the format that it was made for.
std::shared_ptr<const Network> FormatFitter::stored_network(
    const std::vector<LayerPrecision>& precisions) const {
  if (!stored_ || !is_fixed_throughout(precisions)) return model_;
  Tuning tuning = *stored_;
  for (std::size_t layer = 0; layer < tuning.layers.size(); ++layer) {
    std::optional<WeightRounding>& rounding = tuning.layers[layer].rounding;
    const auto* format = std::get_if<FixedFormat>(std::get_if<Format>(&precisions[layer].weights));
    const bool has_other_format =
        rounding && (format == nullptr || format->width != rounding->width ||
                     format->integer_bits != rounding->integer_bits);
    if (tuning.model_hash == model_hash_ && !has_other_format) continue;
    rounding.reset();
    tuning.layers[layer].bias_corrections.clear();
  }
  return tuned_network(model_, tuning);
}

}  // namespace dse
