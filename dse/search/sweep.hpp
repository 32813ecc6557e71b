#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "dse/jobs/jobs.hpp"
#include "dse/search/exploration.hpp"
#include "dse/search/recommendation.hpp"

namespace dse {

struct Sweep {
  std::vector<Point> front;  ///< by latency; they fit and meet the limits
  Highlights highlights;
  std::vector<Point> uniform;       ///< see Space::uniform_designs; at the recommended precision
  std::optional<Point> configured;  ///< the user's own design, whether or not it fits
  std::vector<std::shared_ptr<const Variant>> own_variants;  ///< see rescore_front
  double space_size = 0;                                     ///< the designs that the study allows
  std::map<const Architecture*, Bounds> bounds;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;  ///< for the report to show
  std::string failure;                ///< why the front is empty, or has nothing to recommend
  bool nothing_fits = false;

  bool has_confirmations() const {
    return std::ranges::any_of(front,
                               [](const Point& point) { return point.confirmation.has_value(); });
  }
};

/// How many points to simulate unless the user says: 48, or fewer where each takes long.
int usual_simulations(const Plan& plan);

/// Searches every variant of `plan`, which must outlive the result. It simulates about
/// `simulations` points of the front, and always the recommended one. Without a count it only
/// estimates, and its highlights may deadlock.
Sweep sweep(const Plan& plan, std::optional<int> simulations, const ReportProgress& report,
            Executor executor = Executor::Local);

}  // namespace dse
