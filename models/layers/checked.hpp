#pragma once

#include "models/number/fixed.hpp"

// Integer steps that throw InputError past 128 bits.

namespace dse {

/// For a value other than zero.
constexpr int trailing_zeros(Wide value) { return signed_bits(~value & (value - 1)) - 1; }

[[noreturn]] void refuse_width();

inline int checked_bits(int bits) {
  if (bits > kWideBits) refuse_width();
  return bits;
}

inline Wide checked_sum(Wide first, Wide second) {
  Wide sum = 0;
  if (__builtin_add_overflow(first, second, &sum)) refuse_width();
  return sum;
}

inline Wide checked_product(Wide first, Wide second) {
  Wide product = 0;
  if (__builtin_mul_overflow(first, second, &product)) refuse_width();
  return product;
}

inline Wide checked_shift(Wide value, int bits) {
  if (value == 0) return 0;
  checked_bits(signed_bits(value) + bits);
  return value << bits;
}

/// The integer nearest to value * 2^bits.
Wide checked_round(double value, int bits);

/// Of every product of a value from each range.
RawRange checked_product(const RawRange& first, const RawRange& second);

}  // namespace dse
