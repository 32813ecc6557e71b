#pragma once

#include <span>
#include <vector>

#include "dse/architectures/array/space.hpp"
#include "dse/search/point.hpp"

namespace dse::array {

/// Climbs from arrays of good proportions to their neighbours, for as long as those reach the
/// Pareto front of a quick estimate. Returns the arrays near that front, the fastest first, or else
/// the nearest miss.
std::vector<Picks> promising_arrays(const ArraySpace& space, const ReportFraction& report = {});

/// Some of the results may not fit the board. Throws InputError if an array can hold no tile.
std::vector<Point> compiled_points(const Variant& variant, const ArraySpace& space,
                                   std::span<const Picks> chosen);

/// Compiles an array, and pins its tiles.
Point compiled_point(const Variant& variant, const ArraySpace& space, const Design& design);

}  // namespace dse::array
