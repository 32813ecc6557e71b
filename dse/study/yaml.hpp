#pragma once

#include <filesystem>
#include <string>

#include "dse/study/node.hpp"

namespace dse {

/// Reads a file of one YAML document, refusing duplicate keys. Throws InputError.
Node read_yaml(const std::filesystem::path& file);

/// Applies one "dotted.key=value" from --set. The value `null` removes the key. Throws InputError.
void apply_override(Node& root, const std::string& assignment);

}  // namespace dse
