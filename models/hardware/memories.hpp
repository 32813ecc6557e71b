#pragma once

#include <cstdint>

#include "models/hardware/line_buffer.hpp"
#include "models/hardware/primitives.hpp"
#include "models/hardware/weight_banks.hpp"

namespace dse {

/// `count` equal memories, as they are built.
struct Memories {
  MemoryShape shape;
  MemoryKind kind = MemoryKind::Lutram;  ///< never Auto
  std::int64_t count = 1;
};

Memories fifo_memory(const Board& board, const Stream& stream, std::int64_t tokens);
Memories line_buffer_memories(const Board& board, const LineBuffer& buffer);

/// Cyclic banks are all read at one address, so they are one wide memory; block banks are one each.
/// Not for weights that are constant.
Memories weight_memories(const Board& board, const WeightBanks& banks);

}  // namespace dse
