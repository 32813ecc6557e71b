#include "dse/architectures/dataflow/search/stage_table.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

#include "dse/architectures/dataflow/search/numbering.hpp"
#include "models/dataflow/cost.hpp"

namespace dse::dataflow {
namespace {

StageTable tabulate(const LayerMoves& moves, int layer) {
  StageTable table;
  Numbering<Scan> kinds;
  Numbering<Stream> shapes;
  for (int option = 0; option < std::ssize(moves.space().options[layer]); ++option) {
    for (const Way& way : moves.ways(layer, option)) {
      const Stage& stage = way.stage;
      const int kind = kinds.number(stage.scan);
      if (kind == std::ssize(table.readers)) table.readers.push_back(stage);
      table.stages.resize(kinds.size());
      table.stages[kind].push_back(
          {option, shapes.number(shape_of(stage.output)), stage.output.pipeline_cycles,
           static_cast<float>(stage.cuts.slowest.fmax_mhz()), stage.frame_cycles(),
           fill_cycles(moves.design(), stage, /*is_direct=*/false),
           stage_cost(moves.design(), stage)});
    }
  }
  table.shapes = shapes.values();
  for (std::vector<StageFigures>& stages : table.stages)
    std::ranges::stable_sort(stages, {}, &StageFigures::frame_cycles);
  return table;
}

StageTable reachable_part(const StageTable& table, double least_mhz, const Resources& budget) {
  const auto flaws = [&](const StageFigures& stage) {
    return std::pair(stage.fmax_mhz < least_mhz, !is_within(stage.cost, budget));
  };
  std::pair fewest{true, true};
  for (const StageFigures& stage : table.stages | std::views::join)
    fewest = std::min(fewest, flaws(stage));
  std::unordered_set<int> kept;
  for (const StageFigures& stage : table.stages | std::views::join) {
    if (flaws(stage) == fewest) kept.insert(stage.option);
  }

  StageTable part;
  Numbering<int> shapes;
  for (std::size_t kind = 0; kind < table.stages.size(); ++kind) {
    std::vector<StageFigures> stages;
    for (const StageFigures& stage : table.stages[kind]) {
      if (kept.contains(stage.option))
        stages.emplace_back(stage).shape = shapes.number(stage.shape);
    }
    if (stages.empty()) continue;
    part.readers.push_back(table.readers[kind]);
    part.stages.push_back(std::move(stages));
  }
  for (const int shape : shapes.values()) part.shapes.push_back(table.shapes[shape]);
  return part;
}

}  // namespace

StageTables tabulate_stages(const LayerMoves& moves) {
  const Network& network = moves.design().network();
  StageTables tables(network.size());
  tbb::parallel_for(0, network.size(), [&](int layer) {
    if (network.layers[layer].multiplies() && moves.twin_of(layer) == layer)
      tables[layer] = std::make_shared<StageTable>(tabulate(moves, layer));
  });
  for (int layer = 0; layer < network.size(); ++layer) tables[layer] = tables[moves.twin_of(layer)];
  return tables;
}

StageTables within_reach(StageTables tables, double least_mhz, const Resources& budget) {
  std::map<std::shared_ptr<const StageTable>, std::shared_ptr<const StageTable>> parts;
  for (std::shared_ptr<const StageTable>& table : tables) {
    if (!table) continue;
    std::shared_ptr<const StageTable>& part = parts[table];
    if (!part) part = std::make_shared<StageTable>(reachable_part(*table, least_mhz, budget));
    table = part;
  }
  return tables;
}

Shortlist all_options(const StageTables& tables) {
  Shortlist shortlist;
  for (const std::shared_ptr<const StageTable>& table : tables) {
    std::vector<int>& options = shortlist.emplace_back();
    if (!table) continue;
    for (const StageFigures& stage : table->stages | std::views::join)
      options.push_back(stage.option);
    sort_distinct(options);
  }
  return shortlist;
}

}  // namespace dse::dataflow
