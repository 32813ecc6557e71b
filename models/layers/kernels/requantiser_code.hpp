#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "models/layers/kernels/fixed_cast.hpp"

namespace dse {

/// Runs a Requantiser, which must outlive it.
class RequantiserCode {
 public:
  /// `bounds` are the activation's. They change no bit: where the output's saturation does the work
  /// of a ReLU or a clip, they keep that from counting as an overflow.
  RequantiserCode(const Requantiser& requantiser, const FixedFormat& output, const Range& bounds);

  /// Turns whole pixels of v into y. Returns the count of values that overflowed.
  std::int64_t operator()(std::span<Raw> values) const;

 private:
  template <typename Scaled>
  std::int64_t run(std::span<Raw> values) const;
  template <typename Scaled>
  std::int64_t cast_clamped(std::span<Scaled> scaled, Raw* out) const;
  template <typename Scaled>
  std::int64_t look_up(std::span<Scaled> scaled, Raw* out) const;

  const Requantiser* requantiser_;
  RawRange limits_;
  FixedCast to_output_;
  std::optional<FixedCast> to_index_;
};

}  // namespace dse
