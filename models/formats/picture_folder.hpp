#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/formats/data_file.hpp"

namespace dse {

/// The PNG and JPEG files under a folder, relative to it. They are in the order of their names,
/// with numbers by value. Hidden files are left out. Throws InputError.
std::vector<std::filesystem::path> find_pictures(const std::filesystem::path& folder);

/// Each picture's class, by the subfolder that it is in; none if there are no class folders.
/// Throws InputError.
std::optional<Labels> classes_by_folder(const std::filesystem::path& folder,
                                        const std::vector<std::filesystem::path>& pictures);

/// The indices, ascending, of up to `count` pictures: the first of each subfolder, then the second
/// of each, and so on, so that a few pictures are not all of one class.
std::vector<int> sample_pictures(const std::vector<std::filesystem::path>& pictures,
                                 std::size_t count);

}  // namespace dse
