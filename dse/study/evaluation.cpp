#include "dse/study/evaluation.hpp"

#include <algorithm>

#include "dse/study/outputs.hpp"
#include "models/support/random.hpp"

namespace dse {

std::vector<std::int64_t> spread_indices(std::int64_t count, std::int64_t wanted) {
  const std::int64_t runs = std::min(count, wanted);
  Random random(1);
  std::vector<std::int64_t> indices;
  for (std::int64_t run = 0; run < runs; ++run) {
    const std::int64_t first = run * count / runs;
    indices.push_back(first + random.below(static_cast<int>((run + 1) * count / runs - first)));
  }
  return indices;
}

Batch pick_images(const Batch& batch, std::span<const std::int64_t> indices) {
  Batch picked{.count = std::ssize(indices), .size = batch.size};
  picked.values.reserve(picked.count * picked.size);
  for (const std::int64_t index : indices) {
    const auto first = batch.values.begin() + index * batch.size;
    picked.values.insert(picked.values.end(), first, first + batch.size);
  }
  return picked;
}

std::optional<double> logits_top1(const Arithmetic& arithmetic, const DataSet& data) {
  if (data.labels.empty() || !arithmetic.is_fixed() || !ends_in_softmax(*arithmetic.network)) {
    return std::nullopt;
  }
  return top1(predictions(infer(up_to_logits(arithmetic), data.images).outputs), data.labels);
}

Evaluation::Evaluation(std::shared_ptr<const Network> network, DataSet data, bool holds_out)
    : network_(std::move(network)), data_(std::move(data)) {
  const std::int64_t count = image_count();
  const std::vector<std::int64_t> sampled = spread_indices(
      count, std::clamp<std::int64_t>(holds_out ? count / 4 : count, 1, most_sample_images));
  sample_ = pick_images(data_.images, sampled);
  for (std::int64_t image = 0; holds_out && image < count; ++image) {
    if (!std::ranges::binary_search(sampled, image)) held_out_.push_back(image);
  }
}

Score Evaluation::score(const Arithmetic& arithmetic) {
  const Batch outputs = main_output(*network_, infer(arithmetic, data_.images).outputs);
  Score score{.all = compare_accuracy(outputs, float_outputs(), data_.labels),
              .logits_top1 = logits_top1(arithmetic, data_)};
  if (held_out_.empty()) return score;
  std::vector<int> labels;
  labels.reserve(held_out_.size());
  for (const std::int64_t image : held_out_) labels.push_back(data_.labels[image]);
  score.held_out = compare_accuracy(pick_images(outputs, held_out_),
                                    pick_images(float_outputs(), held_out_), labels);
  return score;
}

const FloatRun& Evaluation::sample_run() {
  if (!sample_run_) sample_run_ = measure_ranges(network_, sample_);
  return *sample_run_;
}

const Batch& Evaluation::float_outputs() {
  if (!float_outputs_) {
    float_outputs_ = main_output(*network_, sample_.count == image_count()
                                                ? sample_run().outputs
                                                : measure_ranges(network_, data_.images).outputs);
  }
  return *float_outputs_;
}

}  // namespace dse
