#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "models/formats/data_set.hpp"
#include "models/layers/accuracy.hpp"
#include "models/layers/inference.hpp"

namespace dse {

/// The largest value grows with the number of images, and a rare one would cost all others a bit.
inline constexpr std::int64_t most_sample_images = 1000;

/// `wanted` of the numbers below `count`, or all, ascending: a seeded one from each equal run. So
/// data that is sorted by class, or that cycles through the classes, is sampled evenly.
std::vector<std::int64_t> spread_indices(std::int64_t count, std::int64_t wanted);

Batch pick_images(const Batch& batch, std::span<const std::int64_t> indices);

/// How well one precision classifies.
struct Score {
  Accuracy all;
  std::optional<Accuracy> held_out;   ///< on the images outside the sample
  std::optional<double> logits_top1;  ///< on all images, where a softmax follows the logits
};

/// The top-1 before the softmax of a fixed-point network that ends in one; otherwise nothing.
std::optional<double> logits_top1(const Arithmetic& arithmetic, const DataSet& data);

/// A study's data: a sample that formats are fitted to, and the rest. Float runs once, when needed.
class Evaluation {
 public:
  /// With `holds_out`, the sample is at most a quarter of the images, and scores show the rest.
  Evaluation(std::shared_ptr<const Network> network, DataSet data, bool holds_out);

  std::int64_t image_count() const { return data_.images.count; }
  bool has_labels() const { return !data_.labels.empty(); }
  const Batch& sample() const { return sample_; }
  /// Of each layer's output in float, over the sample.
  const std::vector<Range>& ranges() { return sample_run().ranges; }

  /// Needs labels.
  Score score(const Arithmetic& arithmetic);

 private:
  const FloatRun& sample_run();
  const Batch& float_outputs();

  std::shared_ptr<const Network> network_;
  DataSet data_;
  Batch sample_;
  std::vector<std::int64_t> held_out_;
  std::optional<FloatRun> sample_run_;
  std::optional<Batch> float_outputs_;
};

}  // namespace dse
