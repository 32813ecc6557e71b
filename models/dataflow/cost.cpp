#include "models/dataflow/cost.hpp"

#include "models/dataflow/activation_unit.hpp"
#include "models/dataflow/cores/core.hpp"
#include "models/dataflow/memories.hpp"
#include "models/dataflow/tally.hpp"

namespace dse::dataflow {
namespace {

Resources cost_of(const Board& board, const Tally& tally) {
  return shipped_calibration(board).cost(tally);
}

/// The cores and the weights of a Matrix stage.
Resources products_cost(const Design& design, const Stage& stage, const WeightBanks& banks) {
  const Board& board = *design.board;
  Resources cost;
  for (auto cuts = stage.cuts.cores.begin();
       const auto& [kind, block] : core_parts(design, stage)) {
    cost += cost_of(board, core_of(kind).tally(block, *cuts));
    if (const int cycles = stage.cuts.core_cycles - cuts++->cycles(); cycles > 0)
      cost += cost_of(board, delay_tally(board, block.dots() * block.widths.dot_bits, cycles));
  }
  if (!banks.is_constant()) cost += cost_of(board, weights_tally(board, banks, stage.cuts.weights));
  if (banks.coding == Coding::Wrapped)
    cost += cost_of(board,
                    decoder_tally(board, banks.weights_per_step, banks.weight_bits, banks.coding));
  return cost;
}

}  // namespace

Resources fifo_cost(const Board& board, const Stream& stream, std::int64_t tokens) {
  return cost_of(board, fifo_tally(board, stream, tokens));
}

std::array<Resources, 2> least_fifo_costs(const Board& board, Stream stream, std::int64_t tokens) {
  stream.memory = MemoryKind::Lutram;
  const MemoryShape shape = fifo_memory(board, stream, tokens).shape;
  // A deeper FIFO may be tiled in another way, so only the bits that it must hold are sure.
  std::int64_t block_bits = 1;
  for (const RamAspect& aspect : board.family->block_ram.aspects)
    block_bits = std::max(block_bits, std::int64_t{aspect.depth} * aspect.width_bits);
  return {fifo_cost(board, stream, tokens),
          cost_of(board, fifo_logic_tally(board, {shape, MemoryKind::Bram, 1})) +
              Resources{.bram = ceil_div(shape.depth * shape.width_bits, block_bits)}};
}

Resources skip_cost(const Board& board, const Stage& stage, const Stream& skip) {
  return cost_of(board, skip_tally(stage, skip));
}

Resources windows_cost(const Board& board, const Link& link) {
  const LineBuffer& buffer = link.buffer;
  Resources cost = cost_of(board, windows_tally(board, buffer));
  if (link.delay_cycles > 0)
    cost += cost_of(
        board, delay_tally(board, buffer.window_values() * buffer.digit_bits(), link.delay_cycles));
  if (buffer.is_decoded())
    cost += cost_of(board, decoder_tally(board, buffer.window_values(), buffer.stream.value_bits,
                                         buffer.stream.coding));
  return cost;
}

Resources stage_cost(const Design& design, const Stage& stage) {
  const Board& board = *design.board;
  Resources cost = cost_of(board, unit_tally(design, stage));
  if (stage.is_port() && has_port_slices(design))
    cost += cost_of(board, slice_tally(design, stage));
  if (stage.kind == StageKind::Unpack) {
    const PortLayout port = memory_layout(design, 0);
    cost +=
        cost_of(board, decoder_tally(board, stage.output.beat.size(), port.slot_bits, port.coding));
  }
  if (stage.weights) cost += products_cost(design, stage, *stage.weights);
  if (const Requantiser* requantiser = requantiser_of(design, stage))
    cost += cost_of(board, activation_tally(design, stage, *requantiser));
  return cost;
}

Resources node_cost(const Design& design, const Node& node) {
  const Board& board = *design.board;
  Resources cost = stage_cost(design, node.stage);
  if (node.skip) cost += skip_cost(board, node.stage, *node.skip);
  for (const Link& link : node.inputs) {
    cost += windows_cost(board, link);
    if (!link.is_direct) cost += fifo_cost(board, link.stream, link.fifo_tokens);
  }
  return cost;
}

}  // namespace dse::dataflow
