#include "models/dataflow/streamed_outputs.hpp"

#include <algorithm>
#include <numeric>

#include "models/support/integers.hpp"

namespace dse::dataflow {

bool joins_in_turn(const Design& design) {
  const Network& network = design.network();
  if (network.outputs.empty() || !design.streams_outputs || design.io != Io::Stream) return false;
  const Arithmetic& arithmetic = *design.arithmetic;
  const std::vector<int>& parts = network.layers.back().inputs;
  const auto changes_values = [&](int part) {
    return network.layers[part].flattens_output &&
           (arithmetic.layers[part].requantiser ||
            arithmetic.output_format(part) != arithmetic.input_format(part));
  };
  const std::optional<Requantiser>& requantiser = arithmetic.layers.back().requantiser;
  return std::ranges::any_of(parts,
                             [&](int part) { return network.layers[part].flattens_output; }) &&
         std::ranges::none_of(parts, changes_values) &&
         (!requantiser || requantiser->lines.size() == 1);
}

bool is_streamed_output(const Design& design, int layer) {
  return design.network().layers[layer].flattens_output && joins_in_turn(design);
}

const Shape& streamed_shape(const Design& design, int port) {
  const Network& network = design.network();
  const int part = network.layers.back().inputs[port];
  return network.layers[part].flattens_output ? network.input_shape(part)
                                              : network.layers[part].shape;
}

int streamed_lanes(const Design& design) {
  const Network& network = design.network();
  int common = 0;
  for (int port = 0; port < std::ssize(network.layers.back().inputs); ++port)
    common = std::gcd(common, streamed_shape(design, port).channels);
  const int value_bits = design.arithmetic->output_format(network.size() - 1).width;
  return largest_divisor(common, std::max(design.dma.bus_bits / value_bits, 1));
}

}  // namespace dse::dataflow
