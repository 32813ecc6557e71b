#include "models/formats/onnx/graph_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

constexpr int max_colour_channels = 4;

/// The first axis is the batch, unless it is the only one and has a fixed length.
bool has_batch(const Dimensions& declared) { return declared.size() > 1 || declared.front() == 0; }

Dimensions one_image(const GraphInput& input) {
  if (!input.dimensions || input.dimensions->empty()) {
    throw InputError("it has no shape; export the model with a fixed image size");
  }
  const Dimensions& declared = *input.dimensions;
  const Dimensions image(declared.begin() + (has_batch(declared) ? 1 : 0), declared.end());
  if (std::ranges::count(image, 0) > 0) {
    throw InputError(
        "only its first axis, the batch, may be left open; export the model with a fixed image "
        "size");
  }
  checked_count(image, max_tensor_values);
  checked_count({declared.front()}, max_model_values);
  return image;
}

}  // namespace

Layer guess_input_layer(const GraphInput& input) {
  const Dimensions image = one_image(input);
  Layer layer{.original_name = input.name, .layout = {image}};
  const bool is_planar =
      image.size() == 3 && (image[0] <= max_colour_channels || image[2] > max_colour_channels);
  if (image.size() == 3) {
    const std::vector<int> lengths(image.begin(), image.end());
    layer.shape = is_planar ? Shape{lengths[1], lengths[2], lengths[0]}
                            : Shape{lengths[0], lengths[1], lengths[2]};
  } else if (!image.empty()) {
    layer.shape = image_shape({image.begin(), image.end() - 1}, image.back());
  }
  if (is_planar && layer.shape.channels > 1 && layer.shape.pixels() > 1) {
    layer.layout.order = transposed_picks({layer.shape.pixels(), layer.shape.channels}, {1, 0});
  }
  return layer;
}

View input_view(const GraphInput& input, const Layer& layer) {
  const Picks& order = layer.layout.order;
  View view{.dimensions = input.dimensions.value(),
            .cells = plain_cells(order.empty() ? identity_picks(layer.shape.size()) : order)};
  if (has_batch(view.dimensions)) {
    const std::int64_t declared = view.dimensions.front();
    view.batch = {.size = std::max<std::int64_t>(declared, 1), .is_symbolic = declared == 0};
    view.dimensions.front() = 1;
  }
  return view;
}

}  // namespace dse::onnx_import
