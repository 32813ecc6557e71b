#pragma once

#include <optional>
#include <vector>

#include "dse/architectures/dataflow/search/path.hpp"
#include "dse/search/candidate.hpp"

namespace dse::dataflow {

/// A path that has left its trellis.
struct Find {
  std::vector<int> options;  ///< for DesignSpace::design_of
  Resources cost;
  Cycles fill_cycles = 0;
  Cycles interval = 0;
};

Find find_of(const Path& path, int layers);

/// No design that fits, with an interval below `until`, takes less of a resource than `least`. It
/// is held against the designs that were found for the intervals from `from` on.
struct Proof {
  Resource resource = Resource::Lut;
  Cycles from = 0;
  Cycles until = 0;
  double least = 0;
};

/// What a search over the intervals has found and proved.
struct Findings {
  std::vector<Find> finds;  ///< they fit
  std::vector<Proof> proofs;
  Cycles least_interval = any_interval;  ///< no design that fits has a shorter one

  /// These two are infinite if nothing has been found.
  double best_value(const Objective& objective) const;
  double least_found(Resource resource, Cycles interval) const;
  /// How far `candidates` may be above the least of each resource.
  Bounds bounds_for(const std::vector<Candidate>& candidates, const Platform& platform) const;
};

}  // namespace dse::dataflow
