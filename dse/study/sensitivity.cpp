#include "dse/study/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "dse/study/outputs.hpp"

namespace dse {
namespace {

/// Of the tensors that are not being tried: their noise is then negligible.
constexpr int quiet_bits = 12;
constexpr int narrowest_bits = 2;
/// Above this width, and wherever else it is not measured, noise quarters with each bit.
constexpr int widest_tried_bits = 8;
/// Where to start if there is work for a few trials only, and how far below them to extrapolate.
constexpr int hurried_bits = 6;
constexpr int most_extrapolated_bits = 2;
/// What a tensor usually takes to go through its widths, and what it is never given more than.
constexpr int usual_trials = 12;
constexpr int most_trials = 24;
constexpr std::int64_t fewest_images = 16;
/// A tensor that alone makes this much noise changes too many classes to be narrowed further.
constexpr double ruinous_noise = 0.03;

/// Which layers the logits depend on.
std::vector<bool> ancestors_of_logits(const Network& network) {
  std::vector<bool> marks(network.size());
  marks[logits_layer(network)] = true;
  for (int layer = network.size() - 1; layer > 0; --layer) {
    if (!marks[layer]) continue;
    for (const int input : network.layers[layer].inputs) marks[input] = true;
  }
  return marks;
}

/// For each layer, the products that its values enter, directly or through layers that only select.
std::vector<double> products_fed(const Network& network) {
  std::vector<double> products(network.size());
  for (int layer = network.size() - 1; layer > 0; --layer) {
    const double passed_on = keeps_format(network, layer) ? products[layer] : 0;
    for (const int input : network.layers[layer].inputs) {
      products[input] += static_cast<double>(network.macs(layer)) + passed_on;
    }
  }
  return products;
}

/// The dearest first. Weights cost memory and multipliers, and activations multipliers and buffers.
std::vector<Tensor> open_tensors(const Network& network, const PrecisionRequest& request) {
  constexpr double multiplier_share = 0.25;
  constexpr double buffer_share = 0.1;
  double all_weights = 1;
  double all_products = 1;
  double all_values = 0;
  for (int layer = 0; layer < network.size(); ++layer) {
    all_weights += static_cast<double>(network.weight_count(layer));
    all_products += static_cast<double>(network.macs(layer));
    all_values += static_cast<double>(network.layers[layer].shape.size());
  }
  const std::vector<bool> matters = ancestors_of_logits(network);
  const std::vector<double> fed = products_fed(network);
  std::vector<Tensor> tensors;
  for (int layer = 0; layer < network.size(); ++layer) {
    if (!matters[layer]) continue;
    if (request.widest[layer].weights > 0) {
      tensors.push_back(
          {layer, true,
           static_cast<double>(network.weight_count(layer)) / all_weights +
               multiplier_share * static_cast<double>(network.macs(layer)) / all_products});
    }
    if (request.widest[layer].activations > 0) {
      tensors.push_back(
          {layer, false,
           buffer_share * static_cast<double>(network.layers[layer].shape.size()) / all_values +
               multiplier_share * fed[layer] / all_products});
    }
  }
  std::ranges::stable_sort(tensors, std::greater{}, &Tensor::bit_cost);
  return tensors;
}

FixedFormat format_of(const Tensor& tensor, const std::vector<LayerFormats>& formats) {
  const LayerFormats& layer = formats[tensor.layer];
  return std::get<FixedFormat>(tensor.is_weights ? layer.weights : layer.output);
}

/// By how much each image's score for its class in `classes` leads all others.
std::vector<double> margins(const Batch& logits, const std::vector<int>& classes) {
  std::vector<double> found(logits.count);
  for (std::int64_t image = 0; image < logits.count; ++image) {
    const auto scores = std::span(logits.values).subspan(image * logits.size, logits.size);
    double rival = scores.size() > 1 ? -std::numeric_limits<double>::infinity() : 0;
    for (int other = 0; other < std::ssize(scores); ++other) {
      if (other != classes[image]) rival = std::max(rival, scores[other]);
    }
    found[image] = scores[classes[image]] - rival;
  }
  return found;
}

/// Runs the network with one tensor narrowed, and compares it with the run in which all are wide.
class Trials {
 public:
  Trials(const Network& network, std::vector<LayerPrecision> quiet,
         const std::vector<Range>& ranges, Batch images)
      : network_(network),
        scoring_(up_to_logits(network)),
        quiet_(std::move(quiet)),
        ranges_(ranges),
        images_(std::move(images)) {
    const Batch logits = run(quiet_);
    classes_ = predictions(logits);
    quiet_margins_ = margins(logits, classes_);
    std::vector<double> sorted = quiet_margins_;
    std::ranges::sort(sorted);
    if (const double median = sorted[sorted.size() / 2]; median > 0) usual_margin_ = median;
  }

  /// The mean squared change of the margins, flattened so that a clear winner's hardly counts.
  double noise(const Tensor& tensor, const FixedFormat& format) const {
    std::vector<LayerPrecision> layers = quiet_;
    tensor.set(layers, Format(format));
    const std::vector<double> found = margins(run(layers), classes_);
    double sum = 0;
    for (std::size_t image = 0; image < found.size(); ++image) {
      const double change = flattened(found[image]) - flattened(quiet_margins_[image]);
      sum += change * change;
    }
    return sum / static_cast<double>(found.size());
  }

 private:
  double flattened(double margin) const {
    const double ratio = margin / usual_margin_;
    return ratio / std::sqrt(1 + ratio * ratio);
  }

  Batch run(const std::vector<LayerPrecision>& layers) const {
    std::vector<LayerFormats> formats = choose_formats(network_, layers, ranges_);
    formats.resize(scoring_->layers.size());
    return infer(*settle_arithmetic(scoring_, formats), images_).outputs;
  }

