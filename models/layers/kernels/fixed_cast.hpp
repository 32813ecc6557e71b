#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "models/layers/exact_values.hpp"
#include "models/layers/kernels/simd.hpp"

namespace dse {

/// A ReLU or no activation, then a cast. Calls may work in place, and return the count of values
/// that overflowed.
class FixedCast {
 public:
  FixedCast(const ExactValues& values, Activation activation, const FixedFormat& format);

  template <typename From, typename To>
  std::int64_t operator()(const From* values, std::int64_t count, To* out) const {
    if constexpr (!std::is_same_v<From, Wide>) {
      if (lane_bits_ <= static_cast<int>(8 * sizeof(From))) {
        return std::get<CastKernel<From, To>>(simd_->cast)(lanes_, values, count, out);
      }
    }
    std::int64_t overflows = 0;
    for (std::int64_t at = 0; at < count; ++at) {
      const Cast result = cast(relu_ && values[at] < 0 ? 0 : values[at], fraction_bits_, format_);
      out[at] = static_cast<To>(result.raw);
      overflows += result.overflowed ? 1 : 0;
    }
    return overflows;
  }

  /// The narrowest SIMD lane in which the cast can run.
  int lane_bits() const { return lane_bits_; }
  const LaneCast& in_lanes() const { return lanes_; }

 private:
  bool relu_;
  int fraction_bits_;
  FixedFormat format_;
  int lane_bits_;
  LaneCast lanes_;
  const RowKernels* simd_ = &row_kernels();
};

/// Like FixedCast, for real values. Throws InputError for a value that is not finite.
std::int64_t cast_reals(std::span<const double> reals, Activation activation,
                        const FixedFormat& format, Raw* out);

}  // namespace dse
