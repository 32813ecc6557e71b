#pragma once

#include <string>

#include "dse/synth/yosys.hpp"

namespace dse {

/// Reads the output of Yosys's `stat`, of `dump` on dse_top's instances, and of `sta` if it is
/// there.
Synthesis read_yosys_report(const std::string& report);

}  // namespace dse
