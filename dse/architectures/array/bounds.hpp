#pragma once

#include <vector>

#include "dse/architectures/array/space.hpp"
#include "dse/search/bounds.hpp"
#include "dse/search/point.hpp"

namespace dse::array {

/// Holds the arrays that were `found` against a floor for each grid of the space: the logic that it
/// has with the least of all else, at the speed that it could have with the most.
Bounds bounds_of(const ArraySpace& space, const std::vector<Point>& found);

}  // namespace dse::array
