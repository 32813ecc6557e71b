#pragma once

#include <vector>

#include "models/dataflow/design.hpp"
#include "models/device/pipeliner.hpp"

namespace dse::dataflow {

// How a search chooses between block RAM and LUT RAM for the memories of LayerRams.

/// Each kind that a search has made block RAM has a bit. The codes of a layer's moves add up.
enum RamCode : std::uint8_t { BlockBuffers = 1, BlockTables = 2, BlockFifos = 4 };

/// Gives each open kind block RAM if `code` has its bit, and otherwise LUT RAM.
void settle_rams(LayerRams& rams, int code);

/// What some memories, or a part that has them, take in one kind of RAM.
struct RamTrial {
  Resources cost;
  TimingPath slowest;
};

/// Lists the kinds that are worth a search. One is not if it alone misses the clock, or if it takes
/// over four times the other's share of the board.
std::vector<MemoryKind> worthwhile_kinds(const Platform& platform, const RamTrial& in_luts,
                                         const RamTrial& in_blocks);

}  // namespace dse::dataflow
