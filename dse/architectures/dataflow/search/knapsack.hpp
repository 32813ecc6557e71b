#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/quest.hpp"
#include "dse/architectures/dataflow/search/subgraph.hpp"

namespace dse::dataflow {

/// Lists up to `count` designs that keep to the budget for `resource` and beat the quest, where the
/// other resources have only their prices. The best comes first. Each spends another amount of
/// `resource`, and amounts that differ by a few thousandths of the budget count as one.
///
/// At the right price, many ways to spend a budget look equally good, and only a few of them end
/// just within it. This is the knapsack problem, so it is solved by dynamic programming over the
/// amounts.
std::vector<Path> best_spendings(const Subgraph& graph, const Quest& quest, Resource resource,
                                 std::size_t count);

}  // namespace dse::dataflow
