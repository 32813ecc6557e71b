#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "models/formats/dimensions.hpp"

namespace dse::onnx_import {

// The limits on a model. They keep every size within an int, and a refusal quick.
constexpr int max_axes = 8;
constexpr int max_nodes = 20'000;
constexpr std::int64_t max_tensor_values = std::int64_t{1} << 24;  ///< for one image
constexpr std::int64_t max_constant_values = std::int64_t{1} << 27;
constexpr std::int64_t max_model_values = std::int64_t{1} << 28;  ///< of all nodes' ports

/// A tensor that is known at import: weights, or a step of shape arithmetic.
struct Constant {
  Dimensions dimensions;
  std::vector<double> values;
  bool is_integer = false;

  int rank() const { return static_cast<int>(dimensions.size()); }
  /// Clamped to plus or minus 2^62, which still means "to the end" in a slice.
  Dimensions integers() const;
  double scalar() const;
};

Constant integer_list(const Dimensions& values);

Constant transposed(const Constant& constant, const std::vector<int>& axes);

/// The number of elements. Throws InputError for a shape that is negative or past the limits.
int checked_count(const Dimensions& dimensions, std::int64_t limit);

/// The shape that both stretch to, by NumPy's rule. Throws InputError.
Dimensions broadcast(Dimensions first, Dimensions second);

/// The constant's values, repeated to fill dimensions that it broadcasts to. Throws InputError.
std::vector<double> stretched(const Constant& constant, const Dimensions& dimensions);

/// Counts a negative axis from the end. Throws InputError.
int checked_axis(std::int64_t axis, int rank);

/// Throws InputError if a value is NaN, infinite or too large for float32.
void require_finite(const std::vector<double>& values, std::string_view what);

}  // namespace dse::onnx_import
