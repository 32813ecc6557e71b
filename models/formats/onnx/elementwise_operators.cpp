// Arithmetic element by element: on constants, with a constant, and the sum of two tensors.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "models/formats/onnx/operators.hpp"
#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

Constant number(double value) { return {.values = {value}}; }

Constant mapped(Constant constant, double (*function)(double)) {
  for (double& value : constant.values) value = function(value);
  return constant;
}

Constant negated(Constant constant) {
  return mapped(std::move(constant), [](double value) { return -value; });
}

/// Appends axes of length 1, so that the constant's first axis meets `axis` of `rank`.
Constant aligned_at(Constant constant, int axis, int rank) {
  if (constant.rank() < rank - axis) constant.dimensions.resize(rank - axis, 1);
  return constant;
}

/// Before opset 7, `axis` says where the second operand lines up with the first.
Constant constant_operand(const Node& node, int port) {
  if (port == 0 || !node.has("axis") || node.integer("broadcast", 0) == 0) {
    return node.constant(port);
  }
  const int rank = static_cast<int>(node.dimensions(0).size());
  return aligned_at(node.constant(port), checked_axis(node.integer("axis", 0), rank), rank);
}

View with_rank(View view, int rank) {
  if (rank <= view.rank()) return view;
  Dimensions dimensions = view.batched_dimensions();
  dimensions.insert(dimensions.begin(), rank - view.rank(), 1);
  return reshaped(std::move(view), dimensions);
}

View add_tensors(const std::string& name, Builder& builder, View first, View second) {
  const int rank = std::max(first.rank(), second.rank());
  first = builder.plain(with_rank(std::move(first), rank));
  second = builder.plain(with_rank(std::move(second), rank));
  if (first.dimensions != second.dimensions ||
      first.batched_dimensions() != second.batched_dimensions()) {
    throw InputError(fmt::format("adds shapes {} and {}; both tensors must have the same shape",
                                 dse::describe(first.batched_dimensions()),
                                 dse::describe(second.batched_dimensions())));
  }
  const Shape shape = builder.layer_of(first).shape;
  const Picks order = first.sources();
  second = builder.arranged(std::move(second), shape, inverse(order));
  return builder.add({.original_name = name, .kind = LayerKind::Add, .shape = shape},
                     {&first, &second}, first.dimensions, order);
}

}  // namespace

Constant fold_unary(const Node& node, double (*function)(double)) {
  return mapped(node.constant(0), function);
}

Constant fold_binary(const Node& node, double (*function)(double, double)) {
  Constant result = node.constant(0);
  for (int port = 1; port < node.input_count(); ++port) {
    const Constant right = constant_operand(node, port);
    const Dimensions dimensions = broadcast(result.dimensions, right.dimensions);
    result = {dimensions, stretched(result, dimensions), result.is_integer};
    std::ranges::transform(result.values, stretched(right, dimensions), result.values.begin(),
                           function);
  }
  return result;
}

Constant fold_div(const Node& node) {
  if (node.constant(0).is_integer) {
    return fold_binary(node, [](double left, double right) { return std::trunc(left / right); });
  }
  return fold_binary(node, [](double left, double right) { return left / right; });
}

Constant fold_mod(const Node& node) {
  if (node.integer("fmod", 0) != 0) {
    return fold_binary(node, [](double left, double right) { return std::fmod(left, right); });
  }
  return fold_binary(
      node, [](double left, double right) { return left - right * std::floor(left / right); });
}

View scaled(const Node& node, Builder& builder, View view, const Constant& scale,
            const Constant& shift) {
  require_finite(scale.values, "factors");
  require_finite(shift.values, "offsets");
  const Dimensions constants = broadcast(scale.dimensions, shift.dimensions);
  view = with_rank(std::move(view), static_cast<int>(constants.size()));
  if (broadcast(view.dimensions, constants) != view.dimensions) {
    throw InputError(fmt::format("a constant of shape {} would enlarge one image's tensor of {}",
                                 dse::describe(constants), dse::describe(view.dimensions)));
  }
  const Picks scale_of = broadcast_picks(scale.dimensions, view.dimensions);
  const Picks shift_of = broadcast_picks(shift.dimensions, view.dimensions);
  for (std::size_t index = 0; index < view.cells.size(); ++index) {
    Affine& affine = view.cells[index].affine;
    const double factor = scale.values[scale_of[index]];
    affine = {affine.scale * factor, affine.shift * factor + shift.values[shift_of[index]]};
  }
  view.scaled_by.push_back(&node.source());
  return builder.folded_if_direct(std::move(view));
}

