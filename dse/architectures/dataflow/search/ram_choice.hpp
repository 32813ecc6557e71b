#pragma once

#include <vector>

#include "dse/architectures/dataflow/space.hpp"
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

/// Something that was built in one kind of RAM.
template <typename Built>
struct InRam : RamTrial {
  Built built;
  bool is_in_blocks = false;  ///< by the search's choice
};

/// Builds something in the `given` kind, or in each worthwhile one if that is open. `build` takes a
/// kind, and returns an InRam.
auto in_each_ram(const DesignSpace& space, MemoryKind given, const auto& build) {
  if (given != MemoryKind::Auto || !space.chooses_rams) return std::vector{build(given)};
  auto in_luts = build(MemoryKind::Lutram);
  auto in_blocks = build(MemoryKind::Bram);
  in_blocks.is_in_blocks = true;
  std::vector<decltype(in_luts)> found;
  for (const MemoryKind kind : worthwhile_kinds(space.base, in_luts, in_blocks))
    found.push_back(kind == MemoryKind::Bram ? in_blocks : in_luts);
  return found;
}

}  // namespace dse::dataflow