  const Network& network_;
  std::shared_ptr<const Network> scoring_;
  std::vector<LayerPrecision> quiet_;
  const std::vector<Range>& ranges_;
  Batch images_;
  std::vector<int> classes_;
  std::vector<double> quiet_margins_;
  double usual_margin_ = 1;
};

Level extrapolated(Level level, int bits) {
  level.noise = std::ldexp(level.noise, 2 * (level.format.width - bits));
  level.format.width = bits;
  return level;
}

/// Fills one tensor's levels within a number of trials.
class Descent {
 public:
  Descent(const Trials& trials, Tensor& tensor, int allowance)
      : trials_(trials), tensor_(tensor), trials_left_(allowance) {}

  /// `format` holds all of the tensor's values. Returns the trials that are left.
  int run(FixedFormat format, int widest) {
    std::vector<Level>& levels = tensor_.levels;
    format.width =
        std::min(widest, trials_left_ >= usual_trials ? widest_tried_bits : hurried_bits);
    const Level first = attempt(format);
    for (int bits = widest; bits > format.width; --bits)
      levels.push_back(extrapolated(first, bits));
    levels.push_back(best_clipped(first));
    while (can_narrow() && trials_left_ > 0) {
      format = levels.back().format;
      --format.width;
      levels.push_back(best_clipped(attempt(format)));
    }
    for (int step = 0; step < most_extrapolated_bits && can_narrow(); ++step) {
      levels.push_back(extrapolated(levels.back(), levels.back().format.width - 1));
    }
    return trials_left_;
  }

 private:
  bool can_narrow() const {
    const Level& last = tensor_.levels.back();
    return last.format.width > narrowest_bits && last.noise < ruinous_noise;
  }

  Level attempt(const FixedFormat& format) {
    --trials_left_;
    return {format, trials_.noise(tensor_, format)};
  }

  /// Drops integer bits for as long as that lowers the noise.
  Level best_clipped(Level best) {
    while (trials_left_ > 0 && best.format.integer_bits > -kMaxIntegerBits) {
      FixedFormat clipped = best.format;
      --clipped.integer_bits;
      const Level level = attempt(clipped);
      if (!(level.noise < best.noise)) break;
      best = level;
    }
    return best;
  }

  const Trials& trials_;
  Tensor& tensor_;
  int trials_left_;
};

/// As many of the sample as leave work for every tensor's usual trials.
Batch affordable_images(const Network& network, const Batch& sample, double work_for_a_trial) {
  const double settling = work_of_run(network, 0);
  const double images = (work_for_a_trial - settling) / (work_of_run(network, 1) - settling);
  return pick_images(
      sample, spread_indices(sample.count, std::max<std::int64_t>(std::llround(std::floor(images)),
                                                                  fewest_images)));
}

}  // namespace

void Tensor::set(std::vector<LayerPrecision>& layers, const FormatChoice& choice) const {
  if (is_weights) {
    layers[layer].weights = choice;
  } else {
    layers[layer].activations = choice;
  }
}

double work_of_run(const Network& network, std::int64_t images) {
  // In the time of so many products, a weight is cast and packed, or a value stored.
  constexpr double weight_work = 3000;
  constexpr double value_work = 40;
  double settling = 0;
  double image = 0;
  for (int layer = 0; layer < network.size(); ++layer) {
    settling += weight_work * static_cast<double>(network.weight_count(layer));
    image += static_cast<double>(network.macs(layer)) +
             value_work * static_cast<double>(network.layers[layer].shape.size());
  }
  return settling + image * static_cast<double>(images);
}

Sensitivities measure_sensitivities(const Network& network, const PrecisionRequest& request,
                                    Evaluation& evaluation, double work_budget,
                                    const ReportProgress& report) {
  Sensitivities found{open_tensors(network, request)};
  if (found.tensors.empty()) return found;
  const std::int64_t count = std::ssize(found.tensors);
  const std::vector<Range>& ranges = evaluation.ranges();
  std::vector<LayerPrecision> quiet = request.layers;
  for (const Tensor& tensor : found.tensors) tensor.set(quiet, BitCount{quiet_bits});
  const std::vector<LayerFormats> quiet_formats = choose_formats(network, quiet, ranges);
  const std::vector<LayerFormats> plain_formats = choose_formats(network, request.layers, ranges);

  Batch images = affordable_images(network, evaluation.sample(),
                                   work_budget / static_cast<double>(usual_trials * count));
  auto trials_left = static_cast<std::int64_t>(work_budget / work_of_run(network, images.count));
  found.was_cut_short = trials_left < usual_trials * count;
  const Trials trials(network, std::move(quiet), ranges, std::move(images));
  for (std::int64_t index = 0; index < count; ++index) {
    report("narrowing", static_cast<double>(index) / static_cast<double>(count));
    Tensor& tensor = found.tensors[index];
    if (trials_left == 0) {
      tensor.levels = {{format_of(tensor, plain_formats)}};
      continue;
    }
    // Where the work is enough on average, each may take what it needs.
    const auto allowance =
        static_cast<int>(found.was_cut_short ? std::clamp<std::int64_t>(
                                                   trials_left / (count - index), 1, most_trials)
                                             : most_trials);
    const OpenWidths& widest = request.widest[tensor.layer];
    const int unused = Descent(trials, tensor, allowance)
                           .run(format_of(tensor, quiet_formats),
                                tensor.is_weights ? widest.weights : widest.activations);
    if (found.was_cut_short) trials_left -= allowance - unused;
  }
  return found;
}

}  // namespace dse
