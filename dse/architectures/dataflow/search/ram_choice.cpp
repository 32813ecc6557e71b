#include "dse/architectures/dataflow/search/ram_choice.hpp"

#include "models/device/primitives.hpp"

namespace dse::dataflow {

void settle_rams(LayerRams& rams, int code) {
  for (const auto& [kind, bit] : {std::pair{&rams.buffers, BlockBuffers},
                                  {&rams.tables, BlockTables},
                                  {&rams.fifos, BlockFifos}}) {
    if (*kind == MemoryKind::Auto)
      *kind = (code & bit) != 0 ? MemoryKind::Bram : MemoryKind::Lutram;
  }
}

std::vector<MemoryKind> worthwhile_kinds(const Platform& platform, const RamTrial& in_luts,
                                         const RamTrial& in_blocks) {
  constexpr double most_ratio = 4;
  const Board& board = *platform.board;
  if (in_blocks.cost.bram == in_luts.cost.bram || board.capacity.bram == 0)
    return {MemoryKind::Lutram};
  const auto is_slow = [&](const RamTrial& trial) {
    return trial.slowest.ns * platform.clock_mhz > 1000;
  };
  if (is_slow(in_luts) != is_slow(in_blocks))
    return {is_slow(in_luts) ? MemoryKind::Bram : MemoryKind::Lutram};

  const double blocks_share = board_share(board, {.bram = in_blocks.cost.bram - in_luts.cost.bram});
  const double logic_share =
      board_share(board, in_luts.cost) - board_share(board, in_blocks.cost) + blocks_share;
  if (blocks_share > most_ratio * logic_share) return {MemoryKind::Lutram};
  if (logic_share > most_ratio * blocks_share) return {MemoryKind::Bram};
  return {MemoryKind::Lutram, MemoryKind::Bram};
}

}  // namespace dse::dataflow
