#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/quest.hpp"
#include "dse/architectures/dataflow/search/subgraph.hpp"

namespace dse::dataflow {

/// Lower bounds on how partial designs can be completed within a quest's budget.
class Outlook {
 public:
  Outlook(const Subgraph& graph, const Quest& quest);

  /// Of the objective alone.
  const Valuation& plain() const { return views_.front().valuation; }
  /// With the quest's own prices.
  const Valuation& priced() const { return views_.back().valuation; }
  std::int64_t valuations() const { return std::ssize(views_); }

  /// For a partial design that has come to `state`. It stops at the first bound of `enough` or
  /// more.
  double least_ending(double value, const Resources& used, int state, double enough) const {
    double least = 0;
    for (auto view = views_.rbegin(); view != views_.rend() && least < enough; ++view)
      least = std::max(least, value + weighted_sum(view->prices, used) +
                                  view->valuation.rest[state] - view->refund);
    return least;
  }

 private:
  struct View {
    ResourceWeights prices;
    Valuation valuation;
    double refund = 0;  ///< the price of the whole budget
  };

  std::vector<View> views_;
};

}  // namespace dse::dataflow
