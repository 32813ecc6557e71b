#pragma once

#include "dse/architectures/dataflow/search/label_search.hpp"

namespace dse::dataflow {

/// The quest's own, or else a value above that of every design that fits.
double value_to_beat(const Quest& quest);

/// Returns the best design within the quest's budget, if one has a value below `to_beat`. It is
/// exact unless `effort` runs out or search_labels is inexact. The quest's prices are a first
/// guess, such as those of the interval before.
///
/// Prices on the resources (a Lagrangian relaxation) give a lower bound, which rules out nearly all
/// arcs. The rest is split at its coarsest choices and priced again, before search_labels runs.
PathResult cheapest_within(const Subgraph& graph, Quest quest, Effort& effort);

/// The same by a heuristic, which is far quicker and proves nothing. It may try both sides of so
/// many `cuts`, one within the other.
std::optional<Path> good_within(const Subgraph& graph, Quest quest, int cuts);

/// Like cheapest_within, for where no design is expected to beat the quest and its prices are good.
PathResult refute(const Subgraph& graph, Quest quest, Effort& effort);

/// No design within the quest's budget has a lower value than this.
double proven_least(const Quest& quest, const PathResult& result);
bool proves_that_none_fits(const Quest& quest, const PathResult& result);

/// Repeatedly raises the price of the most overrun resource, and keeps the least overrun design.
/// The graph must have a path.
Path nearest_miss(const Subgraph& graph, const Board& board, const Resources& budget);

}  // namespace dse::dataflow
