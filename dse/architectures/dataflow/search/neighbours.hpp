#pragma once

#include <vector>

#include "dse/architectures/dataflow/space.hpp"
#include "dse/search/candidate.hpp"

namespace dse::dataflow {

/// Changes one layer of the fastest candidate at a time, for as long as that shortens its latency.
/// This sees what no relaxation does, such as the stalls of shallow FIFOs, but takes an estimate
/// for every option. So it does nothing unless the study leaves few.
void try_neighbours(const DesignSpace& space, std::vector<Candidate>& candidates);

}  // namespace dse::dataflow
