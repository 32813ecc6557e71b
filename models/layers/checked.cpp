#include "models/layers/checked.hpp"

#include <fmt/format.h>

#include <cmath>

#include "models/support/error.hpp"

namespace dse {

void refuse_width() {
  throw InputError(fmt::format(
      "its sums need more than {} bits, the widest accumulator; use narrower formats, or formats "
      "whose binary points lie closer together",
      kWideBits));
}

Wide checked_round(double value, int bits) {
  constexpr double kLimit = 0x1p126;
  const double rounded = std::rint(std::ldexp(value, bits));
  if (!(std::abs(rounded) < kLimit)) refuse_width();
  return static_cast<Wide>(rounded);
}

RawRange checked_product(const RawRange& first, const RawRange& second) {
  const auto [low, high] = std::minmax(
      {checked_product(first.low, second.low), checked_product(first.low, second.high),
       checked_product(first.high, second.low), checked_product(first.high, second.high)});
  return {low, high};
}

}  // namespace dse
