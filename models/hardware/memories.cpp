#include "models/hardware/memories.hpp"

#include <algorithm>

namespace dse {
namespace {

Memories settled(const Board& board, MemoryShape shape, MemoryKind kind, std::int64_t count) {
  shape.depth = std::max<std::int64_t>(shape.depth, 2);
  return {shape, choose_memory(board, shape, kind), count};
}

}  // namespace

Memories fifo_memory(const Board& board, const Stream& stream, std::int64_t tokens) {
  return settled(board, {tokens * stream.beats_per_token(), stream.beat_bits()}, MemoryKind::Auto,
                 1);
}

Memories line_buffer_memories(const Board& board, const LineBuffer& buffer) {
  const MemoryShape bank{buffer.bank_depth(),
                         std::int64_t{buffer.scan.channels} * buffer.stream.value_bits};
  return settled(board, bank, MemoryKind::Auto,
                 std::int64_t{buffer.row_banks} * buffer.column_banks);
}

Memories weight_memories(const Board& board, const WeightBanks& banks) {
  const MemoryKind kind =
      banks.partition == Partition::Complete ? MemoryKind::Lutram : banks.memory;
  // Only block RAM has two ports to read. The others get a word of twice the width.
  const int ports = kind == MemoryKind::Lutram || kind == MemoryKind::Uram ? 1 : banks.ports;
  const std::int64_t count = banks.partition == Partition::Block ? banks.banks : 1;
  return settled(
      board,
      {.depth = ceil_div(banks.reads(), count) * ports,
       .width_bits = std::int64_t{ceil_div(banks.weights_per_cycle, ports)} * banks.weight_bits,
       .is_read_only = kind != MemoryKind::Uram,
       .read_ports = ports},
      kind, count);
}

}  // namespace dse
