#pragma once

#include <functional>
#include <vector>

#include "dse/search/candidate.hpp"
#include "dse/search/point.hpp"

namespace dse {

/// Designs kept for their latency alone are at least this far apart in a resource.
inline constexpr double latency_front_spacing = 0.05;

/// What the search of one Space gives a sweep.
struct Exploration {
  std::vector<Point> front;   ///< they fit, and meet the limits
  std::vector<Point> missed;  ///< too large, or short of a limit
  Bounds bounds;
};

/// Whether a point is too large for the board, or misses a limit.
bool misses(const Point& point, const Limits& limits);

/// For designs whose layers work concurrently: keeps the fronts of interval and of latency.
Exploration pipeline_fronts(const Variant& variant, SearchResult found, const Limits& limits,
                            const std::function<Point(const Candidate&)>& point_for);

/// For designs that run one layer after another. Those that lack Verilog have a front of their own.
Exploration engine_fronts(std::vector<Point> engines, const Limits& limits);

/// How far above the least of each resource a front is for having lost a point.
Bounds loss_without(const Point& lost, const std::vector<Point>& front);

}  // namespace dse
