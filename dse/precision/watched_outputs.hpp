#pragma once

#include <cstdint>
#include <vector>

#include "models/layers/inference.hpp"

namespace dse {

/// The output values that errors are measured on: all of them, or an even sample from each output
/// if they are too many to keep for each image.
class WatchedOutputs {
 public:
  WatchedOutputs(const Network& network, std::int64_t images);

  /// The watched values of one image.
  std::int64_t size() const { return std::ssize(elements_); }
  const std::vector<int>& elements() const { return elements_; }
  /// Each output's indices among the watched values, the main output first.
  const std::vector<std::vector<int>>& places() const { return places_; }

  /// Copies the watched values out of one image's last layer.
  void take(const LayerPiece& values, std::int64_t image, std::span<double> watched) const;
  /// Picks the main output's watched values out of targets that are in the model file's order.
  Images of_targets(Images targets) const;

 private:
  std::vector<int> elements_;
  std::vector<std::vector<int>> places_;
  std::vector<std::int64_t> main_picks_;
};

}  // namespace dse
