#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "dse/search/candidate.hpp"

namespace dse {

struct Exploration {
  /// Designs within budget. Among them, for every interval, is the one that takes the least of each
  /// resource, and the best that were found for latency.
  std::vector<Candidate> candidates;
  /// 0 if that is exact. Otherwise the fraction by which a candidate may take more than the least.
  double bound = 0;
  /// If nothing fits: what comes nearest.
  std::optional<Candidate> nearest_miss;
};

/// About 200 MB of trellis.
inline constexpr std::int64_t default_max_arcs = 16'000'000;

/// Called with the fraction done, from any thread.
using ReportFraction = std::function<void(double)>;

/// Past `max_arcs`, each layer keeps only some of its stream shapes.
Exploration explore(const DesignSpace& space, const ReportFraction& report = {},
                    std::int64_t max_arcs = default_max_arcs);

}  // namespace dse
