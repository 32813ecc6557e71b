#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/network/network.hpp"

namespace dse {

/// How a convolution is computed. Pointwise is im2col with nothing to gather.
enum class Datapath : std::uint8_t { Im2col, Winograd };

/// Why Winograd cannot compute a layer; nothing if it can. It takes 3x3 kernels as F(2x2,3x3), and
/// 1x3 and 3x1 kernels as F(2,3), without stride or dilation.
std::optional<std::string> winograd_obstacle(const Layer& layer);

/// The outputs of one Winograd tile along an axis: 2 where the kernel is 3, and 1 where it is 1.
constexpr int tile_outputs(const Axis& axis) { return axis.kernel == 3 ? 2 : 1; }

/// The inputs of one Winograd tile along an axis: 4 or 1.
constexpr int tile_inputs(const Axis& axis) { return axis.kernel + tile_outputs(axis) - 1; }

}  // namespace dse
