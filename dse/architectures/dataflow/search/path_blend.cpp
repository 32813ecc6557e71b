#include "dse/architectures/dataflow/search/path_blend.hpp"

#include <algorithm>
#include <cmath>

namespace dse::dataflow {

PathBlend::PathBlend(const SpaceFloors& floors, const PixelPaths& paths,
                     const std::vector<SegmentBlocks>& blocks)
    : floors_(&floors),
      paths_(&paths),
      blocks_(&blocks),
      segment_of_(floors.passing_cycles.size(), -1),
      flows_(blocks.size()) {
  for (std::size_t segment = 0; segment < blocks.size(); ++segment) {
    const std::size_t count = blocks[segment].blocks.size();
    first_shares_.push_back(shares_.size());
    shares_.resize(shares_.size() + std::max<std::size_t>(count, 1) * (1 + heir_blocks(segment)));
    if (count > 0) segment_of_[floors.segments[segment].layer] = static_cast<int>(segment);
  }
  shares_.emplace_back();
}

void PathBlend::mix_in(const PixelPaths::Route& route, double weight) {
  const std::vector<PixelPaths::Leg>& legs = route.legs;
  for (double& share : shares_) share *= 1 - weight;
  for (double& flow : flows_) flow *= 1 - weight;
  fixed_cycles_ = std::lerp(fixed_cycles_, route.port_cycles, weight);
  for (std::size_t leg = 0, reader = 0; leg < legs.size(); ++leg) {
    fixed_cycles_ += weight * static_cast<double>(floors_->passing_cycles[legs[leg].layer]);
    if (segment_of_[legs[leg].layer] < 0) continue;
    add_leg(std::span(legs).subspan(reader, leg + 1 - reader), route.end, weight);
    reader = leg;
  }
}

void PathBlend::add_leg(std::span<const PixelPaths::Leg> legs, int route_end, double weight) {
  const bool is_last = legs.size() == 1;
  const PixelPaths::Leg reader = legs.front();
  const auto [layer, start] = legs.back();
  const auto end_for = [&](int pixel) {
    for (std::size_t leg = 0; leg + 1 < legs.size(); ++leg)
      pixel = paths_->needed(legs[leg].layer, pixel, legs[leg + 1].layer);
    return pixel;
  };
  const int least_end = is_last ? route_end : end_for(reader.start);
  const int segment = segment_of_[layer];
  const bool leads_to_heir =
      floors_->segments[segment].has_heir && !is_last && segment_of_[reader.layer] == segment + 1;

  flows_[segment] += weight;
  for (int own = 0; const Shape& block : (*blocks_)[segment].blocks) {
    auto share = shares_.begin() + static_cast<std::ptrdiff_t>(first_share(segment, own++));
    const double least = paths_->share_of_frame(layer, block, start, least_end);
    if (!leads_to_heir) *share += weight * least;
    for (std::size_t heirs = 0; leads_to_heir && heirs < heir_blocks(segment); ++heirs) {
      const int end = end_for(
          paths_->last_in_block(reader.layer, (*blocks_)[segment + 1].blocks[heirs], reader.start));
      *++share += weight * std::max(least, paths_->share_of_frame(layer, block, start, end));
    }
  }
}

}  // namespace dse::dataflow
