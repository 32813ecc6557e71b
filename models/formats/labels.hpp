#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/formats/csv.hpp"
#include "models/formats/data_file.hpp"

namespace dse {

/// The classes of the first `wanted` of `images` images, from a vector, a column or one-hot rows.
/// Throws InputError.
std::vector<int> decode_labels(const StoredArray& array, std::int64_t images, std::int64_t wanted,
                               std::int64_t classes);

/// Reads IDX, .npy, or text with a label on each line. Where each line also names one of
/// `pictures`, the labels are put in their order. Throws InputError.
Labels read_labels(const std::filesystem::path& path,
                   const std::vector<std::filesystem::path>& pictures);

/// The labels in a column, which are all numbers or all names. Throws InputError.
Labels read_label_column(const CsvTable& table, std::span<const CsvRow> rows, std::size_t column);

/// Whether it is a word such as "label" or "class". A "y" may be a coordinate, and is none.
bool is_label_heading(std::string_view heading);

bool are_numbers(std::span<const std::string> names);
/// Each name's own number if all `classes` are numbers, or else its place among them once sorted.
Labels class_numbers(std::span<const std::string> names, std::vector<std::string> classes);

}  // namespace dse
