#pragma once

#include <optional>

#include "models/layers/kernels/output_cast.hpp"

namespace dse {

/// What is added to a format's values to make them Bytes; nothing if they do not fit.
std::optional<Byte> byte_lift(const FixedFormat& format);

/// An OutputCast in one pass, from sums of 32 bits to bytes.
class ByteCast {
 public:
  /// Nothing if the layer's last steps need more than that.
  static std::optional<ByteCast> of(const Arithmetic& arithmetic, int layer,
                                    const ExactValues& values);

  /// Returns the count of values that overflowed.
  std::int64_t operator()(const ByteTile& tile, int first_channel) const {
    const std::int64_t saturated = is_wide_
                                       ? std::get<ByteKernel<Raw>>(simd_->end_in_bytes)(
                                             ending_, wide_lines_.from(first_channel), tile)
                                       : std::get<ByteKernel<std::int32_t>>(simd_->end_in_bytes)(
                                             ending_, lines_.from(first_channel), tile);
    return counts_overflows_ ? saturated : 0;
  }

 private:
  ByteEnding ending_;
  bool is_wide_ = false;
  LineColumns<std::int32_t> lines_;
  LineColumns<Raw> wide_lines_;
  bool counts_overflows_ = false;
  const RowKernels* simd_ = &row_kernels();
};

}  // namespace dse
