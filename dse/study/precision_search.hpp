#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dse/study/evaluation.hpp"
#include "dse/study/variants.hpp"

namespace dse {

/// Formats that the search chose, with their score.
struct FoundPrecision {
  std::string label;  ///< with the mean widths, as in "mixed w4.85 a6.20"
  std::shared_ptr<const Arithmetic> arithmetic;
  Score score;
};

struct PrecisionSearch {
  std::vector<FoundPrecision> found;  ///< the narrowest first
  bool was_cut_short = false;
};

/// In multiply-accumulates, for narrowing and again for confirming: about 20 s each on two cores.
inline constexpr double precision_work_budget = 1.6e12;

/// Chooses the widths that `request` leaves open, so as to lose at most `allowed_drop` of top-1.
///
/// The sample alone gives a ladder of ever narrower precisions. A rung is confirmed if the whole
/// 95% interval of its drop on the held-out images is within the limit: the narrowest of several
/// that only just passed would more often than not have been lucky. The result is the narrowest
/// confirmed rung and up to two more accurate ones; if none is confirmed, the widest, unconfirmed.
PrecisionSearch search_precision(const std::shared_ptr<const Network>& network,
                                 const PrecisionRequest& request, Evaluation& evaluation,
                                 double allowed_drop, const ReportProgress& report,
                                 double work_budget = precision_work_budget);

}  // namespace dse
