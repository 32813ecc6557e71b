#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/stage_table.hpp"

namespace dse::dataflow {

/// Changes one layer of the fastest candidate at a time, and adds the design that this leads to.
/// That finds what only the estimate knows, such as stalls. `least_latency` is a proven bound.
void try_neighbours(const DesignSpace& space, const StageTables& tables, Cycles least_latency,
                    std::vector<Candidate>& candidates);

}  // namespace dse::dataflow
