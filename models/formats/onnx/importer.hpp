#pragma once

#include <filesystem>

#include "models/network/network.hpp"

namespace dse::onnx_import {

/// Throws InputError, with everything that is not supported in one message.
Network read_network(const std::filesystem::path& path);

}  // namespace dse::onnx_import
