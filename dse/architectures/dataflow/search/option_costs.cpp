#include "dse/architectures/dataflow/search/option_costs.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "models/dataflow/cost.hpp"
#include "models/dataflow/memories.hpp"

namespace dse::dataflow {
namespace {

OptionCost least_cost(const DesignSpace& space, int layer, const LayerHardware& option) {
  const Stage stage = make_matrix_stage(space.base, layer, option);
  OptionCost least{stage.frame_cycles(), stage_cost(space.base, stage),
                   stage.cuts.slowest.fmax_mhz()};
  if (!space.chooses_rams || option.rams.tables != MemoryKind::Auto ||
      !has_tables(space.base, stage))
    return least;
  for (const MemoryKind kind : {MemoryKind::Lutram, MemoryKind::Bram}) {
    LayerHardware settled = option;
    settled.rams.tables = kind;
    const Resources cost = stage_cost(space.base, make_matrix_stage(space.base, layer, settled));
    for (const Resource resource : all_resources)
      least.resources[resource] = std::min(least.resources[resource], cost[resource]);
  }
  return least;
}

}  // namespace

OptionCosts option_costs(const DesignSpace& space) {
  const Network& network = space.base.network();
  OptionCosts costs(network.size());
  tbb::parallel_for(0, network.size(), [&](int layer) {
    if (!network.layers[layer].multiplies()) return;
    for (const LayerHardware& option : space.options[layer])
      costs[layer].push_back(least_cost(space, layer, option));
  });
  return costs;
}

}  // namespace dse::dataflow
