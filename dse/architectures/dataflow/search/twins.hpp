#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/layer_moves.hpp"

namespace dse::dataflow {

/// For each layer, the first that has the same moves: the same work, formats and options, between
/// links that are alike. A layer's weights bear on its cost, so one that has them has no twin.
std::vector<int> find_twins(const LayerMoves& moves);

}  // namespace dse::dataflow
