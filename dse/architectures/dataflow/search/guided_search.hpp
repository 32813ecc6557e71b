#pragma once

#include "dse/architectures/dataflow/search/findings.hpp"
#include "dse/architectures/dataflow/search/floors.hpp"
#include "dse/architectures/designer.hpp"

namespace dse::dataflow {

/// False if the relaxation proves that no design fits.
bool may_fit(const LayerMoves& moves, const SpaceFloors& floors);

/// Searches a space that is too large for one trellis. For each aim, it goes up through the
/// intervals at which the relaxation promises a gain, and builds a trellis of only the options that
/// the relaxation points to. The relaxation also gives the proofs.
Findings search_guided(const LayerMoves& moves, const SpaceFloors& floors,
                       const ReportFraction& report);

/// The design that overruns the board least, by a heuristic.
Find guided_nearest_miss(const LayerMoves& moves, const SpaceFloors& floors);

}  // namespace dse::dataflow
