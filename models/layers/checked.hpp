#pragma once

#include "models/number/fixed.hpp"

// Integer operations that throw InputError if a result needs more than 128 bits.

namespace dse {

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

/// Returns the range of a * b, for a in `first` and b in `second`.
RawRange checked_product(const RawRange& first, const RawRange& second);

}  // namespace dse
