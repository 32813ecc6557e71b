#pragma once

#include <optional>

#include "models/layers/arithmetic.hpp"

namespace dse {

/// The way from a fixed-point layer's exact values to its output; nothing where a ReLU and a cast
/// are enough. The rest of the layer must be settled. Throws InputError for values too wide.
std::optional<Requantiser> plan_requantiser(const Arithmetic& arithmetic, int layer);

}  // namespace dse
