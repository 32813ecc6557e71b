#pragma once

#include "dse/architectures/dataflow/search/quest.hpp"
#include "dse/architectures/dataflow/search/subgraph.hpp"

namespace dse::dataflow {

/// Extends partial designs step by step, and keeps the non-dominated ones in each state. It is
/// exact unless the quest has a tolerance, or states collect too many. Then it merges those of
/// nearly equal value and, as `effort` runs low, drops the least promising.
PathResult search_labels(const Subgraph& graph, const Quest& quest, Effort& effort);

}  // namespace dse::dataflow
