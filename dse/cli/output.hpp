#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace dse {

/// Prints on standard output. Throws InputError if that takes no more, as on a full disk.
void print_output(std::string_view text);

/// Prints a command's one object on standard output.
void print_json(const nlohmann::ordered_json& object);

/// Prints each as "note: ..." on standard error.
void print_notes(const std::vector<std::string>& notes);

}  // namespace dse
