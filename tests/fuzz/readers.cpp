// libFuzzer's target. An input's first line names a reader, and the rest is the file for it.
// Any exception but InputError is a finding, and so is a network that contradicts itself.

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

#include "models/formats/data_set.hpp"
#include "models/formats/labels.hpp"
#include "models/formats/model_file.hpp"
#include "models/support/error.hpp"
#include "models/support/process.hpp"

namespace dse {
namespace {
namespace fs = std::filesystem;

bool are_within(const std::vector<int>& indices, std::int64_t size) {
  return std::ranges::all_of(indices, [&](int index) { return index >= 0 && index < size; });
}

void check_layer(const Network& network, int index) {
  const Layer& layer = network.layers[index];
  ensure(!layer.name.empty() && layer.shape.size() > 0, "a layer has no name or no values");
  ensure(are_within(layer.inputs, index) && layer.inputs.empty() == (index == 0), "bad inputs");
  ensure(are_within(layer.layout.order, layer.shape.size()), "a layout leaves its layer");
  ensure(layer.scale.empty() || std::ssize(layer.scale) == layer.shape.channels, "bad scaling");
  if (index == 0) return;
  const Shape& input = network.input_shape(index);
  ensure(std::ssize(layer.weights) == (network.has_weights ? network.weight_count(index) : 0),
         "weights do not fit their layer");
  ensure(std::ranges::all_of(layer.sources,
                             [&](int source) { return source >= -1 && source < input.size(); }),
         "a rearrangement leaves its input");
  if (layer.multiplies() || layer.kind == LayerKind::MaxPool ||
      layer.kind == LayerKind::AveragePool) {
    ensure(layer.shape.height == layer.window.rows.output_size(input.height) &&
               layer.shape.width == layer.window.columns.output_size(input.width),
           "a window does not give its layer's shape");
  }
}

void check(const Network& network) {
  for (int index = 0; index < network.size(); ++index) check_layer(network, index);
}

Network taking(const Shape& shape) {
  return {{{.shape = shape, .layout = {{shape.height, shape.width, shape.channels}}},
           {.kind = LayerKind::Dense, .inputs = {0}, .shape = {1, 1, 10}}}};
}

fs::path write(const std::string& name, std::string_view bytes) {
  static const TemporaryFolder folder;
  std::ofstream(folder.path() / name, std::ios::binary) << bytes;
  return folder.path() / name;
}

void read(const std::string& reader, std::string_view bytes) {
  static const fs::path two_images = write("images.csv", "1,2,3,4\n5,6,7,8");
  const Network small = taking({2, 2, 1});
  if (reader == "onnx" || reader == "prototxt" || reader == "yaml" || reader == "csv") {
    check(load_network(write("model." + reader, bytes)));
  } else if (reader == "caffemodel") {
    check(
        load_network(DSE_SOURCE_DIR "/tests/fuzz/seeds/trained.prototxt", write("weights", bytes)));
  } else if (reader == "binaryproto") {
    load_data({.images = two_images, .mean_image = write("mean.binaryproto", bytes)}, small);
  } else if (reader == "rows") {
    load_data({.images = write("rows.csv", bytes)}, small);
  } else if (reader == "labels") {
    load_data({.images = two_images, .labels = write("labels.txt", bytes)}, small);
  } else if (reader == "names") {
    read_labels(write("names.txt", bytes), {"a.png", "dog/b.png"});
  } else if (reader == "data") {
    const bool is_array = bytes.starts_with("\x93");
    load_data({.images = write("data", bytes), .shorter_side = is_array ? std::optional<int>() : 3},
              small);
  }
}

}  // namespace
}  // namespace dse

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::size_t end = input.find('\n');
  if (end == std::string_view::npos) return -1;
  try {
    dse::read(std::string(input.substr(0, end)), input.substr(end + 1));
  } catch (const dse::InputError&) {
    return 0;
  }
  return 0;
}
