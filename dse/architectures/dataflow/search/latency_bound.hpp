#pragma once

#include <functional>
#include <vector>

#include "dse/architectures/dataflow/search/floors.hpp"

namespace dse::dataflow {

/// A design of the relaxation, by segment.
struct Sketch {
  std::vector<double> frame_cycles;
  std::vector<int> options;  ///< none if the cycles are a mean over several designs
};

/// Looks for a real design that is like a sketch, and returns the least latency of any so far.
using TrySketch = std::function<Cycles(const Sketch&)>;

/// Proves a bound on the estimated latency of any design that fits, from port to port. `known` is
/// that of one design.
///
/// The longest PixelPaths of the designs so far are blended, resources get prices, and the shortest
/// design under both gives a bound and the next path. Where the designs keep swinging between two
/// choices, the search branches.
Cycles bound_latency(const Design& design, const SpaceFloors& floors, Cycles known,
                     const TrySketch& try_sketch);

}  // namespace dse::dataflow
