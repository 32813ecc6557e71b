#include "models/network/passes.hpp"

#include <utility>
#include <vector>

#include "models/network/names.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

void drop_softmax(Network& network) {
  FileLayout output_layout = std::move(network.layers.back().layout);
  const int logits = network.layers.back().inputs.front();
  network = ending_at(std::move(network), logits);
  network.layers.back().layout = std::move(output_layout);
}

void append_argmax(Network& network) {
  const Shape shape = network.layers.back().shape;
  if (shape.channels == 1) {
    throw InputError("argmax needs at least two classes, but the model's output is " +
                     to_string(shape) + "; use `softmax: none`");
  }
  network.layers.push_back({.kind = LayerKind::Argmax,
                            .inputs = {network.size() - 1},
                            .shape = shape,
                            .layout = network.layers.back().layout});
  name_layers(network);
}

}  // namespace

Network with_softmax_mode(Network network, SoftmaxMode mode) {
  if (network.layers.back().kind == LayerKind::Softmax) {
    if (network.layers.back().inputs.front() == 0) {
      throw InputError("the model is only a softmax, so nothing is left to build without it");
    }
    drop_softmax(network);
  }
  if (mode == SoftmaxMode::Argmax && network.layers.back().kind != LayerKind::Argmax) {
    append_argmax(network);
  }
  return network;
}

Network ending_at(Network network, int output) {
  std::vector<bool> needed(output + 1);
  needed[output] = true;
  for (int index = output; index > 0; --index) {
    if (!needed[index]) continue;
    for (const int input : network.layers[index].inputs) needed[input] = true;
  }
  Network kept;
  std::vector<int> new_index(needed.size());
  for (int index = 0; index <= output; ++index) {
    if (!needed[index]) continue;
    new_index[index] = kept.size();
    Layer& layer = kept.layers.emplace_back(std::move(network.layers[index]));
    for (int& input : layer.inputs) input = new_index[input];
  }
  return kept;
}

}  // namespace dse