View import_sum(const Node& node, Builder& builder) {
  std::vector<int> tensors;
  std::vector<int> constants;
  for (int port = 0; port < node.input_count(); ++port) {
    (node.varies(port) ? tensors : constants).push_back(port);
  }
  if (node.has("axis") && node.varies(1) && node.dimensions(0) != node.dimensions(1)) {
    throw InputError("`axis` is supported only where the second input is a constant");
  }
  View sum = node.view(tensors.front());
  for (const int port : constants) {
    sum = scaled(node, builder, std::move(sum), number(1), constant_operand(node, port));
  }
  for (const int port : std::span(tensors).subspan(1)) {
    const std::string name = port == tensors.back() ? node.source().name : "";
    sum = add_tensors(name, builder, std::move(sum), node.view(port));
  }
  return sum;
}

void screen_one_varies(const Node& node) {
  if (node.varies(0) && node.varies(1)) {
    throw InputError("one of its two inputs must be a constant");
  }
  if (node.has("axis") && node.varies(1)) {
    throw InputError("`axis` is supported only where the second input is a constant");
  }
}

View import_sub(const Node& node, Builder& builder) {
  if (node.varies(1)) return scaled(node, builder, node.view(1), number(-1), node.constant(0));
  return scaled(node, builder, node.view(0), number(1), negated(constant_operand(node, 1)));
}

View import_mul(const Node& node, Builder& builder) {
  const int port = node.varies(0) ? 0 : 1;
  return scaled(node, builder, node.view(port), constant_operand(node, 1 - port), number(0));
}

void screen_div(const Node& node) {
  if (node.varies(1)) throw InputError("the divisor must be a constant");
}

View import_div(const Node& node, Builder& builder) {
  const Constant divisor = constant_operand(node, 1);
  if (divisor.is_integer) throw InputError("integer division is not supported");
  require_finite(divisor.values, "divisors");
  if (std::ranges::count(divisor.values, 0.0) > 0) throw InputError("divides by zero");
  return scaled(node, builder, node.view(0),
                mapped(divisor, [](double value) { return 1 / value; }), number(0));
}

View import_neg(const Node& node, Builder& builder) {
  return scaled(node, builder, node.view(0), number(-1), number(0));
}

void screen_batch_norm(const Node& node) {
  if (node.integer("training_mode", 0) != 0) {
    throw InputError("training_mode is not supported; export the model for inference");
  }
}

View import_batch_norm(const Node& node, Builder& builder) {
  View view = node.view(0);
  Constant scale = aligned_at(node.constant(1), 1, view.rank());
  for (int port = 1; port <= 4; ++port) {
    require_finite(node.constant(port).values, "parameters");
    if (node.constant(port).values.size() != scale.values.size()) {
      throw InputError("its scale, bias, mean and variance differ in size");
    }
  }
  Constant shift{scale.dimensions, node.constant(2).values};
  const double epsilon = node.real("epsilon", 1e-5F);
  for (std::size_t index = 0; index < scale.values.size(); ++index) {
    const double variance = node.constant(4).values[index] + epsilon;
    if (!(variance > 0)) throw InputError("a variance is not positive, so the result would be NaN");
    scale.values[index] /= std::sqrt(variance);
    shift.values[index] -= node.constant(3).values[index] * scale.values[index];
  }
  return scaled(node, builder, std::move(view), scale, shift);
}

View import_relu(const Node& node, Builder& builder) {
  return builder.with_relu(node.view(0), node.source());
}

void screen_clip(const Node& node) {
  if (!node.is_known(1) || !node.is_known(2)) return;
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  const double low = node.setting("min", 1).value_or(number(-unbounded)).scalar();
  const double high = node.setting("max", 2).value_or(number(unbounded)).scalar();
  if (low != 0 || !(high >= std::numeric_limits<float>::max())) {
    throw InputError(fmt::format(
        "clips to [{:g}, {:g}]; only [0, inf], which is a ReLU, is supported", low, high));
  }
}

}  // namespace dse::onnx_import
