#pragma once

#include <cstdint>
#include <vector>

#include "models/formats/stored_array.hpp"

namespace dse {

/// The classes of the first `wanted` of `images` images, from a vector, a column or one-hot rows.
/// Throws InputError.
std::vector<int> decode_labels(const StoredArray& array, std::int64_t images, std::int64_t wanted,
                               std::int64_t classes);

}  // namespace dse
