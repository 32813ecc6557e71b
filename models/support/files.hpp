#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace dse {

/// The file's bytes. Throws InputError.
std::string read_file(const std::filesystem::path& path, int max_mebibytes = 2048);

/// Creates missing folders, and replaces the file whole or not at all. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace dse
