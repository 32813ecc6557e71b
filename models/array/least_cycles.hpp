#pragma once

#include "models/array/engine.hpp"
#include "models/array/lowering.hpp"

namespace dse::array {

/// No engine with this grid, bus and ports takes fewer cycles for an image, whatever its buffers,
/// banks and tiles: its grid has to make all products, and its ports have to fetch all weights.
Cycles least_cycles(const Engine& engine, const Lowering& lowering);

}  // namespace dse::array
