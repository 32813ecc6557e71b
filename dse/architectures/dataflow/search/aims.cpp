#include "dse/architectures/dataflow/search/aims.hpp"

#include <algorithm>
#include <cmath>

#include "models/device/primitives.hpp"

namespace dse::dataflow {

Objective share_objective(const Board& board) {
  Objective objective;
  for (const Resource resource : all_resources) {
    objective.resource_weights[index_of(resource)] =
        1 / static_cast<double>(std::max<std::int64_t>(board.capacity[resource], 1));
  }
  return objective;
}

Objective resource_objective(const Board& board, Resource resource) {
  // A fitting design's shares sum to at most 5, so an eighth of that never outweighs one unit.
  Objective objective = share_objective(board);
  for (double& weight : objective.resource_weights) weight /= 8;
  objective.resource_weights[index_of(resource)] += 1;
  return objective;
}

Objective energy_objective(const Energies& each) {
  return {{each.lut_pj, each.clock_pj, each.dsp_pj, each.ram_pj, each.uram_pj}};
}

Objective latency_objective(const Board& board, double share, Cycles interval, double price) {
  return {share_objective(board).resource_weights, price * share / static_cast<double>(interval)};
}

void balance(const Board& board, const Resources& budget, double too_small, double known,
             const FewestLuts& fewest_luts) {
  constexpr int rounds = 3;
  for (int round = 0; round < rounds && known >= too_small * (1 + rough_tolerance); ++round) {
    const double share = (known + too_small) / 2;
    Resources part = budget;
    for (const Resource resource : {Resource::Dsp, Resource::Bram, Resource::Uram}) {
      part[resource] = std::min<std::int64_t>(
          part[resource], std::llround(share * static_cast<double>(board.capacity[resource])));
    }
    const std::optional<Resources> cost =
        fewest_luts(part, known * static_cast<double>(board.capacity.lut));
    if (cost) known = std::min(known, design_size(board, *cost));
    if (!cost || load(*cost, board.capacity, Resource::Lut) > share) too_small = share;
  }
}

}  // namespace dse::dataflow
