#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "models/formats/data_set.hpp"

namespace dse {

/// Grey, grey and alpha, RGB or RGBA, with the channel fastest.
struct Picture {
  Shape shape;
  std::vector<std::uint8_t> values;
};

/// Whether the extension is PNG's or JPEG's, in any letter case.
bool is_picture_file(const std::filesystem::path& path);

/// Of 16 bits the upper 8 are kept. Throws InputError.
Picture read_picture(const std::filesystem::path& path);

/// The picture resized, cropped and put in channel order as `source` says, to end in the shape
/// `wanted`. Throws InputError.
Picture prepared(Picture picture, const DataSource& source, const Shape& wanted);

}  // namespace dse
