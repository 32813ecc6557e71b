#pragma once

#include <string>

#include "dse/search/sweep.hpp"

namespace dse {

/// Latency against each resource, as SVG.
std::string pareto_svg(const Plan& plan, const Sweep& sweep);

}  // namespace dse
