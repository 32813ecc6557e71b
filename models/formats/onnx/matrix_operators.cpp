// Operators that work on the vectors along one axis: matrix products and softmax.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "models/formats/onnx/operators.hpp"
#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

/// The same value on a layer whose pixels are the vectors along axes `first` to `last`, with the
/// pixels in any order.
View with_vectors_as_pixels(Builder& builder, View view, int first, int last) {
  if (view.padded_by != nullptr) refuse_padding(*view.padded_by);
  for (int axis = first; axis <= last; ++axis) require_within_image(view, axis);
  const std::span<const std::int64_t> all = view.dimensions;
  const std::int64_t length = element_count(all.subspan(first, last - first + 1));
  const Picks picks = transposed_picks(
      {element_count(all.first(first)), length, element_count(all.subspan(last + 1))}, {0, 2, 1});

  const Picks sources = picked(view.sources(), picks);
  bool in_place = builder.layer_of(view).shape.channels == length;
  for (std::int64_t index = 0; in_place && index < std::ssize(sources); ++index) {
    const std::int64_t channel = index % length;
    in_place = sources[index] == sources[index - channel] / length * length + channel;
  }
  if (in_place) return view;
  Dimensions positions = view.dimensions;
  positions.erase(positions.begin() + first, positions.begin() + last + 1);
  return builder.arranged(std::move(view), image_shape(positions, length), picks);
}

/// Each weight goes to the element that its cell comes from, so no value has to move.
Layer dense_layer(const View& input, const Shape& shape, const Constant& filters) {
  const std::int64_t outputs = filters.dimensions[0];
  Layer layer{.kind = LayerKind::Dense,
              .shape = {.channels = static_cast<int>(outputs)},
              .window = {{shape.height}, {shape.width}},
              .weights = std::vector<double>(outputs * shape.size()),
              .bias = std::vector<double>(outputs)};
  auto weight = filters.values.begin();
  for (std::int64_t output = 0; output < outputs; ++output) {
    for (const Cell& cell : input.cells) {
      layer.bias[output] += *weight * cell.affine.shift;
      if (!cell.is_padding()) {
        layer.weights[output * shape.size() + cell.source] = *weight * cell.affine.scale;
      }
      ++weight;
    }
  }
  return layer;
}

/// Multiplies each vector along the input's last axis by `filters`, which is [output][input].
View multiply(const Node& node, Builder& builder, View input, Constant filters) {
  require_within_image(input, input.rank() - 1);
  const std::int64_t outputs = filters.dimensions[0];
  const std::int64_t length = filters.dimensions[1];
  if (input.dimensions.back() != length || outputs == 0) {
    throw InputError(fmt::format("its weights take {} values to {}, but its input has shape {}",
                                 length, outputs, dse::describe(input.batched_dimensions())));
  }
  require_finite(filters.values, "weights");
  Dimensions dimensions = input.dimensions;
  dimensions.back() = outputs;
  Picks order(checked_count(dimensions, max_tensor_values));

  if (std::ssize(input.cells) == length) {
    Layer layer = dense_layer(input, builder.layer_of(input).shape, filters);
    layer.original_name = node.source().name;
    return builder.add(std::move(layer), {&input}, dimensions, identity_picks(outputs));
  }
  // Several vectors share the weights: that is a 1 x 1 convolution.
  const int last = input.rank() - 1;
  input = with_vectors_as_pixels(builder, std::move(input), last, last);
  for (std::int64_t index = 0; index < std::ssize(order); ++index) {
    const std::int64_t pixel = input.cells[index / outputs * length].source / length;
    order[index] = static_cast<int>(pixel * outputs + index % outputs);
  }
  const Shape shape = builder.layer_of(input).shape;
  return builder.add_convolution({.original_name = node.source().name,
                                  .kind = LayerKind::Convolution,
                                  .shape = {shape.height, shape.width, static_cast<int>(outputs)},
                                  .weights = std::move(filters.values),
                                  .bias = std::vector<double>(outputs)},
                                 std::move(input), dimensions, order);
}

View swap_last_axes(View view) {
  if (view.rank() < 2) return view;
  std::vector<int> axes = identity_picks(view.rank());
  std::swap(axes[view.rank() - 1], axes[view.rank() - 2]);
  return transposed(std::move(view), axes);
}

/// The product of a view and a matrix, in the order of the node's inputs.
View product(const Node& node, Builder& builder, View view, Constant matrix) {
  if (node.varies(0)) return multiply(node, builder, std::move(view), transposed(matrix, {1, 0}));
  return swap_last_axes(
      multiply(node, builder, swap_last_axes(std::move(view)), std::move(matrix)));
}

