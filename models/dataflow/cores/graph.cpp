#include "models/dataflow/cores/graph.hpp"

#include "models/device/operator_cuts.hpp"
#include "models/device/tally_pieces.hpp"
#include "models/number/shared_sums.hpp"
#include "models/support/fingerprint.hpp"

namespace dse::dataflow {
namespace {

AdderGraph make_graph(const Block& block) {
  AdderGraph graph;
  for (std::int64_t input = 0; input < block.unit_values(); ++input) graph.add_input(block.values);

  // Rows are ordered [cell][filter] here, so that those with the same inputs are adjacent.
  const int filters = block.filters / block.groups;
  std::vector<MatrixRow> rows;
  for (int cell = 0; cell < block.cells; ++cell) {
    for (std::int64_t filter = 0; filter < block.filters; ++filter)
      rows.push_back({std::span(block.weights.values)
                          .subspan((filter * block.cells + cell) * block.terms, block.terms)});
  }
  for (int matrix = 0; matrix < block.cells * block.groups; ++matrix)
    share_sums(graph, matrix * block.terms,
               std::span(rows).subspan(std::int64_t{matrix} * filters, filters));
  for (int filter = 0; filter < block.filters; ++filter) {
    for (int cell = 0; cell < block.cells; ++cell)
      graph.add_output(rows[cell * block.filters + filter].addends);
  }
  return graph;
}

/// A large graph takes longer to find than all else of a sweep's costs, and is the same on any
/// board.
AdderGraph remembered_graph(const Block& block) {
  constexpr std::int64_t least_weights = 2000;
  if (block.weights.nonzero < least_weights) return make_graph(block);
  const CacheEntry entry(
      "adders", Fingerprint()
                    .add(block.weights.values, block.values.low, block.values.high, block.cells,
                         block.filters, block.groups, block.terms)
                    .text());
  if (const std::optional<Files> parts = entry.recall_files()) {
    std::vector<GraphNode> nodes;
    std::vector<std::optional<Addend>> outputs;
    restore(parts->at("nodes"), nodes);
    restore(parts->at("outputs"), outputs);
    return {std::move(nodes), std::move(outputs)};
  }
  AdderGraph graph = make_graph(block);
  entry.remember_files({{"nodes", stored(graph.nodes())}, {"outputs", stored(graph.outputs())}});
  return graph;
}

/// Finding a graph takes time, so those that would overrun the board even at a fraction of an adder
/// for each weight are left out.
bool is_graph_promising(const Block& block) {
  constexpr int most_weights_for_an_adder = 2;
  // Narrow digits are cheaper to count than to add.
  if (block.has_digits && core_of(CoreKind::Digits).is_promising(block)) return false;
  return block.units * block.weights.nonzero * block.widths.value_bits <
         most_weights_for_an_adder * block.board().capacity.lut;
}

void cut_graph(const Block& block, Pipeliner& pipeline, CoreCuts& cuts) {
  const std::vector<GraphLevel> levels = measure_levels(adder_graph(block));
  std::int64_t luts = 0;
  for (const GraphLevel& level : levels) luts += level.adder_bits;
  // A shared sum may be read anywhere in the graph.
  const Delays& delays = pipeline.delays();
  pipe_graph(pipeline, cuts.tree, levels, delays.crossing(static_cast<double>(luts)) / 2);
}

Tally graph_tally(const Block& block, const CoreCuts& cuts) {
  Tally tally{.part = Part::GraphCore};
  add_graphs(tally, block.units, measure_levels(adder_graph(block)), cuts.tree);
  return tally;
}

}  // namespace

const AdderGraph& adder_graph(const Block& block) {
  return block.weights.adders.get(block.values, [&] { return remembered_graph(block); });
}

extern constexpr Core graph_core{MultiplierKind::Lut, constants_obstacle, is_graph_promising,
                                 cut_graph, graph_tally};

}  // namespace dse::dataflow
