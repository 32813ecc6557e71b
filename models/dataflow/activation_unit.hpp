#pragma once

#include "models/dataflow/memories.hpp"
#include "models/dataflow/stage.hpp"
#include "models/device/operators.hpp"

namespace dse::dataflow {

/// The widths of a Requantiser's hardware, which follows its layer's arithmetic unit.
struct ActivationWidths {
  int value_bits = 0;  ///< as two's complement
  /// Whether any line is more than a shift. The widths below describe the lines.
  bool has_lines = false;
  bool bends = false;
  int multiplier_bits = 1;  ///< 1 where every multiplier is 0 or 1; otherwise signed
  int offset_bits = 1;
  int bend_bits = 1;
  int varying_bits = 0;  ///< the bits of a line's constants that differ between channels
  bool uses_dsp = false;

  bool multiplies() const { return multiplier_bits > 1; }
  ProductWidths product() const { return {value_bits, multiplier_bits, uses_dsp}; }
};

/// Returns null if the stage's own cast is all that its layer needs.
const Requantiser* requantiser_of(const Design& design, const Stage& stage);

ActivationWidths activation_widths(const Requantiser& requantiser, MultiplierKind multiplier);

/// The beats after which a stage's channels, and so their constants, repeat.
int table_folds(const Stage& stage, const Requantiser& requantiser);

/// Each memory word holds the lines for the channels of one beat.
Memories line_memory(const Board& board, const Stage& stage, const Requantiser& requantiser,
                     const ActivationWidths& widths);

}  // namespace dse::dataflow
