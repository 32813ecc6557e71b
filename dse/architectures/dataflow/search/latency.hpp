#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/floors.hpp"
#include "dse/search/candidate.hpp"

namespace dse::dataflow {

/// Adds designs with better latency, which a trellis cannot optimise as it is not a sum over
/// layers. Returns a latency from port to port that no design which fits is below.
Cycles shorten_latencies(const LayerMoves& moves, const SpaceFloors& floors,
                         std::vector<Candidate>& candidates);

}  // namespace dse::dataflow
