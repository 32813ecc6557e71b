#pragma once

#include <span>

namespace dse {

/// Parses the command line and runs its command. Returns the exit status; bad flags throw
/// InputError.
int run_command_line(std::span<char*> words);

}  // namespace dse
