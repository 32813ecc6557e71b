#pragma once

#include "models/dataflow/design.hpp"
#include "models/layers/value_range.hpp"

namespace dse::dataflow {

/// Whether every value in a layer's windows is bipolar. Padding would add zeros.
bool reads_bipolar(const Design& design, int layer);

/// How FIFOs and line buffers hold a layer's values. Those on the way to a port hold them plain.
Coding stream_coding(const Design& design, int layer);

/// The bits of a value in those FIFOs.
int stream_bits(const Design& design, int layer);

}  // namespace dse::dataflow
