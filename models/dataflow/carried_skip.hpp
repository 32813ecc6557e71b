#pragma once

#include "models/dataflow/stage.hpp"

namespace dse::dataflow {

// A residual block's skip, taken out of its first convolution's windows: dse_skip_carrier.

/// Where a window has the input pixel that lies at its first result, along one axis.
constexpr int own_cell(const AxisScan& axis) {
  return axis.window.pad_before / axis.window.dilation;
}

/// The steps in which a stage reads one fold of its input's channels.
inline int steps_for_channels(const Scan& scan) {
  return scan.rows.folds() * scan.columns.folds() * scan.planes;
}

/// The skip leaves in the blocks of pixels that the stage's results have, and with the channels
/// that its steps read. `window_cycles` is the latency from a step to its windows.
Stream carried_skip(const Design& design, const Stage& stage, int window_cycles);

}  // namespace dse::dataflow
