#pragma once

#include <cstdint>
#include <optional>

#include "dse/architectures/dataflow/space.hpp"
#include "dse/architectures/designer.hpp"
#include "dse/search/candidate.hpp"

namespace dse::dataflow {

struct SearchLimits {
  /// A space whose trellis has more arcs is searched under the guidance of its relaxation.
  std::int64_t arcs = 1'000'000;
  /// For a whole trellis, in Effort's units; a few seconds. A search that needs more is inexact.
  std::int64_t work = 1'500'000'000;
  /// If set, a stage that is slower than this, or that alone overruns the board, is a last resort.
  std::optional<double> least_mhz;
};

SearchResult explore(const DesignSpace& space, const ReportFraction& report = {},
                     const SearchLimits& limits = {});

}  // namespace dse::dataflow
