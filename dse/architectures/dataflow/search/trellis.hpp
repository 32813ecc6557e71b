#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dse/architectures/dataflow/space.hpp"
#include "models/dataflow/design.hpp"
#include "models/dataflow/stream.hpp"

namespace dse::dataflow {

/// What one decision adds to a design.
struct Move {
  Cycles interval = 0;
  Resources cost;
  Cycles fill_cycles = 0;  ///< roughly what it adds to the latency
  int option = -1;         ///< the layer's option, if this move settles it
  int ram_code = 0;
};

struct Arc {
  int from = 0;
  int to = 0;
  int move = 0;
};

struct Step {
  int layer = 0;
  int states = 1;  ///< the count of states after the step
  std::vector<Move> moves;
  std::vector<Arc> arcs;  ///< by ascending interval
};

/// A design space as a layered graph: each path from the first step to the last is one design. Its
/// resources are the sum over its moves, and its interval the maximum, exactly as estimated.
///
/// A state is all that later layers need to know of earlier ones: the shapes of the streams that
/// are still to be read. A layer with weights takes two steps, first how it reads its input and
/// then the rest, which avoids an arc for every pair of stream and option.
struct Trellis {
  std::vector<Step> steps;
};

/// Nothing if it would have more than `max_arcs`.
std::optional<Trellis> build_trellis(const DesignSpace& space, std::int64_t max_arcs);

}  // namespace dse::dataflow
