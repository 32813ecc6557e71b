#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "models/formats/data_file.hpp"

namespace dse {

/// Reads a table with `features` numbers in each row, and perhaps a label. `label_column` is as in
/// DataSource. Throws InputError.
DataFile read_feature_rows(const std::filesystem::path& path, std::int64_t features,
                           std::int64_t classes, const std::string& label_column);

}  // namespace dse
