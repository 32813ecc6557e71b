#include "models/network/network.hpp"

#include <fmt/format.h>

#include <array>

namespace dse {

std::int64_t Network::macs(int layer) const {
  return layers[layer].multiplies() ? layers[layer].shape.size() * window_size(layer) : 0;
}

std::vector<int> Network::consumers(int layer) const {
  std::vector<int> found;
  for (int later = layer + 1; later < size(); ++later) {
    for (const int input : layers[later].inputs) {
      if (input == layer) found.push_back(later);
    }
  }
  return found;
}

std::string_view to_string(LayerKind kind) {
  constexpr std::array names{"input", "conv",       "dense",     "maxpool", "avgpool",
                             "add",   "activation", "rearrange", "softmax", "argmax"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string to_string(const Shape& shape) {
  return fmt::format("{}x{}x{}", shape.height, shape.width, shape.channels);
}

}  // namespace dse
