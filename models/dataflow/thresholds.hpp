#pragma once

#include <vector>

#include "models/dataflow/stage.hpp"
#include "models/device/calibration.hpp"
#include "models/device/primitives.hpp"

namespace dse::dataflow {

// A requantiser with few levels as comparisons, in place of a multiplier: dse_threshold_unit.

/// Returns the thresholds that each channel of a stage needs, or 0 if a multiplier takes fewer LUTs
/// or the levels do not follow the values in order.
int threshold_count(const Design& design, const Stage& stage);

/// A threshold may lie one above all values.
inline int threshold_bits(const Requantiser& requantiser) {
  return signed_width(requantiser.input) + 1;
}

struct ChannelThresholds {
  std::vector<Wide> values;  ///< for each level above the lowest
  bool falls = false;        ///< a level is then that of the values below its threshold
};

/// Has an element for each of the requantiser's lines.
std::vector<ChannelThresholds> find_thresholds(const Design& design, const Stage& stage,
                                               const Requantiser& requantiser);

Memories threshold_memory(const Board& board, const Stage& stage, const Requantiser& requantiser);
Tally thresholds_tally(const Board& board, const Stage& stage, const Requantiser& requantiser);

}  // namespace dse::dataflow
