#pragma once

#include <cstdint>

#include "models/device/design_base.hpp"

namespace dse {

struct MemoryShape {
  std::int64_t depth = 1;
  std::int64_t width_bits = 1;
  bool is_read_only = false;
  int read_ports = 1;
  /// The depth of a block RAM is a power of two. A memory is either split into pieces of such a
  /// depth, or rounded up to one.
  bool may_split = true;
};

/// Resolves MemoryKind::Auto, which never becomes URAM.
MemoryKind choose_memory(const Board& board, const MemoryShape& shape, MemoryKind kind);

/// What one memory is built from.
struct MemoryUse {
  Resources blocks;
  std::int64_t storage_luts = 0;
  std::int64_t multiplexer_luts = 0;  ///< selects among primitives that are stacked in depth
  std::int64_t storage_ffs = 0;
  std::int64_t piece_depth = 0;  ///< the words in each dse_ram or dse_rom that it is split into
  std::int64_t pieces = 1;
  std::int64_t stacked_in_piece = 1;  ///< the blocks that synthesis stacks in depth to make a piece
};

/// `kind` is not Auto.
MemoryUse memory_use(const Board& board, const MemoryShape& shape, MemoryKind kind);

/// The expected count of distinct bit columns in a ROM. A shallow ROM has few possible columns.
std::int64_t distinct_columns(const MemoryShape& shape);

/// The uncalibrated cost of a memory, with an output register after LUT RAM.
Resources memory_cost(const Board& board, const MemoryShape& shape, MemoryKind kind);

/// DSP blocks for `count` signed multipliers. Operands go to whichever ports suit them, and those
/// too wide for a block are split over several.
std::int64_t dsp_blocks(const Board& board, std::int64_t count, int first_bits, int second_bits);

/// One LUT is a 4:1 multiplexer. A 2:1 multiplexer often merges into other logic.
constexpr std::int64_t multiplexer_luts(std::int64_t bits, std::int64_t inputs) {
  return inputs == 2 ? bits * 2 / 3 : bits * ((inputs + 1) / 3);
}

/// The sum of each resource's share of the board.
double board_share(const Board& board, const Resources& used);

/// One figure for how large a design is: its largest share of any resource. The sum breaks ties.
double design_size(const Board& board, const Resources& used);

/// `count` equal memories, as they are built.
struct Memories {
  MemoryShape shape;
  MemoryKind kind = MemoryKind::Lutram;  ///< never Auto
  std::int64_t count = 1;
};

/// Like `settled`, for a kind that stands for several memories. Even with MemoryKind::Bram, one
/// that is too small to be worth a block stays in LUTs.
Memories preferred(const Board& board, const MemoryShape& shape, MemoryKind kind,
                   std::int64_t count);

/// `count` copies of a table that is filled from a file.
Memories table_memories(const Board& board, std::int64_t words, std::int64_t word_bits,
                        MemoryKind kind, std::int64_t count);

/// Returns `count` memories, with MemoryKind::Auto resolved.
Memories settled(const Board& board, MemoryShape shape, MemoryKind kind, std::int64_t count);

}  // namespace dse
