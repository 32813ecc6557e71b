#pragma once

#include <cstdint>

#include "models/network/network.hpp"

namespace dse {

/// What a design puts out where the model ends in a softmax.
enum class SoftmaxMode : std::uint8_t { None, Argmax };

/// Drops a final softmax, leaving the logits. Argmax then adds a layer in its place, or after the
/// last layer if there was none. Throws InputError.
Network with_softmax_mode(Network network, SoftmaxMode mode);

/// Makes `output` the last layer, and drops the layers that it does not depend on.
Network ending_at(Network network, int output);

}  // namespace dse
