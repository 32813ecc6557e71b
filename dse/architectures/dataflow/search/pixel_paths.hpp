#pragma once

#include <span>
#include <vector>

#include "models/dataflow/stage.hpp"

namespace dse::dataflow {

/// How the pixels of a network wait for each other, whatever its hardware.
///
/// A pixel is computed after the last input pixel of its window, and after the pixels above it and
/// to its left. Any chain of such waits, from the input's first pixel to the output's last word,
/// takes no longer than the latency. A layer that may take its input in pieces counts that input's
/// pixels.
class PixelPaths {
 public:
  /// The stretch of a path within one layer. It ends at the pixel that the leg before it needs.
  struct Leg {
    int layer = 0;
    int start = 0;  ///< a pixel, in raster order
  };
  /// A layer's time for a whole frame, and for passing on a pixel once it is computed.
  struct Pace {
    double frame_cycles = 0;
    double passing_cycles = 0;
  };

  struct Route {
    std::vector<Leg> legs;  ///< from the last layer back
    int end = 0;            ///< the pixel of the last layer at which it goes on to the port
    double port_cycles = 0;
  };

  explicit PixelPaths(const Design& design);

  /// The pixels that a stage computes as one group.
  Shape block_of(const Stage& stage) const;
  int last_pixel(int layer) const { return static_cast<int>(grids_[layer].pixels()) - 1; }
  int last_in_block(int layer, const Shape& block, int pixel) const;
  /// The share of a frame that a stage takes for the groups from `start`'s to `end`'s.
  double share_of_frame(int layer, const Shape& block, int start, int end) const;
  /// The pixel of its input `source` that a layer's pixel waits for.
  int needed(int layer, int pixel, int source) const;

  /// The longest path. A layer without a frame time is only passed.
  Route longest(std::span<const Pace> paces);
  std::int64_t pixel_count() const { return first_pixels_.back(); }

 private:
  void time_layer(int layer, const Pace& pace);

  double port_cycles(int end) const;

  Cycles port_words_;
  std::vector<Shape> grids_;
  std::vector<bool> takes_pieces_;
  std::vector<std::vector<int>> sources_;  ///< none for a layer that has a port of its own
  std::vector<int> first_pixels_{0};  ///< of each layer in the arrays below, and then their end
  std::vector<int> needs_;
  std::vector<float> times_;
  std::vector<int> starts_;  ///< of the longest path to each pixel, within its layer
};

}  // namespace dse::dataflow
