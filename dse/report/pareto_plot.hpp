#pragma once

#include <string>

#include "dse/search/sweep.hpp"

namespace dse {

/// Latency against each resource, as SVG. With limits.accuracy_drop, also top-1 against weight bits
/// and against the share of the board.
std::string pareto_svg(const Plan& plan, const Sweep& sweep);

}  // namespace dse
