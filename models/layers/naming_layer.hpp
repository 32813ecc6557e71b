#pragma once

#include "models/network/network.hpp"
#include "models/support/error.hpp"

namespace dse {

/// Runs `action`, and names `layer` in any InputError from it.
template <typename Action>
auto naming_layer(const Layer& layer, Action&& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(error.location(), "layer " + layer.name + ": " + error.message());
  }
}

}  // namespace dse
