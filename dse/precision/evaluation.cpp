#include "dse/precision/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "dse/precision/remembered.hpp"
#include "dse/study/outputs.hpp"
#include "models/io/dimensions.hpp"
#include "models/layers/fidelity.hpp"
#include "models/support/byte_source.hpp"
#include "models/support/digest.hpp"

namespace dse {
namespace {

/// More images would not change an error by much.
std::int64_t most_watched_images(std::int64_t values_of_an_image) {
  constexpr std::int64_t held_values = 1 << 18;
  return std::clamp<std::int64_t>(held_values / values_of_an_image, 64, 2000);
}

std::int64_t sample_size(const Network& model, std::int64_t images, bool confirms_drop) {
  constexpr std::int64_t halved_images = 32;
  constexpr std::int64_t most_sample_macs = 200'000'000'000;
  const std::int64_t share = confirms_drop                  ? images / 4
                             : images < fewest_split_images ? images
                             : images < halved_images       ? images - images / 4
                                                            : images / 2;
  return std::clamp<std::int64_t>(
      share, 1,
      std::clamp(most_sample_macs / (model.total_macs() + 1), halved_images, most_sample_images));
}

/// Counts no further than `most`.
std::int64_t distinct_images(const Images& images, std::int64_t most) {
  constexpr std::int64_t most_examined = 4096;
  if (images.count < most) return images.count;
  std::set<std::string> seen;
  std::vector<double> values(images.size);
  const Images spread = spread_images(images, most_examined);
  for (std::int64_t image = 0; image < spread.count && std::ssize(seen) < most; ++image) {
    spread.read(image, values);
    seen.insert(digest(bytes_of(std::span<const double>(values))));
  }
  return std::ssize(seen);
}

bool take_two_values(const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  return std::ranges::count(values, low) + std::ranges::count(values, high) >= std::ssize(values);
}

/// The coprocessor outputs its last pool as a sum, while `error` is measured on the mean.
double summed_values(const Arithmetic& arithmetic) {
  const std::optional<MinifloatSums>& sums = arithmetic.layers.back().formats.minifloat_sums;
  return sums && sums->order == SumOrder::Rows ? arithmetic.network->layers.back().window.taps()
                                               : 1;
}

Batch rows_of(const Batch& batch, std::vector<std::int64_t> rows) {
  return load_images(pick_images(view_of(batch), std::move(rows)));
}

/// Seeded inputs can saturate a sigmoid or a softmax, so that its values hardly vary.
double least_seeded_deviation(const Network& network) {
  const Layer& last = network.layers[output_layers(network).front()];
  const bool is_bounded = is<op::Softmax>(last) || last.activation == Activation::Sigmoid ||
                          last.activation == Activation::Tanh;
  return is_bounded ? 0.1 : 0;
}

}  // namespace

Images affordable_images(const Network& network, const Images& images, double macs,
                         std::int64_t most) {
  const double wanted = macs / static_cast<double>(network.total_macs() + 1);
  return spread_images(
      images, static_cast<std::int64_t>(std::clamp(wanted, 1.0, static_cast<double>(most))));
}

Evaluation::Evaluation(std::shared_ptr<const Network> model, DataStream data, bool confirms_drop)
    : model_(std::move(model)),
      scored_(ends_in_argmax(*model_) ? up_to_logits(*model_) : model_),
      data_(std::move(data)),
      basis_(Basis::HeldOut),
      confirms_drop_(confirms_drop),
      has_ample_data_(distinct_images(data_.images, ample_images) == ample_images),
      outputs_(*scored_, image_count()) {
  split(spread_indices(image_count(), sample_size(*model_, image_count(), confirms_drop)));
}

Evaluation::Evaluation(const std::shared_ptr<const Network>& model, const InputRange& range)
    : model_(model),
      scored_(ends_in_argmax(*model_) ? up_to_logits(*model_) : model_),
      data_{seeded_inputs(*model, range, 2)},
      basis_(Basis::Range),
      outputs_(*scored_, image_count()) {
  std::vector<std::int64_t> sampled;
  for (std::int64_t image = 0; image < image_count(); ++image) {
    if (image / seeded_kinds % 2 == 0) sampled.push_back(image);
  }
  split(sampled);
}

void Evaluation::split(std::vector<std::int64_t> sampled) {
  sampled_ = std::move(sampled);
  sample_ = pick_images(data_.images, sampled_);
  const std::int64_t most = most_watched_images(outputs_.size());
  if (sample_.count == image_count()) basis_ = Basis::Data;
  // An image's index is its position among the unsampled ones plus the sampled images before it.
  auto next_sampled = sampled_.begin();
  for (const std::int64_t place : spread_indices(image_count() - sample_.count, most)) {
    while (next_sampled != sampled_.end() &&
           *next_sampled <= place + (next_sampled - sampled_.begin()))
      ++next_sampled;
    watched_.push_back(place + (next_sampled - sampled_.begin()));
  }
  // Errors against targets include the sample, as top-1 does.
  if (basis_ != Basis::Data && !has_targets()) return;
  for (const std::int64_t place : spread_indices(sample_.count, most))
    watched_.push_back(sampled_[place]);
  std::ranges::sort(watched_);
}

bool Evaluation::is_measured(std::int64_t image) const {
  return basis_ == Basis::Data || !std::ranges::binary_search(sampled_, image);
}

const std::vector<Range>& Evaluation::ranges() {
  if (ranges_) return *ranges_;
  const Files parts = remembered("ranges", key_for(*model_, sample_), [&] {
    return Files{{"ranges", stored(measure_ranges(model_, sample_))}};
  });
  restore(parts.at("ranges"), ranges_.emplace());
  return *ranges_;
}

const Statistics& Evaluation::statistics() {
  if (!statistics_) statistics_ = gather_statistics(model_, sample_);
  return *statistics_;
}

/// Without labels or a softmax, an output as large as the input is taken for an autoencoder's.
bool Evaluation::has_classes() const {
  if (has_targets()) return false;
  if (has_labels() || ends_in_argmax(*model_)) return true;
  const Shape& scores = model_->layers[logits_layer(*model_)].shape;
  return scores.pixels() == 1 && scores.channels > 1 &&
         (ends_in_softmax(*model_) || scores.size() != model_->layers.front().shape.size());
}

Evaluation::Run Evaluation::run(const Arithmetic& arithmetic, bool runs_all) const {
  std::optional<Fingerprint> key =
      key_for(*arithmetic.network, runs_all ? data_.images : pick_images(data_.images, watched_));
  if (key && !add_to(key->add(runs_all, watched_, has_labels(), has_classes(), has_targets(),
                              outputs_.elements()),
                     arithmetic))
    key.reset();
  const Files parts = remembered("outputs", key, [&] {
    const Run made = run_afresh(arithmetic, runs_all);
    return Files{{"watched", stored(made.watched.values)},
                 {"classes", stored(made.classes)},
                 {"logits_classes", stored(made.logits_classes)}};
  });
  Run found{{std::ssize(watched_), outputs_.size()}};
  restore(parts.at("watched"), found.watched.values);
  restore(parts.at("classes"), found.classes);
  restore(parts.at("logits_classes"), found.logits_classes);
  return found;
}

Evaluation::Run Evaluation::run_afresh(const Arithmetic& arithmetic, bool runs_all) const {
  const Network& network = *arithmetic.network;
  const Images images = runs_all ? data_.images : pick_images(data_.images, watched_);
  const int scores = classes_layer(network);
  const bool takes_logits = has_labels() && arithmetic.is_fixed() && ends_in_softmax(network);
  const int logits = takes_logits ? logits_layer(network) : -1;
  Run found{{std::ssize(watched_), outputs_.size(),
             std::vector<double>(watched_.size() * outputs_.size())},
            std::vector<int>(has_classes() ? images.count : 0),
            std::vector<int>(takes_logits ? images.count : 0)};
  stream_inference(arithmetic, images, {}, [&](const LayerPiece& values) {
    const std::int64_t first = values.first_image;
    if (values.layer == logits)
      std::ranges::copy(classes_in(network, values), &found.logits_classes[first]);
    if (values.layer != scores) return;
    if (!found.classes.empty())
      std::ranges::copy(classes_in(network, values), &found.classes[first]);
    for (std::int64_t image = first; image < first + values.count; ++image) {
      const auto place =
          runs_all ? std::ranges::lower_bound(watched_, image) : watched_.begin() + image;
      if (runs_all && (place == watched_.end() || *place != image)) continue;
      outputs_.take(values, image,
                    std::span(found.watched.values)
                        .subspan((place - watched_.begin()) * outputs_.size(), outputs_.size()));
    }
  });
  if (const double summed = summed_values(arithmetic); summed != 1) {
    for (double& sum : found.watched.values) sum /= summed;
  }
  return found;
}

Batch Evaluation::of_kind(const Batch& watched, std::int64_t kind) const {
  std::vector<std::int64_t> rows;
  for (std::int64_t row = 0; row < watched.count; ++row) {
    if (watched_[row] % seeded_kinds == kind) rows.push_back(row);
  }
  return rows_of(watched, std::move(rows));
}

double Evaluation::error_of(const Batch& found, const Batch& expected,
                            std::size_t first_output) const {
  double worst = 0;
  const auto weigh = [&](const Batch& some_found, const Batch& some_expected,
                         double least_deviation) {
    for (std::size_t output = first_output; output < outputs_.places().size(); ++output) {
      if (is_one_hot(*scored_, output)) continue;
      const double error =
          relative_error(some_found, some_expected, outputs_.places()[output], least_deviation);
      worst = worse_error(worst, error);
    }
  };
  if (basis_ != Basis::Range || first_output > 0) {
    weigh(found, expected, 0);
    return worst;
  }
  for (std::int64_t kind = 0; kind < seeded_kinds; ++kind) {
    weigh(of_kind(found, kind), of_kind(expected, kind), least_seeded_deviation(*scored_));
  }
  return worst;
}

/// An output with few values is judged by its worst one, since each may be a separate quantity.
/// Larger outputs are pooled, since some of their values are bound to be nearly constant.
double Evaluation::centred_error_of(const Batch& found, const Batch& expected) const {
  constexpr std::size_t most_quantities = 32;
  double worst = 0;
  for (std::size_t output = 0; const std::vector<int>& elements : outputs_.places()) {
    const bool are_scores =
        output == 0 && (has_labels() || ends_in_softmax(*model_) || ends_in_argmax(*model_));
    if (is_one_hot(*scored_, output++) || found.count < fewest_split_images) continue;
    worst = worse_error(worst, centred_error(found, expected, elements,
                                             !are_scores && elements.size() <= most_quantities));
  }
  return worst;
}

Fidelity Evaluation::measure_on(const Arithmetic& arithmetic, bool runs_all) {
  std::optional<Run>& model_run = expected_[runs_all ? 1 : 0];
  if (!model_run) model_run = run(*settle_arithmetic(model_, float_formats(*model_)), runs_all);
  Run design_run = run(arithmetic, runs_all);
  Fidelity fidelity{.basis = basis_};
  if (has_classes()) add_class_figures(design_run, *model_run, runs_all, fidelity);

  std::optional<Batch> measured;
  if (has_targets()) {
    fidelity.targets = target_errors(design_run.watched, model_run->watched);
    std::vector<std::int64_t> rows;
    for (std::int64_t row = 0; row < std::ssize(watched_); ++row) {
      if (is_measured(watched_[row])) rows.push_back(row);
    }
    design_run.watched = rows_of(design_run.watched, rows);
    measured = rows_of(model_run->watched, rows);
  }
  const Batch& found = design_run.watched;
  const Batch& expected = measured ? *measured : model_run->watched;
  fidelity.images = found.count;
  fidelity.error = error_of(found, expected, 0);
  fidelity.side_error = error_of(found, expected, 1);
  fidelity.centred_error = centred_error_of(found, expected);
  // One range may span features of very different sizes. Only likely_kind is then realistic.
  if (basis_ == Basis::Range && model_->layers.front().shape.pixels() == 1) {
    fidelity.centred_error =
        worse_error(fidelity.centred_error,
                    centred_error_of(of_kind(found, likely_kind), of_kind(expected, likely_kind)));
  }
  return fidelity;
}

TargetErrors Evaluation::target_errors(const Batch& found, const Batch& expected) {
  if (!targets_) targets_ = load_images(outputs_.of_targets(pick_images(data_.targets, watched_)));
  const Output main{.layout = {.order = outputs_.places().front()}};
  const std::vector<int> all = identity_picks(targets_->size);
  return {centred_error(pick_output(found, main), *targets_, all, false),
          centred_error(pick_output(expected, main), *targets_, all, false),
          take_two_values(targets_->values)};
}

void Evaluation::add_class_figures(const Run& found, const Run& expected, bool ran_all,
                                   Fidelity& fidelity) const {
  const auto image_at = [&](std::size_t place) {
    return ran_all ? static_cast<std::int64_t>(place) : watched_[place];
  };
  const auto of_measured = [&](const std::vector<int>& all) {
    std::vector<int> some;
    some.reserve(all.size());
    for (std::size_t place = 0; place < all.size(); ++place) {
      if (is_measured(image_at(place))) some.push_back(all[place]);
    }
    return some;
  };
  double measured = 0;
  double agreeing = 0;
  for (std::size_t place = 0; place < found.classes.size(); ++place) {
    if (!is_measured(image_at(place))) continue;
    ++measured;
    agreeing += found.classes[place] == expected.classes[place] ? 1 : 0;
  }
  fidelity.agreement = agreeing / measured;
  if (!has_labels()) return;

  const std::vector<int> watched_labels = picked(data_.labels, {watched_.begin(), watched_.end()});
  const std::vector<int>& labels = ran_all ? data_.labels : watched_labels;
  const std::int64_t classes = model_->outputs.empty()
                                   ? scored_->layers.back().shape.size()
                                   : element_count(model_->outputs.front().layout.dimensions);
  fidelity.accuracy = compare_accuracy(found.classes, expected.classes, labels, classes);
  if (!found.logits_classes.empty()) fidelity.logits_top1 = top1(found.logits_classes, labels);
  if (confirms_drop_) {
    fidelity.held_out = compare_accuracy(of_measured(found.classes), of_measured(expected.classes),
                                         of_measured(labels), classes);
  }
}

Fidelity measure_within_format(const Arithmetic& arithmetic) {
  constexpr int amplitudes = 5;
  constexpr std::int64_t most_images = 4 * std::int64_t{seeded_kinds};
  constexpr double most_macs = 2e9;
  const std::shared_ptr<const Network>& model = model_of(arithmetic.network);
  const FixedFormat& format = arithmetic.output_format(0);
  std::optional<Fidelity> best;
  for (int step = 0; step < amplitudes && !(best && best->error <= usual_error); ++step) {
    const double amplitude = std::ldexp(1.0, -step * std::max(format.width / 6, 1));
    const Images images =
        seeded_inputs(*model, range_of_format(*arithmetic.network, format, amplitude), 1);
    const Fidelity found =
        Evaluation(model, {affordable_images(*model, images, most_macs, most_images)}, false)
            .measure(arithmetic);
    if (!best || found.error < best->error) best = found;
  }
  best.value().basis = Basis::Formats;
  return *best;
}

}  // namespace dse
