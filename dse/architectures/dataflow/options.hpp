#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dse/architectures/dataflow/keys.hpp"
#include "dse/study/notes.hpp"

namespace dse::dataflow {

struct OptionRules {
  bool sweep = false;         ///< whether left-out keys take a range, or the smallest hardware
  bool every_split = false;   ///< whether a reuse factor takes each pe and simd, or the widest simd
  bool has_variants = false;  ///< whether the sweep has other precisions or settings too
};

/// Lists the legal hardware for one layer of `base`: at least one option, distinct and sorted. The
/// layer's `own` keys override the model-wide ones in `wide`. Throws InputError.
std::vector<LayerHardware> layer_options(const Design& base, int layer, const FoldingKeys& wide,
                                         const StageKeys& own, OptionRules rules, Notes& notes);

/// Whether the `multiplier` key makes a difference to a layer.
bool takes_multiplier(const Arithmetic& arithmetic, int layer);

}  // namespace dse::dataflow
