#pragma once

#include <vector>

#include "models/dataflow/stage.hpp"

namespace dse::dataflow {

/// Returns the bank address of each weight in a Matrix stage's table. The addresses follow the
/// order of use: by output fold, channel fold, kernel row fold and kernel column fold, and within a
/// step by filter, row, column and channel. A stage with pieces has the kernel's folds first.
std::vector<std::int64_t> weight_addresses(const Design& design, const Stage& stage);

/// Counts the bits of a step's weights that are the same in every step.
std::int64_t constant_bits_per_step(const Design& design, const Stage& stage);

}  // namespace dse::dataflow
