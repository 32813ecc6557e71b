#include "models/hardware/primitives.hpp"

#include <algorithm>
#include <limits>

#include "models/support/integers.hpp"

namespace dse {
namespace {

constexpr RamAspect uram_aspect{.depth = 4096, .width_bits = 72};
constexpr int lut_bits = 64;

struct Tiling {
  std::int64_t blocks = std::numeric_limits<std::int64_t>::max();
  std::int64_t stacked = 1;  ///< blocks that share the addresses, and so a multiplexer

  auto operator<=>(const Tiling&) const = default;
};

Tiling tile(const MemoryShape& shape, const RamAspect& aspect) {
  const std::int64_t stacked = ceil_div(shape.depth, aspect.depth);
  const int copies = aspect.two_read_ports ? 1 : shape.read_ports;
  return {copies * stacked * ceil_div(shape.width_bits, aspect.width_bits), stacked};
}

Tiling best_tiling(const Board& board, const MemoryShape& shape) {
  Tiling best;
  for (const RamAspect& aspect : board.ram_aspects) best = std::min(best, tile(shape, aspect));
  return best;
}

std::int64_t stacking_luts(const MemoryShape& shape, std::int64_t stacked) {
  return shape.read_ports * shape.width_bits * multiplexer_luts(stacked);
}

Resources lutram_cost(const Board& board, const MemoryShape& shape) {
  std::int64_t luts = 0;
  if (shape.is_read_only) {
    // A slice joins four LUTs without a further one. A few bits of address give few functions.
    const std::int64_t stacked = ceil_div(shape.depth, lut_bits);
    const std::int64_t columns = shape.depth <= 8
                                     ? std::min(shape.width_bits, std::int64_t{1} << shape.depth)
                                     : shape.width_bits;
    luts = columns * (stacked + multiplexer_luts(ceil_div(stacked, 4)));
  } else if (board.is_intel()) {
    // An MLAB is ten ALMs, and holds 32 x 20 bits.
    const std::int64_t stacked = ceil_div(shape.depth, 32);
    luts = stacked * round_up(shape.width_bits, 20) + shape.width_bits * multiplexer_luts(stacked);
  } else {
    // Four LUTs hold 32 x 6 or 64 x 3 bits.
    const std::int64_t stacked = ceil_div(shape.depth, lut_bits);
    luts = 4 * stacked * ceil_div(shape.width_bits, shape.depth <= 32 ? 6 : 3) +
           shape.width_bits * multiplexer_luts(stacked);
  }
  return shape.read_ports * Resources{.lut = luts, .ff = shape.width_bits};
}

}  // namespace

std::int64_t ram_blocks(const Board& board, const MemoryShape& shape) {
  return best_tiling(board, shape).blocks;
}

MemoryKind choose_memory(const Board& board, const MemoryShape& shape, MemoryKind kind) {
  if (kind != MemoryKind::Auto) return kind;
  if (board.capacity.bram == 0) return MemoryKind::Lutram;
  return board_share(board, memory_cost(board, shape, MemoryKind::Bram)) <
                 board_share(board, lutram_cost(board, shape))
             ? MemoryKind::Bram
             : MemoryKind::Lutram;
}

Resources memory_cost(const Board& board, const MemoryShape& shape, MemoryKind kind) {
  kind = choose_memory(board, shape, kind);
  if (kind == MemoryKind::Lutram) return lutram_cost(board, shape);
  const bool is_uram = kind == MemoryKind::Uram;
  const Tiling tiling = is_uram ? tile(shape, uram_aspect) : best_tiling(board, shape);
  Resources cost{.lut = stacking_luts(shape, tiling.stacked)};
  cost[is_uram ? Resource::Uram : Resource::Bram] = tiling.blocks;
  return cost;
}

std::int64_t dsp_blocks(const Board& board, std::int64_t count, int first_bits, int second_bits) {
  // Every piece but the top one is unsigned, so it leaves a port's sign bit unused.
  const auto pieces = [](int bits, int port_bits) {
    return ceil_div(std::max(bits - 1, 1), port_bits - 1);
  };
  std::int64_t fewest = std::numeric_limits<std::int64_t>::max();
  for (const DspMode& mode : board.dsp_modes) {
    const int each =
        std::min(pieces(first_bits, mode.wide_bits) * pieces(second_bits, mode.narrow_bits),
                 pieces(second_bits, mode.wide_bits) * pieces(first_bits, mode.narrow_bits));
    fewest = std::min(fewest, ceil_div(count * each, mode.count));
  }
  return fewest;
}

double board_share(const Board& board, const Resources& used) {
  double sum = 0;
  for (const Resource resource : all_resources) sum += load(used, board.capacity, resource);
  return sum;
}

double design_size(const Board& board, const Resources& used) {
  return load(used, board.capacity, most_loaded(used, board.capacity)) +
         1e-6 * board_share(board, used);
}

}  // namespace dse
