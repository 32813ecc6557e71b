// Convolutions and pools.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "models/formats/onnx/operators.hpp"
#include "models/formats/onnx/window_geometry.hpp"
#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

/// A window's layer before its kind and weights are filled in, with what Builder needs to add it.
struct Placed {
  Layer layer;
  View input;
  Dimensions dimensions;
  Picks order;
  bool is_turned = false;  ///< our rows are the file's columns
};

/// If the image lies with its rows and columns swapped, the window turns and no value moves.
Placed place(const Node& node, Builder& builder, Image image, const Window& window, int channels) {
  const Shape in = image.shape;
  const Shape out{window.rows.output_size(in.height), window.columns.output_size(in.width),
                  channels};
  Placed placed{.layer = {.original_name = node.source().name, .shape = out, .window = window},
                .dimensions = {1, channels, out.height, out.width}};
  if (image.view.rank() == 3) placed.dimensions.erase(placed.dimensions.begin() + 2);
  checked_count(placed.dimensions, max_tensor_values);

  const Dimensions planes{in.channels, in.height, in.width};
  const Picks upright = transposed_picks(planes, {1, 2, 0});
  placed.is_turned = !builder.input_is_open() && !builder.holds(image.view, in, upright) &&
                     builder.holds(image.view, {in.width, in.height, in.channels},
                                   transposed_picks(planes, {2, 1, 0}));
  if (placed.is_turned) {
    placed.input = std::move(image.view);
    placed.layer.shape = {out.width, out.height, channels};
    placed.layer.window = {window.columns, window.rows};
    placed.order = transposed_picks({out.width, out.height, channels}, {2, 1, 0});
  } else {
    placed.input = builder.arranged(std::move(image.view), in, upright);
    placed.order = transposed_picks({out.height, out.width, channels}, {2, 0, 1});
  }
  return placed;
}

void check_filters(const Node& node, const Image& image, const Constant& weights) {
  if (weights.rank() != image.view.rank() || weights.dimensions[1] != image.shape.channels ||
      weights.values.empty()) {
    throw InputError(fmt::format("weights of shape {} do not suit an input of shape {}",
                                 dse::describe(weights.dimensions),
                                 dse::describe(node.dimensions(0))));
  }
  const Dimensions kernel(weights.dimensions.begin() + 2, weights.dimensions.end());
  if (node.integers("kernel_shape", kernel) != kernel) {
    throw InputError(
        fmt::format("kernel_shape differs from the weights' {}", dse::describe(kernel)));
  }
  if (node.has_input(2) && std::ssize(node.constant(2).values) != weights.dimensions[0]) {
    throw InputError(fmt::format("has {} biases for {} filters", node.constant(2).values.size(),
                                 weights.dimensions[0]));
  }
}

View add_pool(const Node& node, Builder& builder, Image image, const Window& window, LayerKind kind,
              bool count_padding) {
  if (!always_touches(window, image.shape)) {
    throw InputError("a window lies wholly in the padding; pads must be smaller than the kernel");
  }
  const int channels = image.shape.channels;
  Placed placed = place(node, builder, std::move(image), window, channels);
  placed.layer.kind = kind;
  placed.layer.count_padding = count_padding;
  return builder.add_pool(std::move(placed.layer), std::move(placed.input), placed.dimensions,
                          placed.order);
}

/// A max pool skips its padding. That equals a border of a value that can never win.
bool border_never_wins(const Builder& builder, const Image& image) {
  const auto keeps_sign = [](const Cell& cell) { return cell.affine.keeps_sign(); };
  return image.border_value <= std::numeric_limits<float>::lowest() ||
         (image.border_value <= 0 && builder.is_never_negative(image.view.layer) &&
          std::ranges::all_of(image.view.cells, keeps_sign));
}

}  // namespace

void screen_window(const Node& node) {
  const std::string auto_pad = node.text("auto_pad", "NOTSET");
  if (auto_pad != "NOTSET" && auto_pad != "VALID" && auto_pad != "SAME_UPPER" &&
      auto_pad != "SAME_LOWER") {
    throw InputError(fmt::format("auto_pad {:?} is not supported", auto_pad));
  }
  if (node.integers("kernel_shape", {}).size() > 2) {
    throw InputError("only 1-D and 2-D windows are supported");
  }
}

void screen_conv(const Node& node) {
  if (node.integer("group", 1) != 1) {
    throw InputError("`group` must be 1; grouped and depthwise convolutions are not supported");
  }
  if (node.varies(1) || node.varies(2)) {
    throw InputError("its weights must be constants, not depend on the model's input");
  }
  screen_window(node);
}

View import_conv(const Node& node, Builder& builder) {
  Image image = read_image(node);
  if (image.border_value != 0) refuse_padding(*image.padded_by);
  const Constant& weights = node.constant(1);
  check_filters(node, image, weights);
  const Window window =
      read_sliding(node, image, {weights.dimensions.begin() + 2, weights.dimensions.end()}).window;
  const int filters = static_cast<int>(weights.dimensions[0]);
  const Dimensions stored{filters, image.shape.channels, window.rows.kernel, window.columns.kernel};

  Placed placed = place(node, builder, std::move(image), window, filters);
  const auto axes = placed.is_turned ? std::vector{0, 3, 2, 1} : std::vector{0, 2, 3, 1};
  placed.layer.kind = LayerKind::Convolution;
  placed.layer.weights = picked(weights.values, transposed_picks(stored, axes));
  placed.layer.bias = node.has_input(2) ? node.constant(2).values : std::vector<double>(filters);
  return builder.add_convolution(std::move(placed.layer), std::move(placed.input),
                                 placed.dimensions, placed.order);
}

View import_max_pool(const Node& node, Builder& builder) {
  Image image = read_image(node);
  if (image.padded_by != nullptr && !border_never_wins(builder, image)) {
    refuse_padding(*image.padded_by);
  }
  const Window window = read_sliding(node, image, node.numbers("kernel_shape").integers()).window;
  return add_pool(node, builder, std::move(image), window, LayerKind::MaxPool, false);
}

View import_average_pool(const Node& node, Builder& builder) {
  Image image = read_image(node);
  if (image.border_value != 0) refuse_padding(*image.padded_by);
  const Sliding sliding = read_sliding(node, image, node.numbers("kernel_shape").integers());
  // A layer counts all of its padding or none. A Pad's zeros always count, and an overhang never.
  const bool include_pads = node.integer("count_include_pad", 0) != 0;
  const bool some_counts = image.padded_by != nullptr || (sliding.has_own_pads && include_pads);
  if (some_counts && sliding.overhangs) {
    throw InputError(
        "ceil_mode together with counted padding is not supported; set ceil_mode or "
        "count_include_pad to 0");
  }
  if (some_counts && sliding.has_own_pads && !include_pads) refuse_padding(*image.padded_by);
  return add_pool(node, builder, std::move(image), sliding.window, LayerKind::AveragePool,
                  some_counts);
}

}  // namespace dse::onnx_import
