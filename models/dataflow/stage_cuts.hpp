#pragma once

#include <array>
#include <bit>

#include "models/device/pipeliner.hpp"

namespace dse {

/// The masks of cuts in a dse_activation_unit.
struct ActivationCuts {
  Cuts input = 0;
  Cuts multiply = 0;
  Cuts sum = 0;
  Cuts cast = 0;
  Cuts table = 0;
};

/// The masks of cuts in a Matrix stage's core.
struct CoreCuts {
  Cuts multiply = 0;
  Cuts round = 0;
  Cuts tree = 0;

  int cycles() const {
    return std::popcount(multiply) + std::popcount(round) + std::popcount(tree);
  }
};

/// Where a stage has registers at its clock. Each mask is the like-named parameter of the stage's
/// unit, which says what its bits mean; a unit has only some of them.
struct StageCuts {
  Cuts input = 0;
  Cuts multiply = 0;
  Cuts round = 0;
  Cuts tree = 0;
  Cuts transform = 0;
  Cuts table = 0;
  Cuts sum = 0;
  Cuts cast = 0;
  Cuts weights = 0;               ///< of its dse_weight_memory, whose pipeline adds no latency
  std::array<CoreCuts, 2> cores;  ///< for each of core_parts
  int core_cycles = 0;            ///< to which each of those is delayed
  ActivationCuts activation;
  TimingPath slowest;
};

}  // namespace dse
