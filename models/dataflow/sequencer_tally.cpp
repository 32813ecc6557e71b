#include "models/dataflow/sequencer_tally.hpp"
#include "models/dataflow/memories.hpp"
#include "models/device/tally_pieces.hpp"

namespace dse::dataflow {

void add_sequencer(Tally& tally, const Stage& stage) {
  const int bits = ceil_log2(stage.group_cycles()) + ceil_log2(stage.pieces);
  tally.add(Term::CounterLuts, bits);
  tally.add(Term::CounterFfs, bits);
  tally.add(Term::ControlLuts, 6);
  tally.add(Term::ControlFfs, 4 + stage.output.pipeline_cycles);
}

void add_ring(Tally& tally, const Board& board, const Stage& stage, int sum_bits) {
  if (stage.pieces == 1) return;
  const std::int64_t bits = stage.output.beat.size() * sum_bits;
  const std::optional<Memories> memory = ring_memory(board, stage, sum_bits);
  tally.add(Term::ControlFfs, stage.own_pipeline_cycles());
  if (!memory) return tally.add(Term::OperandFfs, (stage.output.beats_per_token() - 1) * bits);
  add_memories(tally, board, *memory);
  add_counters(tally, 2 * ceil_log2(memory->shape.depth));
  tally.add(Term::OperandFfs, memory->kind == MemoryKind::Lutram ? 2 * bits : bits);
}

}  // namespace dse::dataflow
