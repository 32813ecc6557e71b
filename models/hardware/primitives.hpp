#pragma once

#include <cstdint>

#include "models/hardware/design.hpp"

namespace dse {

struct MemoryShape {
  std::int64_t depth = 1;
  std::int64_t width_bits = 1;
  bool is_read_only = false;
  int read_ports = 1;
};

/// Block RAMs, in the board's best aspect ratio.
std::int64_t ram_blocks(const Board& board, const MemoryShape& shape);

/// Settles Auto. URAM is never chosen unasked.
MemoryKind choose_memory(const Board& board, const MemoryShape& shape, MemoryKind kind);

/// With the multiplexers between its blocks and a register after each read port.
Resources memory_cost(const Board& board, const MemoryShape& shape, MemoryKind kind);

/// DSP blocks for `count` signed multipliers. Operands go to whichever ports suit them, and those
/// too wide for a block are split over several.
std::int64_t dsp_blocks(const Board& board, std::int64_t count, int first_bits, int second_bits);

/// LUTs for one bit of a multiplexer.
constexpr std::int64_t multiplexer_luts(std::int64_t inputs) { return (inputs + 1) / 3; }

/// The sum of each resource's share of the board.
double board_share(const Board& board, const Resources& used);

/// One figure for how large a design is: its largest share of any resource. The sum breaks ties.
double design_size(const Board& board, const Resources& used);

}  // namespace dse
