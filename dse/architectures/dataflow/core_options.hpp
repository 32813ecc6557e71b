#pragma once

#include <vector>

#include "dse/architectures/dataflow/options.hpp"

namespace dse::dataflow {

/// The keys that say how a layer's products are built, each the layer's own or the model-wide one.
struct CoreKeys {
  const Choice<CoreKind>& core;
  bool insists_on_core = false;
  std::vector<MultiplierKind> multipliers;
  std::vector<std::int64_t> planes;
  const Choice<std::int64_t>& own_planes;
  const Choice<int>& lut_filters;
};

/// Gives each of a layer's `folded` options its planes, each core that can build it, and its
/// filters in LUTs. Throws InputError.
std::vector<LayerHardware> with_cores(const Design& base, int layer,
                                      const std::vector<LayerHardware>& folded,
                                      const CoreKeys& keys, OptionRules rules, Notes& notes);

}  // namespace dse::dataflow
