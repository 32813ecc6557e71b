#pragma once

#include <cstdint>

#include "models/dataflow/design.hpp"
#include "models/layers/value_range.hpp"

namespace dse::dataflow {

/// A layer's weights, numbered in their order of use and partitioned into banks.
struct WeightBanks {
  std::int64_t weights = 0;  ///< with the zeros that fill up partial folds
  int weight_bits = 0;       ///< as they are stored
  Coding coding = Coding::Plain;
  int weights_per_step = 1;
  Partition partition = Partition::Complete;
  MemoryKind memory = MemoryKind::Auto;
  std::int64_t banks = 1;
  int ports = 1;
  /// The most weights that can be read in every cycle. It divides `weights_per_step`, and needs no
  /// more ports than a bank has.
  int weights_per_cycle = 1;

  /// The bits of a step's weights that are the same in every step. Synthesis does not store them.
  std::int64_t constant_bits_per_step = 0;

  std::int64_t steps() const { return weights / weights_per_step; }
  int cycles_per_step() const { return weights_per_step / weights_per_cycle; }
  std::int64_t reads() const { return weights / weights_per_cycle; }
  /// Each multiplier only ever sees one weight.
  bool is_constant() const { return steps() == 1 && cycles_per_step() == 1; }
};

WeightBanks make_weight_banks(std::int64_t steps, int weights_per_step,
                              const LayerHardware& choice);

}  // namespace dse::dataflow
