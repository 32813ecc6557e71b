#pragma once

#include <filesystem>

#include "models/network/network.hpp"

namespace dse {

/// Imports a model, choosing the reader by the file's extension. Throws InputError.
Network load_network(const std::filesystem::path& path);

/// Whether the extension is that of a model, as opposed to a study.
bool is_model_file(const std::filesystem::path& path);

}  // namespace dse
