#pragma once

#include <string>
#include <string_view>

#include "models/dataflow/cores/core.hpp"

namespace dse::dataflow {

// The cores whose wiring is too irregular for a module with parameters. Each function returns a
// module with the ports of dse_plain_core.

std::string compressor_text(std::string_view module, const Block& block, const CoreCuts& cuts);
std::string digits_text(std::string_view module, const Block& block, const CoreCuts& cuts);
std::string graph_text(std::string_view module, const Block& block, const CoreCuts& cuts);

}  // namespace dse::dataflow
