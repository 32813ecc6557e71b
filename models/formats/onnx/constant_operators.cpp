// Operators that make and index constants: mostly the arithmetic that exporters do on shapes.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/formats/onnx/data_types.hpp"
#include "models/formats/onnx/operators.hpp"
#include "models/support/error.hpp"
#include "models/support/integers.hpp"

namespace dse::onnx_import {
namespace {

/// Counts a negative position from the end, then clamps it.
std::int64_t clamped(std::int64_t position, std::int64_t length, std::int64_t low,
                     std::int64_t high) {
  return std::min(std::max(position < 0 ? position + length : position, low), high);
}

struct Span {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t step = 1;
};

Span slice_span(std::int64_t start, std::int64_t end, std::int64_t step, std::int64_t length) {
  if (step == 0) throw InputError("has a step of 0");
  step = std::clamp(step, -length - 1, length + 1);
  const std::int64_t first = clamped(start, length, 0, step > 0 ? length : length - 1);
  const std::int64_t distance = step > 0 ? clamped(end, length, 0, length) - first
                                         : first - clamped(end, length, -1, length - 1);
  return {first, ceil_div(std::max<std::int64_t>(distance, 0), std::abs(step)), step};
}

std::int64_t count_after(const Dimensions& dimensions, int axis) {
  return element_count(std::span(dimensions).subspan(axis + 1));
}

double round_to_float(double value, const ElementType& type) {
  if (type.size_bytes == 8 || !std::isfinite(value) || value == 0) return value;
  const bool is_half = type.kind == NumberKind::Float && type.size_bytes == 2;
  const int fraction_bits = type.size_bytes == 4 ? 23 : is_half ? 10 : 7;
  const int max_exponent = is_half ? 15 : 127;
  const int last_place = std::max(std::ilogb(value), 1 - max_exponent) - fraction_bits;
  const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  return std::ilogb(rounded) > max_exponent ? value * std::numeric_limits<double>::infinity()
                                            : rounded;
}

}  // namespace

Constant fold_constant(const Node& node) {
  const auto& attributes = node.source().attributes;
  if (attributes.size() != 1) throw InputError("must have exactly one value");
  return attributes.begin()->second.numbers();
}

Constant fold_constant_of_shape(const Node& node) {
  const Constant fill = node.has("value") ? node.numbers("value") : Constant{.values = {0}};
  const Dimensions dimensions = node.constant(0).integers();
  return {dimensions,
          std::vector<double>(checked_count(dimensions, max_tensor_values), fill.scalar()),
          fill.is_integer};
}

Constant fold_shape(const Node& node) {
  const Dimensions dimensions = node.dimensions(0);
  const std::int64_t rank = std::ssize(dimensions);
  const Span span = slice_span(node.integer("start", 0), node.integer("end", rank), 1, rank);
  const auto first = dimensions.begin() + span.first;
  return integer_list({first, first + span.count});
}

Constant fold_size(const Node& node) {
  return {{}, {static_cast<double>(element_count(node.dimensions(0)))}, true};
}

Constant fold_range(const Node& node) {
  const double start = node.constant(0).scalar();
  const double step = node.constant(2).scalar();
  const double steps = std::ceil((node.constant(1).scalar() - start) / step);
  Constant result{.dimensions = Constant{.values = {std::max(steps, 0.0)}}.integers(),
                  .is_integer = node.constant(0).is_integer};
  const int count = checked_count(result.dimensions, max_tensor_values);
  for (int index = 0; index < count; ++index) result.values.push_back(start + index * step);
  return result;
}

Constant fold_gather(const Node& node) {
  const Constant& data = node.constant(0);
  const Constant& indices = node.constant(1);
  const int axis = checked_axis(node.integer("axis", 0), data.rank());
  const std::int64_t length = data.dimensions[axis];
  const std::int64_t inner = count_after(data.dimensions, axis);

  Constant result{.dimensions = data.dimensions, .is_integer = data.is_integer};
  result.dimensions.insert(result.dimensions.erase(result.dimensions.begin() + axis),
                           indices.dimensions.begin(), indices.dimensions.end());
  const int count = checked_count(result.dimensions, max_constant_values);
  const Dimensions positions = indices.integers();
  for (std::int64_t outer = 0; std::ssize(result.values) < count; ++outer) {
    for (const std::int64_t position : positions) {
      if (position < -length || position >= length) {
        throw InputError(fmt::format("index {} is outside an axis of {}", position, length));
      }
      const auto first =
          data.values.begin() + (outer * length + (position + length) % length) * inner;
      result.values.insert(result.values.end(), first, first + inner);
    }
  }
  return result;
}

Constant fold_concat(const Node& node) {
  const Constant& first = node.constant(0);
  const int axis = checked_axis(node.integer("axis", 1), first.rank());
  Constant result{.dimensions = first.dimensions, .is_integer = first.is_integer};
  for (int port = 1; port < node.input_count(); ++port) {
    Dimensions part = node.constant(port).dimensions;
    if (std::ssize(part) == first.rank()) {
      result.dimensions[axis] += part[axis];
      part[axis] = result.dimensions[axis];
    }
    if (part != result.dimensions) throw InputError("its inputs' shapes do not match");
  }
  const int count = checked_count(result.dimensions, max_constant_values);
  for (std::int64_t outer = 0; std::ssize(result.values) < count; ++outer) {
    for (int port = 0; port < node.input_count(); ++port) {
      const Constant& part = node.constant(port);
      const std::int64_t block = part.dimensions[axis] * count_after(part.dimensions, axis);
      const auto start = part.values.begin() + outer * block;
      result.values.insert(result.values.end(), start, start + block);
    }
  }
  return result;
}

Constant fold_slice(const Node& node) {
  const Constant& data = node.constant(0);
  const Dimensions starts = node.required_integers("starts", 1);
  const Dimensions ends = node.required_integers("ends", 2);
  const Dimensions steps =
      node.has_input(4) ? node.constant(4).integers() : Dimensions(starts.size(), 1);
  std::vector<int> axes = node.axes(3, data.rank());
  if (axes.empty()) axes = identity_picks(std::min<std::int64_t>(std::ssize(starts), data.rank()));
  if (starts.size() != axes.size() || ends.size() != axes.size() || steps.size() != axes.size()) {
    throw InputError("its starts, ends, axes and steps differ in number");
  }
  Dimensions dimensions = data.dimensions;
  Dimensions strides = strides_of(dimensions);
  std::int64_t first = 0;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const int axis = axes[index];
    const Span span = slice_span(starts[index], ends[index], steps[index], dimensions[axis]);
    first += span.first * strides[axis];
    strides[axis] *= span.step;
    dimensions[axis] = span.count;
  }
  return {dimensions, picked(data.values, strided_picks(dimensions, strides, first)),
          data.is_integer};
}

