#pragma once

#include <functional>
#include <vector>

#include "dse/architectures/dataflow/search/floors.hpp"

namespace dse::dataflow {

/// Looks for a real design in which each segment takes about these cycles for a frame, and returns
/// the least latency of any so far. If the cycles are a mean over several designs, no design need
/// have just these.
using TryPaces = std::function<Cycles(const std::vector<double>& frame_cycles, bool is_mean)>;

/// Proves a bound on the estimated latency of any design that fits, from port to port. `known` is
/// that of one design.
///
/// The longest PixelPaths of the designs so far are blended, resources get prices, and the shortest
/// design under both gives a bound and the next path. Where the designs keep swinging between two
/// choices, the search branches.
Cycles bound_latency(const Design& design, const SpaceFloors& floors, Cycles known,
                     const TryPaces& try_paces);

}  // namespace dse::dataflow
