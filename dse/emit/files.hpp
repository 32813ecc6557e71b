#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace dse {

/// The contents of a folder, by relative path.
using Files = std::map<std::filesystem::path, std::string>;

/// Writes them aside first, so that a failure leaves the folder as it was. What an earlier call put
/// there and this one does not is removed; other files stay, and are never replaced. Throws
/// InputError.
void write_files(const Files& files, const std::filesystem::path& folder);

}  // namespace dse
