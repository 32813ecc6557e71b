#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "models/layers/kernels/fixed_cast.hpp"
#include "models/layers/kernels/line_columns.hpp"

namespace dse {

/// Runs a Requantiser, which must outlive it.
class RequantiserCode {
 public:
  /// `bounds` are the activation's, and change no output bit. Where the output's saturation
  /// implements a ReLU or a clip, they keep that saturation from counting as an overflow.
  RequantiserCode(const Requantiser& requantiser, const FixedFormat& output, const Range& bounds);

  /// Turns whole pixels of v into y. Returns the count of values that overflowed.
  std::int64_t operator()(std::span<Raw> values) const;

  /// Whether it is only lines that fit vector lanes, a clamp to `limits`, and `to_output`.
  bool is_in_lanes() const { return !columns_.empty() && !to_index_; }
  const RawRange& limits() const { return limits_; }
  const FixedCast& to_output() const { return to_output_; }

 private:
  template <typename Scaled>
  std::int64_t run(std::span<Raw> values) const;
  template <typename Scaled>
  void apply_lines(std::span<const Raw> values, std::size_t channel, Scaled* out) const;
  template <typename Scaled>
  std::int64_t cast_clamped(std::span<Scaled> scaled, Raw* out) const;
  template <typename Scaled>
  std::int64_t look_up(std::span<Scaled> scaled, Raw* out) const;

  const Requantiser* requantiser_;
  RawRange limits_;
  FixedCast to_output_;
  std::optional<FixedCast> to_index_;
  /// Empty unless the lines fit in vector lanes. They repeat, so that a chunk may start at any
  /// channel.
  LineColumns<Raw> columns_;
  const RowKernels* simd_ = &row_kernels();
};

}  // namespace dse
