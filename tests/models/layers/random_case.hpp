#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/layers/precision.hpp"

namespace dse::testing {

/// A small network of any layers, windows, scalings and activations, in fixed point.
struct RandomCase {
  std::shared_ptr<const Network> network;
  std::vector<LayerFormats> formats;
  Batch images;
};

/// With formats of any width and mode.
RandomCase random_case(std::uint64_t seed);

/// As users have them: some layers with quantisers of their own, and the rest with bit counts.
RandomCase random_model(std::uint64_t seed);

/// With the narrow formats and the many channels that the kernels for bytes are made for.
RandomCase random_narrow_model(std::uint64_t seed);

/// Its values and weights are -1 or 1, up to the last layer's results.
RandomCase random_binary_model(std::uint64_t seed);

/// A model without formats.
RandomCase random_float_model(std::uint64_t seed);

/// One response norm or transposed convolution, with one image.
RandomCase random_composite(std::uint64_t seed);

}  // namespace dse::testing
