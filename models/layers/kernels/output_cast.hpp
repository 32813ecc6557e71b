#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "models/layers/kernels/fixed_cast.hpp"
#include "models/layers/kernels/requantiser_code.hpp"
#include "models/number/minifloat.hpp"

namespace dse {

/// The last steps of every layer: its scaling, its activation, and its quantiser or the cast to its
/// output format. Calls take whole pixels, may work in place, and return the count of values that
/// overflowed.
template <typename Real>
class OutputCast {
 public:
  OutputCast(const Arithmetic& arithmetic, int layer);

  template <typename From>
  std::int64_t operator()(const From* values, std::int64_t count, Real* out) const {
    start(values, std::span(out, count));
    if (!scale_.empty()) scale(std::span(out, count));
    if (!starts_with_relu_ && layer_->activation != Activation::None)
      activate(std::span(out, count));
    if (quantises_) quantise(std::span(out, count));
    std::int64_t overflows = 0;
    for (std::int64_t at = 0; narrow_ && at < count; ++at) {
      overflows += std::abs(out[at]) > std::bit_cast<double>(narrow_->highest) ? 1 : 0;
      out[at] = static_cast<Real>(narrow_->converted(out[at]));
    }
    return overflows;
  }

 private:
  template <typename From>
  void start(const From* values, std::span<Real> out) const {
    if constexpr (std::is_same_v<From, float> && std::is_same_v<Real, float>) {
      if (starts_with_relu_) return row_kernels().rectify(values, out);
      if (values == out.data()) return;
    }
    for (Real& each : out) {
      const auto value = static_cast<Real>(*values++);
      each = starts_with_relu_ && value <= 0 ? 0 : value;
    }
  }
  void scale(std::span<Real> values) const;
  void activate(std::span<Real> values) const;
  void quantise(std::span<Real> values) const;

  const Layer* layer_;
  std::vector<Real> scale_;
  std::vector<Real> shift_;
  bool starts_with_relu_;
  bool quantises_;
  std::optional<MinifloatCast> narrow_;
};

template <>
class OutputCast<Raw> {
 public:
  /// For a layer that does not multiply.
  OutputCast(const Arithmetic& arithmetic, int layer);
  OutputCast(const Arithmetic& arithmetic, int layer, const ExactValues& values);

  template <typename From>
  std::int64_t operator()(const From* values, std::int64_t count, Raw* out) const {
    std::int64_t overflows = cast_(values, count, out);
    if (requantiser_) overflows = (*requantiser_)(std::span(out, count));
    return counts_overflows_ ? overflows : 0;
  }

  int lane_bits() const { return cast_.lane_bits(); }

 private:
  friend class ByteCast;

  FixedCast cast_;
  std::optional<RequantiserCode> requantiser_;
  bool counts_overflows_;  ///< false for a model's own quantiser, whose clipping is intended
};

/// The steps that follow a layer's dot products.
template <typename Value>
struct Finish {
  std::optional<FixedCast> wrap;  ///< set if the sums can overflow the accumulator
  OutputCast<Value> output;
};

/// Wrapping once at the end gives the bits of wrapping after every addition.
Finish<Raw> finish_sums(const Arithmetic& arithmetic, int layer, const SumPlan& plan);

/// Divides integer sums into an average's exact values, which have `extra_bits` more fraction bits.
/// The quotient's LSB is a sticky bit for the remainder, which is all that any rounding needs.
template <typename Sum>
void take_means(std::span<Sum> sums, int cells, int extra_bits) {
  if (std::has_single_bit(static_cast<unsigned>(cells))) {
    const int shift = std::countr_zero(static_cast<unsigned>(cells));
    for (Sum& sum : sums) {
      const Sum scaled = sum << (extra_bits - 1);
      sum = (scaled >> shift) + ((scaled + cells - 1) >> shift);
    }
    return;
  }
  for (Sum& sum : sums) {
    const Sum scaled = sum << (extra_bits - 1);
    const Sum remainder = scaled % cells;
    sum = 2 * (scaled / cells) + (remainder > 0) - (remainder < 0);
  }
}

}  // namespace dse
