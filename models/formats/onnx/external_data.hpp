#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace dse::onnx_import {

/// The bytes of a tensor that is kept beside the model, given its `location`, `offset` and
/// `length` entries. Throws InputError, also for a location outside the model's folder.
std::string read_external_data(const std::filesystem::path& model,
                               const std::map<std::string, std::string>& entries,
                               std::int64_t size_bytes);

}  // namespace dse::onnx_import
