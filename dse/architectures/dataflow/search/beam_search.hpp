#pragma once

#include <optional>

#include "dse/architectures/dataflow/search/quest.hpp"
#include "dse/architectures/dataflow/search/subgraph.hpp"

namespace dse::dataflow {

/// Looks for a good design within the budget in one pass, and proves nothing. It keeps at most
/// `beam` partial designs after each step, which suffices where each choice is small beside the
/// budget.
std::optional<Path> search_beam(const Subgraph& graph, const Quest& quest, std::size_t beam);

}  // namespace dse::dataflow
