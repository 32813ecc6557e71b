#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "models/number/format.hpp"

namespace dse {

/// The widest integer: it holds any format's raw value, and every exact sum.
using Wide = __int128;
constexpr int kWideBits = 128;

/// The narrowest two's complement that holds `value`.
constexpr int signed_bits(Wide value) {
  const Wide magnitude = value < 0 ? ~value : value;
  const auto upper = static_cast<std::uint64_t>(magnitude >> 64);
  const auto lower = static_cast<std::uint64_t>(magnitude);
  return 1 + static_cast<int>(upper != 0 ? 64 + std::bit_width(upper) : std::bit_width(lower));
}

/// `value` must not be zero.
constexpr int trailing_zeros(Wide value) { return signed_bits(~value & (value - 1)) - 1; }

/// The integers from `low` to `high`.
struct RawRange {
  Wide low = 0;
  Wide high = 0;

  constexpr bool holds(Wide value) const { return low <= value && value <= high; }
  constexpr bool holds(const RawRange& other) const {
    return holds(other.low) && holds(other.high);
  }
  constexpr Wide magnitude() const { return std::max(-low, high); }
  constexpr int signed_bits() const {
    return std::max(dse::signed_bits(low), dse::signed_bits(high));
  }
  constexpr RawRange joined(const RawRange& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  auto operator<=>(const RawRange&) const = default;
};

/// The range of all bit patterns of a format.
constexpr RawRange raw_range(const FixedFormat& format) {
  const Wide count = Wide{1} << format.width;
  return format.is_signed ? RawRange{-count / 2, count / 2 - 1} : RawRange{0, count - 1};
}

/// The range of a cast's results. SAT_SYM excludes the lowest value, unless the format has one bit:
/// there ap_fixed and ac_fixed both keep it.
constexpr RawRange cast_range(const FixedFormat& format) {
  const RawRange range = raw_range(format);
  const bool symmetric =
      format.overflow == Overflow::Symmetric && format.is_signed && format.width > 1;
  return symmetric ? RawRange{-range.high, range.high} : range;
}

/// The narrowest format that holds `range`: unsigned if nothing in it is negative.
FixedFormat narrowest_format(const RawRange& range, int fraction_bits);

/// value / 2^bits, rounded to an integer. For any `bits` from 0 up.
Wide drop_bits(Wide value, int bits, Rounding rounding);

/// Rounding as an addition: drop_bits(v, n) is (v + offset) >> n, where the offset is `always`,
/// plus `if_negative` for v < 0, plus `if_odd` for an odd v >> n.
struct RoundingOffset {
  std::int64_t always = 0;
  std::int64_t if_negative = 0;
  std::int64_t if_odd = 0;
};

/// For `bits` from 0 to 62.
RoundingOffset rounding_offset(int bits, Rounding rounding);

struct Cast {
  Wide raw = 0;
  bool overflowed = false;
};

/// Casts value * 2^-fraction_bits: rounds it to the format's LSB, then applies the overflow mode.
Cast cast(Wide value, int fraction_bits, const FixedFormat& format);

/// Throws InputError if `value` is not finite.
Cast cast_real(double value, const FixedFormat& format);

}  // namespace dse
