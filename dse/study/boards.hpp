#pragma once

#include <filesystem>
#include <string_view>

#include "models/hardware/board.hpp"

namespace dse {

/// A shipped board by its name or its part's, in any letter case. A part may carry package and
/// speed suffixes. Throws InputError.
Board find_board(std::string_view name);

/// A user's own board, from YAML. Throws InputError.
Board read_board(const std::filesystem::path& file);

}  // namespace dse
