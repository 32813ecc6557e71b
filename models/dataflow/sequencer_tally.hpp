#pragma once

#include "models/dataflow/stage.hpp"
#include "models/device/tally_pieces.hpp"

namespace dse::dataflow {

/// Adds a dse_sequencer.
void add_sequencer(Tally& tally, const Stage& stage);

/// Adds the dse_ring of a stage with pieces.
void add_ring(Tally& tally, const Board& board, const Stage& stage, int sum_bits);

}  // namespace dse::dataflow
