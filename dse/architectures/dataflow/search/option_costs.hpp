#pragma once

#include <vector>

#include "dse/architectures/dataflow/space.hpp"

namespace dse::dataflow {

/// A multiplying stage without its links.
struct OptionCost {
  Cycles interval = 0;
  Resources resources;  ///< the least of each, over the kinds of RAM that are left open
  double fmax_mhz = 0;
};

using OptionCosts = std::vector<std::vector<OptionCost>>;  ///< by layer and option

/// A layer that does not multiply has none.
OptionCosts option_costs(const DesignSpace& space);

}  // namespace dse::dataflow
