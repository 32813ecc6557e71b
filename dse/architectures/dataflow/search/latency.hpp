#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/option_costs.hpp"
#include "dse/architectures/dataflow/space.hpp"
#include "dse/search/candidate.hpp"

namespace dse::dataflow {

/// Adds designs with better latency, which the trellis cannot optimise as it is not a sum over
/// layers. A local search changes one layer at a time in the designs on the latency fronts, the
/// fastest first, until nothing improves or a fixed amount of work is done.
void shorten_latencies(const DesignSpace& space, const OptionCosts& costs,
                       std::vector<Candidate>& candidates);

}  // namespace dse::dataflow
