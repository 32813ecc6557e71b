#pragma once

#include <cstdint>

#include "dse/architectures/dataflow/search/findings.hpp"
#include "dse/architectures/designer.hpp"

namespace dse::dataflow {

/// Searches a trellis of all designs at each of its intervals. It is exact unless it needs more
/// than `work`, in Effort's units, and stops once that is spent.
Findings search_whole(const Trellis& trellis, const Platform& platform, std::int64_t work,
                      const ReportFraction& report);

}  // namespace dse::dataflow
