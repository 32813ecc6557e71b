#include "models/formats/onnx/constant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/support/error.hpp"

namespace dse::onnx_import {

Dimensions Constant::integers() const {
  Dimensions result;
  for (const double value : values) {
    if (value != std::floor(value)) {
      throw InputError(fmt::format("has {} where a whole number belongs", value));
    }
    result.push_back(static_cast<std::int64_t>(std::clamp(value, -0x1p62, 0x1p62)));
  }
  return result;
}

double Constant::scalar() const {
  if (values.size() != 1) {
    throw InputError(fmt::format("has {} values where one belongs", values.size()));
  }
  return values.front();
}

Constant integer_list(const Dimensions& values) {
  return {{std::ssize(values)}, {values.begin(), values.end()}, true};
}

Constant transposed(const Constant& constant, const std::vector<int>& axes) {
  return {picked(constant.dimensions, axes),
          picked(constant.values, transposed_picks(constant.dimensions, axes)),
          constant.is_integer};
}

int checked_count(const Dimensions& dimensions, std::int64_t limit) {
  if (dimensions.size() > max_axes) {
    throw InputError(
        fmt::format("a tensor has {} axes; the limit is {}", dimensions.size(), max_axes));
  }
  if (std::ranges::any_of(dimensions, [](std::int64_t length) { return length < 0; })) {
    throw InputError(fmt::format("the shape {} has a negative length", describe(dimensions)));
  }
  // An empty axis does not excuse the others: strides and loops are still made from them.
  Dimensions filled = dimensions;
  std::erase(filled, 0);
  if (element_count(filled) > limit) {
    throw InputError(
        fmt::format("the shape {} is past the limit of {} values", describe(dimensions), limit));
  }
  return static_cast<int>(element_count(dimensions));
}

Dimensions broadcast(Dimensions first, Dimensions second) {
  if (first.size() < second.size()) first.swap(second);
  Dimensions result = first;
  const std::size_t skipped = first.size() - second.size();
  for (std::size_t axis = 0; axis < second.size(); ++axis) {
    std::int64_t& length = result[skipped + axis];
    if (length == 1) length = second[axis];
    if (second[axis] != 1 && second[axis] != length) {
      throw InputError(
          fmt::format("the shapes {} and {} do not match", describe(first), describe(second)));
    }
  }
  return result;
}

std::vector<double> stretched(const Constant& constant, const Dimensions& dimensions) {
  checked_count(dimensions, max_constant_values);
  return picked(constant.values, broadcast_picks(constant.dimensions, dimensions));
}

int checked_axis(std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    throw InputError(fmt::format("there is no axis {} in a tensor of {} axes", axis, rank));
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void require_finite(const std::vector<double>& values, std::string_view what) {
  const auto fits = [](double value) {
    return std::abs(value) <= std::numeric_limits<float>::max();
  };
  if (!std::ranges::all_of(values, fits)) {
    throw InputError(fmt::format("NaN or infinite values in the {}", what));
  }
}

}  // namespace dse::onnx_import
