#include "models/dataflow/coding.hpp"

#include <algorithm>

namespace dse::dataflow {

bool reads_bipolar(const Design& design, int layer) {
  const Layer& reader = design.network().layers[layer];
  return is<op::Convolution, op::Dense, op::MaxPool>(reader) && !is_padded(reader.window) &&
         gives_bipolar(*design.arithmetic, reader.inputs.front());
}

Coding stream_coding(const Design& design, int layer) {
  const Network& network = design.network();
  const Coding coding = tightest_coding(*design.arithmetic, layer);
  const auto takes_signs = [&](int reader) { return reads_bipolar(design, reader); };
  return coding != Coding::Signs || std::ranges::all_of(network.consumers(layer), takes_signs)
             ? coding
             : Coding::Plain;
}

int stream_bits(const Design& design, int layer) {
  return stored_bits(design.arithmetic->output_format(layer).width, stream_coding(design, layer));
}

}  // namespace dse::dataflow
