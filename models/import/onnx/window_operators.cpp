// Convolutions and pools.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/import/builder/filters.hpp"
#include "models/import/onnx/operators.hpp"
#include "models/import/onnx/window_geometry.hpp"
#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

/// A window's layer before its kind and weights are filled in, with what Lowering needs to add it.
struct Placed {
  Layer layer;
  View input;
  Dimensions dimensions;
  Picks order;
  bool is_turned = false;  ///< our rows are the file's columns
};

/// If the image is stored transposed, the window is transposed instead, so no value moves.
Placed place(const Node& node, Lowering& lowering, Image image, const Window& window,
             const Shape& out) {
  const Shape in = image.shape();
  Placed placed{.layer = {.original_name = node.source().name, .shape = out, .window = window},
                .dimensions = image.dimensions_for(out)};
  checked_count(placed.dimensions, max_tensor_values);

  const Picks upright = image.cells_for(in, false);
  const bool is_upright = lowering.holds(image.view, in, upright);
  placed.is_turned =
      !is_upright && !lowering.input_is_open() &&
      lowering.holds(image.view, {in.width, in.height, in.channels}, image.cells_for(in, true));
  placed.order = image.order_for(out, placed.is_turned);
  placed.input = std::move(image.view);
  if (placed.is_turned) {
    placed.layer.shape = {out.width, out.height, out.channels};
    placed.layer.window = {window.columns, window.rows};
  } else if (!is_upright) {
    placed.input = lowering.arranged(std::move(placed.input), in, upright);
  }
  return placed;
}

Shape output_shape(const Image& image, const Window& window, int channels) {
  const Shape in = image.shape();
  return {window.rows.output_size(in.height), window.columns.output_size(in.width), channels};
}

[[noreturn]] void refuse_weights(const Node& node) {
  throw InputError(
      fmt::format("weights of shape {} in {} group(s) do not suit an input of shape {}",
                  dse::describe(node.dimensions(1)), node.integer("group", 1),
                  dse::describe(node.dimensions(0))));
}

/// Returns the count of groups, after checking that it divides the channels and the filters.
int read_groups(const Node& node, const Image& image) {
  const Constant& weights = node.constant(1);
  const std::int64_t groups = node.integer("group", 1);
  if (weights.rank() != image.view.rank() || weights.values.empty() || groups < 1 ||
      image.shape().channels % groups != 0 || weights.dimensions[0] % groups != 0) {
    refuse_weights(node);
  }
  return static_cast<int>(groups);
}

/// `weights` has the axes filter, channel, then those of the kernel.
Dimensions read_kernel(const Node& node, const Constant& weights) {
  const Dimensions kernel(weights.dimensions.begin() + 2, weights.dimensions.end());
  if (node.integers("kernel_shape", kernel) != kernel) {
    throw InputError(
        fmt::format("kernel_shape differs from the weights' {}", dse::describe(kernel)));
  }
  return kernel;
}

View add_convolution(const Node& node, Lowering& lowering, Placed placed,
                     const Operation& operation, int groups, const Constant& weights) {
  Layer& layer = placed.layer;
  const int filters = layer.shape.channels;
  layer.operation = operation;
  layer.groups = groups;
  layer.bias = node.has_input(2) ? node.constant(2).values : std::vector<double>(filters);
  if (std::ssize(layer.bias) != filters) {
    throw InputError(fmt::format("has {} biases for {} filters", layer.bias.size(), filters));
  }
  Dimensions stored = weights.dimensions;
  if (stored.size() == 3) stored.insert(stored.begin() + 2, 1);
  const Picks axes = placed.is_turned ? Picks{0, 3, 2, 1} : Picks{0, 2, 3, 1};
  layer.weights = weights.is_uniform() ? weights.values
                                       : picked(weights.values, transposed_picks(stored, axes));
  check_parameters(layer);
  set_weight_steps(layer, weights.values, weights.steps, weights.type.bits);
  return lowering.add_convolution(std::move(layer), std::move(placed.input),
                                  std::move(placed.dimensions), std::move(placed.order));
}

/// ConvTranspose keeps its weights as (channels, filters of a group, kernel...).
Constant filters_first(Constant weights, int groups) {
  Dimensions result = weights.dimensions;
  const std::int64_t channels = result[0] / groups;
  const std::int64_t filters = result[1];
  weights.dimensions = {groups, channels, filters, element_count(std::span(result).subspan(2))};
  weights = transposed(weights, {0, 2, 1, 3});
  result[0] = groups * filters;
  result[1] = channels;
  weights.dimensions = result;
  return weights;
}

