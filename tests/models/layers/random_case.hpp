#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/layers/precision.hpp"

namespace dse::testing {

/// A small network of any layers and windows, with fixed-point formats of any width and mode.
struct RandomCase {
  std::shared_ptr<const Network> network;
  std::vector<LayerFormats> formats;
  Batch images;
};

RandomCase random_case(std::uint64_t seed);

}  // namespace dse::testing
