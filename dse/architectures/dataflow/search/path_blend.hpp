#pragma once

#include <span>
#include <vector>

#include "dse/architectures/dataflow/search/floors.hpp"
#include "dse/architectures/dataflow/search/pixel_paths.hpp"

namespace dse::dataflow {

/// The blocks of pixels in which the stages of a segment work. A join has none.
struct SegmentBlocks {
  std::vector<Shape> blocks;
  std::vector<int> of_kinds;
};

/// A weighted mean of PixelPaths. Its length is a sum over the segments, and no more than any
/// design's latency.
class PathBlend {
 public:
  PathBlend(const SpaceFloors& floors, const PixelPaths& paths,
            const std::vector<SegmentBlocks>& blocks);

  /// Gives a further path the share `weight` of the blend.
  void mix_in(const PixelPaths::Route& route, double weight);

  /// What the port and the layers without weights add.
  double fixed_cycles() const { return fixed_cycles_; }
  /// The share of the paths that pass through a segment.
  double flow(std::size_t segment) const { return flows_[segment]; }
  /// The share of a stage's frame time that the paths to its heir spend in it, by the heir's block.
  /// A larger block waits longer for its first group.
  std::span<const double> shares_to_heir(std::size_t segment, int block) const {
    return {&shares_[first_share(segment, block) + 1], heir_blocks(segment)};
  }
  /// The same for all other paths.
  double other_share(std::size_t segment, int block) const {
    return shares_[first_share(segment, block)];
  }

 private:
  std::size_t heir_blocks(std::size_t segment) const {
    return floors_->segments[segment].has_heir ? (*blocks_)[segment + 1].blocks.size() : 0;
  }
  std::size_t first_share(std::size_t segment, int block) const {
    return first_shares_[segment] + block * (1 + heir_blocks(segment));
  }
  /// `legs` lead from the one that has weights or is last, back to the one in question.
  void add_leg(std::span<const PixelPaths::Leg> legs, int route_end, double weight);

  const SpaceFloors* floors_;
  const PixelPaths* paths_;
  const std::vector<SegmentBlocks>* blocks_;
  std::vector<int> segment_of_;  ///< by layer; -1 if it has no blocks
  std::vector<std::size_t> first_shares_;
  std::vector<double> shares_;
  std::vector<double> flows_;
  double fixed_cycles_ = 0;
};

}  // namespace dse::dataflow
