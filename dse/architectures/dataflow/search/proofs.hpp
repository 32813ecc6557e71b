#pragma once

#include "dse/architectures/dataflow/search/findings.hpp"
#include "dse/architectures/dataflow/search/floors.hpp"

namespace dse::dataflow {

/// A guided search aims to be within this share of the board, a little inside close_board_share.
inline constexpr double widest_gap = 0.019;

/// Prices act as if a layer could take half of one option and half of another. Where several
/// resources run short at once, that leaves a wide gap. This closes each such gap by an exact
/// search of the real designs that could lie within it, which either finds a better one or proves
/// that there is none.
void close_gaps(const LayerMoves& moves, const SpaceFloors& floors, Findings& findings);

}  // namespace dse::dataflow
