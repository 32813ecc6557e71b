#pragma once

#include "models/dataflow/stage.hpp"

namespace dse::dataflow {

// Helpers that the builders of all kinds of stage share.

/// Arranges `parallel` units as a block, filling a row first and then further rows.
Shape unit_block(int parallel, int unit_columns);

/// Builds the scan of `grid` in groups of `block`. A step reads `taps` cells of each window.
Scan make_scan(const Design& design, const Window& window, const Shape& grid, const Shape& block,
               int taps, int channels);

/// Makes a stage take its window in pieces, if that covers the whole input and the sums, of
/// `sum_bits` each, take less memory than two frames.
void take_in_pieces(const Design& design, int sum_bits, Stage& stage);

/// Fills in what follows from a stage's scan and folds. `output` has only its shapes, and the
/// cycles of a step as `beat_cycles`.
Stage finish_stage(const Design& design, Stage stage, Stream output);

}  // namespace dse::dataflow