Constant times(Constant constant, double factor) {
  for (double& value : constant.values) value *= factor;
  return constant;
}

}  // namespace

void screen_product(const Node& node) {
  if (node.varies(0) == node.varies(1) || node.varies(2)) {
    throw InputError("its weights must be constants, not depend on the model's input");
  }
}

View import_gemm(const Node& node, Builder& builder) {
  const int port = node.varies(0) ? 0 : 1;
  View view = node.view(port);
  Constant matrix = times(node.constant(1 - port), node.real("alpha", 1));
  // Before opset 7, exporters counted on Gemm to flatten its first input.
  if (node.opset() < 7 && port == 0 && view.rank() > 2) {
    const Dimensions batched = view.batched_dimensions();
    view = reshaped(std::move(view), {batched[0], element_count(batched) / batched[0]});
  }
  if (view.rank() != 2 || matrix.rank() != 2) {
    throw InputError(fmt::format("needs two matrices, but has shapes {} and {}",
                                 dse::describe(node.dimensions(0)),
                                 dse::describe(node.dimensions(1))));
  }
  const auto is_transposed = [&](int operand) {
    return node.integer(operand == 0 ? "transA" : "transB", 0) != 0;
  };
  if (is_transposed(port)) view = swap_last_axes(std::move(view));
  if (is_transposed(1 - port)) matrix = transposed(matrix, {1, 0});
  view = product(node, builder, std::move(view), std::move(matrix));
  if (!node.has_input(2)) return view;
  return scaled(node, builder, std::move(view), {.values = {1}},
                times(node.constant(2), node.real("beta", 1)));
}

View import_matmul(const Node& node, Builder& builder) {
  const int port = node.varies(0) ? 0 : 1;
  View view = node.view(port);
  Constant matrix = node.constant(1 - port);
  Dimensions& shape = matrix.dimensions;
  const bool is_vector = matrix.rank() == 1;
  if (is_vector) shape.insert(port == 0 ? shape.end() : shape.begin(), 1);
  while (matrix.rank() > 2 && matrix.rank() <= view.rank() && shape.front() == 1) {
    shape.erase(shape.begin());
  }
  if (matrix.rank() != 2 || view.rank() == 0) {
    throw InputError(fmt::format("multiplies shapes {} and {}; the weights must be one matrix",
                                 dse::describe(node.dimensions(0)),
                                 dse::describe(node.dimensions(1))));
  }
  view = product(node, builder, std::move(view), std::move(matrix));
  if (!is_vector) return view;
  Dimensions batched = view.batched_dimensions();
  batched.erase(batched.end() - (port == 0 || view.rank() == 1 ? 1 : 2));
  return reshaped(std::move(view), batched);
}

Constant fold_matmul(const Node& node) {
  const Constant& left = node.constant(0);
  const Constant& right = node.constant(1);
  if (left.rank() != 2 || right.rank() != 2 || left.dimensions[1] != right.dimensions[0]) {
    throw InputError("a product of constants must be one of two matching matrices");
  }
  const std::int64_t length = left.dimensions[1];
  const std::int64_t columns = right.dimensions[1];
  checked_count({left.dimensions[0], length, columns}, max_constant_values);
  Constant result{.dimensions = {left.dimensions[0], columns}, .is_integer = left.is_integer};
  result.values.resize(element_count(result.dimensions));
  for (std::int64_t index = 0; index < std::ssize(result.values); ++index) {
    for (std::int64_t term = 0; term < length; ++term) {
      result.values[index] += left.values[index / columns * length + term] *
                              right.values[term * columns + index % columns];
    }
  }
  return result;
}

View import_softmax(const Node& node, Builder& builder) {
  View view = builder.plain(node.view(0));
  // Before opset 13 it spans every axis from `axis` on, and that is 1 by default.
  const bool spans_rest = node.opset() < 13;
  const int axis =
      checked_axis(node.integer("axis", spans_rest && view.rank() > 1 ? 1 : -1), view.rank());
  const int last = spans_rest ? view.rank() - 1 : axis;
  view = with_vectors_as_pixels(builder, std::move(view), axis, last);
  return builder.add({.original_name = node.source().name,
                      .kind = LayerKind::Softmax,
                      .shape = builder.layer_of(view).shape},
                     {&view}, view.dimensions, view.sources());
}

}  // namespace dse::onnx_import
