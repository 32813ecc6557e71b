#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/hardware/design.hpp"

namespace dse {

/// Says so if nothing has checked that the logic meets the design's clock.
std::optional<std::string> clock_warning(const Design& design);

/// What to know before synthesis: an unchecked clock, a design that is too large, or a deadlock.
std::vector<std::string> hardware_warnings(const Design& design);

}  // namespace dse
