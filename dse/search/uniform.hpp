#pragma once

#include <vector>

#include "dse/search/candidate.hpp"

namespace dse {

/// What one would try by hand: the same reuse factor for every layer, for each power of two, with
/// each layer's plainest option of the nearest reuse. They need not fit.
std::vector<Candidate> uniform_reuse_designs(const DesignSpace& space);

}  // namespace dse
