#pragma once

#include <vector>

#include "models/dataflow/design.hpp"

namespace dse::dataflow {

/// How far the other branches into a join can run behind this one, whatever their folding.
struct BranchLag {
  double frames = 0;
  int pipeline_cycles = 0;
};

/// The most that a layer's output can trail its input, in frames.
double layer_lag(const Design& design, int index);

/// Returns a lag for each input of each layer. It is zero except at joins.
std::vector<std::vector<BranchLag>> branch_lags(const Design& design);

}  // namespace dse::dataflow