View add_pool(const Node& node, Lowering& lowering, Image image, const Window& window,
              const Operation& operation) {
  if (!always_touches(window, image.shape())) {
    throw InputError("a window lies wholly in the padding; pads must be smaller than the kernel");
  }
  const Shape out = output_shape(image, window, image.shape().channels);
  Placed placed = place(node, lowering, std::move(image), window, out);
  placed.layer.operation = operation;
  return lowering.add_pool(std::move(placed.layer), std::move(placed.input),
                           std::move(placed.dimensions), std::move(placed.order));
}

/// Moves the image's border into the window's pads, unless a window would then see only padding.
bool try_take_border(Image& image, Window& window) {
  const Window border = border_of(image);
  Shape inner = image.shape();
  inner.height -= border.rows.pad_before + border.rows.pad_after;
  inner.width -= border.columns.pad_before + border.columns.pad_after;
  if (!always_touches(with_pads_of(window, border), inner)) return false;
  image = without_border(std::move(image), border);
  window = with_pads_of(window, border);
  return true;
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
  if (node.varies(1) || node.varies(2)) {
    throw InputError("its weights must be constants, not depend on the model's input");
  }
  screen_window(node);
}

View import_conv(const Node& node, Lowering& lowering) {
  Image image = read_image(node);
  const int groups = read_groups(node, image);
  std::optional<Constant> reordered;
  if (image.is_channels_last) {
    reordered = transposed(node.constant(1),
                           image.spatial_axes() == 2 ? Picks{0, 3, 1, 2} : Picks{0, 2, 1});
  }
  const Constant& weights = reordered ? *reordered : node.constant(1);
  if (weights.dimensions[1] * groups != image.shape().channels) refuse_weights(node);

  const Window border = border_of(image);
  const Window window =
      with_pads_of(read_sliding(node, image, read_kernel(node, weights)).window, border);
  image = without_border(std::move(image), border);
  const Shape out = output_shape(image, window, static_cast<int>(weights.dimensions[0]));
  return add_convolution(node, lowering, place(node, lowering, std::move(image), window, out),
                         op::Convolution{}, groups, weights);
}

View import_conv_transpose(const Node& node, Lowering& lowering) {
  Image image = read_image(node);
  const int groups = read_groups(node, image);
  if (node.constant(1).dimensions[0] != image.shape().channels) refuse_weights(node);
  const Constant weights = filters_first(node.constant(1), groups);
  auto [window, out] = read_spreading(node, image, read_kernel(node, weights));
  out.channels = static_cast<int>(weights.dimensions[0]);
  return add_convolution(node, lowering, place(node, lowering, std::move(image), window, out),
                         op::TransposedConvolution{}, groups, weights);
}

View import_max_pool(const Node& node, Lowering& lowering) {
  Image image = read_image(node);
  const Sliding sliding = read_sliding(node, image, node.numbers("kernel_shape").integers());
  Window window = with_pads_of(sliding.window, sliding.overhang);
  // A max pool skips its padding, which is the same as a border whose value can never win.
  const GraphNode* const lowest_pad = std::exchange(image.view.padded_with_lowest_by, nullptr);
  if (lowest_pad != nullptr || (lowering.is_never_negative(image.view.layer) &&
                                std::ranges::all_of(image.view.affines, &Affine::keeps_sign))) {
    try_take_border(image, window);
  }
  if (lowest_pad != nullptr && image.view.is_padded()) refuse_lowest_padding(*lowest_pad);
  const std::optional<IntegerType> type = image.view.integer_type;
  View output = add_pool(node, lowering, std::move(image), window, op::MaxPool{});
  output.integer_type = type;
  return output;
}

View import_average_pool(const Node& node, Lowering& lowering) {
  Image image = read_image(node);
  auto [window, overhang] = read_sliding(node, image, node.numbers("kernel_shape").integers());
  // Unlike ONNX's, onnxruntime's own operator counts what `ceil_mode` adds too.
  if (node.source().type == "QLinearAveragePool" && node.integer("count_include_pad", 0) != 0) {
    window = with_pads_of(window, std::exchange(overhang, {}));
  }
  // An average counts all its padding or none. A Pad's zeros always count, an overhang never.
  const bool own_pads_count = node.integer("count_include_pad", 0) != 0 || !is_padded(window);
  const bool all_count = own_pads_count && !is_padded(overhang) && try_take_border(image, window);
  if (!all_count && own_pads_count && is_padded(window)) {
    image.view = lowering.ready_for_padding(std::move(image.view));
    image = with_border(std::move(image), window);
    window = without_pads(window);
  }
  return add_pool(node, lowering, std::move(image), with_pads_of(window, overhang),
                  op::AveragePool{all_count && is_padded(window)});
}

}  // namespace dse::onnx_import
