// Operators that only give another view of their input.

#include <fmt/format.h>

#include <algorithm>

#include "models/formats/onnx/data_types.hpp"
#include "models/formats/onnx/operators.hpp"
#include "models/support/error.hpp"

namespace dse::onnx_import {
namespace {

std::vector<int> permutation(const Node& node) {
  const int rank = static_cast<int>(node.dimensions(0).size());
  const std::vector<int> in_order = identity_picks(rank);
  std::vector<int> axes;
  for (const std::int64_t axis : node.integers("perm", {in_order.rbegin(), in_order.rend()})) {
    axes.push_back(checked_axis(axis, rank));
  }
  if (!std::ranges::is_permutation(axes, in_order)) {
    throw InputError(fmt::format("perm must name each of the {} axes once", rank));
  }
  return axes;
}

[[noreturn]] void refuse_integer_cast() {
  throw InputError("a cast of the image's values to integers is not supported");
}

}  // namespace

Dimensions reshape_dimensions(const Node& node) {
  const Dimensions input = node.dimensions(0);
  const Dimensions asked = node.required_integers("shape", 1);
  Dimensions result = asked;
  if (node.integer("allowzero", 0) == 0) {
    for (std::size_t axis = 0; axis < std::min(result.size(), input.size()); ++axis) {
      if (result[axis] == 0) result[axis] = input[axis];
    }
  }
  const auto is_negative = [](std::int64_t length) { return length < 0; };
  const auto inferred = std::ranges::find(result, -1);
  if (inferred != result.end()) *inferred = 1;
  if (std::ranges::none_of(result, is_negative)) {
    if (inferred != result.end() && element_count(result) > 0) {
      *inferred = element_count(input) / element_count(result);
    }
    if (element_count(result) == element_count(input)) return result;
  }
  throw InputError(
      fmt::format("cannot reshape {} to {}", dse::describe(input), dse::describe(asked)));
}

Dimensions flatten_dimensions(const Node& node) {
  const Dimensions input = node.dimensions(0);
  const int rank = static_cast<int>(input.size());
  const std::int64_t given = node.integer("axis", 1);
  const int axis = given == rank ? rank : checked_axis(given, rank);
  return {element_count(std::span(input).first(axis)),
          element_count(std::span(input).subspan(axis))};
}

Dimensions squeeze_dimensions(const Node& node) {
  const Dimensions input = node.dimensions(0);
  const int rank = static_cast<int>(input.size());
  const std::vector<int> axes = node.axes(1, rank);
  // A symbolic batch only stands at 1 here, so it is not among the axes of length 1.
  const BatchAxis batch = node.varies(0) ? node.view(0).batch : BatchAxis{};
  Dimensions result;
  for (int axis = 0; axis < rank; ++axis) {
    const bool dropped = axes.empty()
                             ? input[axis] == 1 && !(batch.is_symbolic && axis == batch.axis)
                             : std::ranges::count(axes, axis) > 0;
    if (!dropped) {
      result.push_back(input[axis]);
    } else if (input[axis] != 1) {
      throw InputError(fmt::format("cannot squeeze axis {} of {}", axis, dse::describe(input)));
    }
  }
  return result;
}

Dimensions unsqueeze_dimensions(const Node& node) {
  Dimensions result = node.dimensions(0);
  const std::size_t rank = result.size() + node.required_integers("axes", 1).size();
  checked_count(Dimensions(rank, 1), 1);
  std::vector<int> axes = node.axes(1, static_cast<int>(rank));
  std::ranges::sort(axes);
  for (const int axis : axes) result.insert(result.begin() + axis, 1);
  return result;
}

Constant fold_transpose(const Node& node) {
  return transposed(node.constant(0), permutation(node));
}

View import_transpose(const Node& node, Builder& /*builder*/) {
  View view = transposed(node.view(0), permutation(node));
  view.moved_by = &node.source();
  return view;
}

Constant fold_identity(const Node& node) { return node.constant(0); }

View import_identity(const Node& node, Builder& /*builder*/) { return node.view(0); }

void screen_cast(const Node& node) {
  if (is_integer(element_type(node.integer("to", 0)))) refuse_integer_cast();
}

void screen_cast_like(const Node& node) {
  if (!node.varies(1) && node.is_known(1) && node.constant(1).is_integer) refuse_integer_cast();
}

Constant fold_dropout(const Node& node) {
  screen_dropout(node);
  return node.constant(0);
}

void screen_dropout(const Node& node) {
  if (node.has_input(2) && node.is_known(2) && node.constant(2).scalar() != 0) {
    throw InputError("training_mode is not supported; export the model for inference");
  }
}

void screen_pad(const Node& node) {
  if (!node.is_known(1)) return;
  const Dimensions pads = node.required_integers("pads", 1);
  if (std::ranges::any_of(pads, [](std::int64_t pad) { return pad < 0; })) {
    throw InputError("negative pads are not supported");
  }
  const std::string mode = node.text("mode", "constant");
  if (mode != "constant" && std::ranges::count(pads, 0) != std::ssize(pads)) {
    throw InputError(fmt::format("mode {:?} is not supported; pad with zeros", mode));
  }
}

View import_pad(const Node& node, Builder& /*builder*/) {
  View view = node.view(0);
  const Dimensions pads = node.required_integers("pads", 1);
  const std::vector<int> axes =
      node.has_input(3) ? node.axes(3, view.rank()) : identity_picks(view.rank());
  if (pads.size() != 2 * axes.size()) {
    throw InputError(fmt::format("has {} pads for {} axes", pads.size(), axes.size()));
  }
  Dimensions padded = view.dimensions;
  for (std::size_t index = 0; index < pads.size(); ++index) {
    if (pads[index] == 0) continue;
    const int axis = axes[index % axes.size()];
    require_within_image(view, axis);
    padded[axis] += checked_count({pads[index]}, max_tensor_values);
  }
  if (padded == view.dimensions) return view;

  const std::optional<Constant> value = node.setting("value", 2);
  const double fill = value && !value->values.empty() ? value->scalar() : 0;
  std::vector<Cell> cells(checked_count(padded, max_tensor_values), {.affine = {0, fill}});
  const Dimensions strides = strides_of(padded);
  std::int64_t first = 0;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    first += pads[index] * strides[axes[index]];
  }
  const Picks inside = strided_picks(view.dimensions, strides, first);
  for (std::size_t index = 0; index < inside.size(); ++index) {
    cells[inside[index]] = view.cells[index];
  }
  view.dimensions = padded;
  view.cells = std::move(cells);
  view.padded_by = &node.source();
  return view;
}

}  // namespace dse::onnx_import
