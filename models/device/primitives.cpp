#include "models/device/primitives.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "models/support/integers.hpp"

namespace dse {
namespace {

constexpr RamAspect uram_aspect{.depth = 4096, .width_bits = 72};

struct Tiling {
  std::int64_t blocks = 0;
  std::int64_t stacked = 1;  ///< address ranges, with a multiplexer after them
};

/// With `lane_bits`, address ranges that do not fill a block's width share blocks, in lanes of that
/// many bits. With 0 they share none.
Tiling tile(const MemoryShape& shape, const RamAspect& aspect, int lane_bits) {
  const std::int64_t stacked = ceil_div(shape.depth, aspect.depth);
  const int copies = aspect.two_read_ports ? 1 : shape.read_ports;
  const std::int64_t run_bits = round_up(
      shape.width_bits, lane_bits > 0 ? std::min(lane_bits, aspect.width_bits) : aspect.width_bits);
  return {copies * ceil_div(stacked * run_bits, aspect.width_bits), stacked};
}

Tiling best_tiling(const Board& board, const MemoryShape& shape) {
  const BlockRam& ram = board.family->block_ram;
  const auto tile_in = [&](const RamAspect& aspect) {
    if (shape.is_read_only) return tile(shape, aspect, ram.read_only_lane_bits);
    return tile(shape, aspect,
                aspect.width_bits >= ram.least_laned_width_bits ? ram.written_lane_bits : 0);
  };
  const auto cost = [&](const RamAspect& aspect) {
    const Tiling tiling = tile_in(aspect);
    return ram.worth_in_multiplexer_inputs * tiling.blocks +
           shape.read_ports * shape.width_bits * (tiling.stacked - 1);
  };
  return tile_in(std::ranges::min(ram.aspects, {}, cost));
}

/// Cuts a memory into pieces of at most `piece_depth` words, and tiles each.
MemoryUse block_use(const Board& board, MemoryShape shape, MemoryKind kind,
                    std::int64_t piece_depth) {
  // Each piece is an instance, and tools unroll no longer loops.
  constexpr std::int64_t most_pieces = 1024;
  const auto whole = [](std::int64_t words) { return std::int64_t{1} << ceil_log2(words); };
  const std::int64_t depth = shape.depth;
  shape.depth = shape.may_split
                    ? std::clamp(piece_depth, whole(ceil_div(depth, most_pieces)), whole(depth))
                    : whole(depth);
  const bool is_uram = kind == MemoryKind::Uram;
  const Tiling tiling = is_uram ? tile(shape, uram_aspect, 0) : best_tiling(board, shape);
  MemoryUse use{.piece_depth = shape.depth,
                .pieces = ceil_div(depth, shape.depth),
                .stacked_in_piece = tiling.stacked};
  use.blocks[is_uram ? Resource::Uram : Resource::Bram] = use.pieces * tiling.blocks;
  use.multiplexer_luts =
      multiplexer_luts(shape.read_ports * shape.width_bits, use.pieces * tiling.stacked);
  return use;
}

/// Prefers pieces that synthesis does not stack, because a register can then follow the blocks.
MemoryUse best_block_use(const Board& board, const MemoryShape& shape) {
  const BlockRam& ram = board.family->block_ram;
  const auto rank = [&](const MemoryUse& use) {
    return std::pair(use.stacked_in_piece, ram.worth_in_multiplexer_inputs * use.blocks.bram +
                                               shape.read_ports * shape.width_bits * use.pieces);
  };
  MemoryUse best = block_use(board, shape, MemoryKind::Bram, ram.aspects.back().depth);
  for (const RamAspect& aspect : ram.aspects | std::views::reverse | std::views::drop(1)) {
    if (best.pieces == 1) break;
    const MemoryUse use = block_use(board, shape, MemoryKind::Bram, aspect.depth);
    if (rank(use) < rank(best)) best = use;
  }
  return best;
}

MemoryUse lutram_use(const Board& board, const MemoryShape& shape) {
  if (shape.is_read_only) {
    const int table_bits_per_lut = board.family->table_bits_per_lut;
    const std::int64_t columns = shape.read_ports * distinct_columns(shape);
    return {.storage_luts = columns * std::max<std::int64_t>(shape.depth, table_bits_per_lut) /
                            table_bits_per_lut};
  }
  // Synthesis takes the first aspect ratio that is deep enough, or else stacks the deepest.
  const LutRam& ram = board.family->lut_ram;
  const RamAspect& aspect =
      *std::find_if(ram.aspects.begin(), ram.aspects.end() - 1,
                    [&](const RamAspect& each) { return each.depth >= shape.depth; });
  const std::int64_t stacked = ceil_div(shape.depth, aspect.depth);
  const std::int64_t groups = stacked * ceil_div(shape.width_bits, aspect.width_bits);
  return {{}, groups * ram.luts, multiplexer_luts(shape.width_bits, stacked), groups * ram.ffs};
}

/// Yosys cuts both operands at the width of the first mode's ports. Each pair of pieces takes the
/// last mode that holds it, or else LUTs if it is too narrow.
std::int64_t unsigned_dsp_sixths(const Family& family, int first_bits, int second_bits) {
  const int port_bits = family.dsp_modes.front().narrow_bits;
  std::int64_t sixths = 0;
  for (int first_left = first_bits; first_left > 0; first_left -= port_bits) {
    for (int second_left = second_bits; second_left > 0; second_left -= port_bits) {
      const int first = std::min(first_left, port_bits);
      const int second = std::min(second_left, port_bits);
      if (!family.fills_dsp(first, second)) continue;
      const auto mode = std::find_if(
          family.dsp_modes.rbegin(), family.dsp_modes.rend(),
          [&](const DspMode& each) { return std::max(first, second) <= each.narrow_bits; });
      sixths += whole_dsp / mode->count;
    }
  }
  return sixths;
}

}  // namespace

MemoryKind choose_memory(const Board& board, const MemoryShape& shape, MemoryKind kind) {
  if (kind != MemoryKind::Auto) return kind;
  if (board.capacity.bram == 0) return MemoryKind::Lutram;
  return board_share(board, memory_cost(board, shape, MemoryKind::Bram)) <
                 board_share(board, memory_cost(board, shape, MemoryKind::Lutram))
             ? MemoryKind::Bram
             : MemoryKind::Lutram;
}

MemoryUse memory_use(const Board& board, const MemoryShape& shape, MemoryKind kind) {
  if (kind == MemoryKind::Lutram) return lutram_use(board, shape);
  return kind == MemoryKind::Uram ? block_use(board, shape, kind, uram_aspect.depth)
                                  : best_block_use(board, shape);
}

std::int64_t distinct_columns(const MemoryShape& shape) {
  if (shape.depth > 16) return shape.width_bits;
  // The expected count of distinct columns among random ones, without all-zeros and all-ones.
  const double functions = std::exp2(shape.depth);
  return std::llround((functions - 2) * (1 - std::pow(1 - 1 / functions, shape.width_bits)));
}

Resources memory_cost(const Board& board, const MemoryShape& shape, MemoryKind kind) {
  const MemoryUse use = memory_use(board, shape, kind);
  return use.blocks +
         Resources{.lut = use.storage_luts + use.multiplexer_luts,
                   .ff = use.storage_ffs + (kind == MemoryKind::Lutram ? shape.width_bits : 0)};
}

std::int64_t dsp_blocks(const Board& board, std::int64_t count, int first_bits, int second_bits) {
  if (board.family->has_unsigned_dsps)
    return ceil_div(count * unsigned_dsp_sixths(*board.family, first_bits, second_bits), whole_dsp);
  std::int64_t fewest = std::numeric_limits<std::int64_t>::max();
  for (const DspMode& mode : board.family->dsp_modes) {
    // Every piece but the top one is unsigned, and as wide as the shift between cascaded blocks.
    const auto pieces = [&](int bits, int port_bits) {
      return 1 + ceil_div(std::max(bits - port_bits, 0), mode.narrow_bits - 1);
    };
    const int each = pieces(std::max(first_bits, second_bits), mode.wide_bits) *
                     pieces(std::min(first_bits, second_bits), mode.narrow_bits);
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

Memories settled(const Board& board, MemoryShape shape, MemoryKind kind, std::int64_t count) {
  shape.depth = std::max<std::int64_t>(shape.depth, 2);
  return {shape, choose_memory(board, shape, kind), count};
}

Memories preferred(const Board& board, const MemoryShape& shape, MemoryKind kind,
                   std::int64_t count) {
  constexpr int least_luts_for_a_block = 32;
  Memories memories = settled(board, shape, kind, count);
  if (kind == MemoryKind::Bram &&
      memory_cost(board, memories.shape, MemoryKind::Lutram).lut <
          least_luts_for_a_block * memory_cost(board, memories.shape, kind).bram)
    memories.kind = MemoryKind::Lutram;
  return memories;
}

Memories table_memories(const Board& board, std::int64_t words, std::int64_t word_bits,
                        MemoryKind kind, std::int64_t count) {
  const MemoryShape shape{.depth = words,
                          .width_bits = std::max<std::int64_t>(word_bits, 1),
                          .is_read_only = true,
                          .may_split = false};
  return preferred(board, shape, kind, count);
}

}  // namespace dse
