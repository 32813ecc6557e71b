#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "models/device/platform.hpp"

namespace dse::dataflow {

inline constexpr Cycles any_interval = std::numeric_limits<Cycles>::max();

/// For each layer, the longest interval that it may have. A link may take the longer of its ends'.
using Paces = std::vector<Cycles>;

/// What one decision adds to a design.
struct Move {
  Cycles interval = 0;
  Resources cost;
  Cycles fill_cycles = 0;  ///< roughly what it adds to the latency
  int layer = 0;
  int option = -1;  ///< the layer's option, if this move settles it
  int ram_code = 0;
};

struct Arc {
  int from = 0;
  int to = 0;
  int move = 0;
};

/// A design space as a layered graph: each path from the first state to the last is one design. Its
/// resources are the sum over its moves, and its interval the maximum.
struct Trellis {
  int layers = 0;
  int states = 1;
  std::vector<Move> moves;
  std::vector<Arc> arcs;       ///< step by step
  std::vector<int> step_ends;  ///< in `arcs`
};

}  // namespace dse::dataflow