Constant fold_expand(const Node& node) {
  const Constant& data = node.constant(0);
  const Dimensions dimensions = broadcast(data.dimensions, node.constant(1).integers());
  checked_count(dimensions, max_tensor_values);
  return {dimensions, stretched(data, dimensions), data.is_integer};
}

Constant fold_where(const Node& node) {
  const Dimensions dimensions =
      broadcast(node.dimensions(0), broadcast(node.dimensions(1), node.dimensions(2)));
  const std::vector<double> condition = stretched(node.constant(0), dimensions);
  const std::vector<double> chosen = stretched(node.constant(1), dimensions);
  Constant result{dimensions, stretched(node.constant(2), dimensions), node.constant(2).is_integer};
  for (std::size_t index = 0; index < condition.size(); ++index) {
    if (condition[index] != 0) result.values[index] = chosen[index];
  }
  return result;
}

Constant fold_cast(const Node& node) {
  const std::int64_t data_type = node.integer("to", 0);
  const ElementType type = element_type(data_type);
  Constant result = node.constant(0);
  result.is_integer = is_integer(type);
  for (double& value : result.values) {
    if (data_type == bool_data_type) {
      value = value != 0 ? 1 : 0;
    } else if (!result.is_integer) {
      value = round_to_float(value, type);
    } else if (std::abs(value) < 0x1p63) {
      value = decode(static_cast<std::int64_t>(value), type);
    }
  }
  return result;
}

Constant fold_cast_like(const Node& node) {
  Constant result = node.constant(0);
  result.is_integer = !node.varies(1) && node.constant(1).is_integer;
  if (!result.is_integer) return result;
  for (double& value : result.values) value = std::trunc(value);
  return result;
}

}  // namespace dse::onnx_import
