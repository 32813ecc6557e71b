#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "dse/precision/judgement.hpp"
#include "dse/precision/seeded_inputs.hpp"
#include "dse/precision/watched_outputs.hpp"
#include "models/data/data_set.hpp"
#include "models/layers/inference.hpp"
#include "models/tuning/statistics.hpp"

namespace dse {

/// A larger sample would take longer, and change little.
inline constexpr std::int64_t most_sample_images = 1000;
/// With fewer images, each channel's statistics are too poor, and none are left to hold out.
inline constexpr std::int64_t fewest_split_images = 8;

/// With fewer distinct images, the tails are too uncertain for dse to choose narrow formats itself.
inline constexpr std::int64_t ample_images = 64;

/// Returns up to `most` of the images, evenly spread, and no more than can be run in `macs`.
Images affordable_images(const Network& network, const Images& images, double macs,
                         std::int64_t most);

/// A model's inputs, split into a sample that formats are fitted to and the rest, on which the
/// formats are measured against the model. The float model runs once, when first needed.
class Evaluation {
 public:
  /// With `confirms_drop`, the sample is only a quarter of the images, and each Fidelity also has
  /// the top-1 accuracy on the rest.
  Evaluation(std::shared_ptr<const Network> model, DataStream data, bool confirms_drop);
  /// Evaluates on seeded inputs. The error is that of the worst kind of input.
  Evaluation(const std::shared_ptr<const Network>& model, const InputRange& range);

  Basis basis() const { return basis_; }
  bool has_ample_data() const { return has_ample_data_; }
  bool has_targets() const { return data_.targets.count > 0; }
  std::int64_t image_count() const { return data_.images.count; }
  bool has_labels() const { return !data_.labels.empty(); }
  const Images& sample() const { return sample_; }
  /// The range of each layer's float output over the sample.
  const std::vector<Range>& ranges();
  const Statistics& statistics();

  Fidelity measure(const Arithmetic& arithmetic) { return measure_on(arithmetic, has_labels()); }
  /// Whether `glance` is much faster than `measure`.
  bool is_long() const { return has_labels() && image_count() > 2 * std::ssize(watched_); }
  /// Like `measure`, but top-1 is taken only on the images that give the error.
  Fidelity glance(const Arithmetic& arithmetic) { return measure_on(arithmetic, false); }

 private:
  /// What a network gives for all of the images, or for the watched ones.
  struct Run {
    Batch watched;
    std::vector<int> classes;         ///< empty if the model has none
    std::vector<int> logits_classes;  ///< the same classes, taken before a fixed-point softmax
  };

  void split(std::vector<std::int64_t> sampled);
  bool is_measured(std::int64_t image) const;
  bool has_classes() const;
  Run run(const Arithmetic& arithmetic, bool runs_all) const;
  Run run_afresh(const Arithmetic& arithmetic, bool runs_all) const;
  Fidelity measure_on(const Arithmetic& arithmetic, bool runs_all);
  Batch of_kind(const Batch& watched, std::int64_t kind) const;
  /// Returns the error of the worst output, from `first_output` on.
  double error_of(const Batch& found, const Batch& expected, std::size_t first_output) const;
  double centred_error_of(const Batch& found, const Batch& expected) const;
  TargetErrors target_errors(const Batch& found, const Batch& expected);
  void add_class_figures(const Run& found, const Run& expected, bool ran_all,
                         Fidelity& fidelity) const;

  std::shared_ptr<const Network> model_;
  std::shared_ptr<const Network> scored_;  ///< the model without a final argmax
  DataStream data_;
  Basis basis_;
  bool confirms_drop_ = false;
  bool has_ample_data_ = false;
  WatchedOutputs outputs_;
  Images sample_;
  // Both ascend, and are indices into data_.
  std::vector<std::int64_t> sampled_;
  std::vector<std::int64_t> watched_;  ///< the images whose outputs are kept, to measure errors
  std::optional<std::vector<Range>> ranges_;
  std::optional<Statistics> statistics_;
  std::array<std::optional<Run>, 2> expected_;  ///< indexed by whether all images were run
  std::optional<Batch> targets_;
};

/// Measures formats when nothing is known about the inputs, at whichever amplitude within the
/// input's format gives the best fidelity. It can only show that no input would work.
Fidelity measure_within_format(const Arithmetic& arithmetic);

}  // namespace dse
