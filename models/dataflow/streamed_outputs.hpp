#pragma once

#include "models/dataflow/design.hpp"

namespace dse::dataflow {

// Outputs of unlike sizes are flattened and joined into one vector. That vector is just one output
// after the other, each in the order in which it is computed, so no stage need hold a whole one.

/// Whether the last layer is such a join, and takes its inputs in turn.
bool joins_in_turn(const Design& design);

/// Whether a layer flattens an output for that join. Its stream then keeps the output's shape.
bool is_streamed_output(const Design& design, int layer);

/// The values in a beat of those streams, and of the join's.
int streamed_lanes(const Design& design);

/// The shape of the stream into one port of the join.
const Shape& streamed_shape(const Design& design, int port);

}  // namespace dse::dataflow
