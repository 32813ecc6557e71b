#pragma once

#include <optional>
#include <vector>

#include "models/layers/arithmetic.hpp"
#include "models/number/fixed.hpp"

namespace dse {

/// The values that a fixed-point layer holds just before its output cast.
struct ExactValues {
  int bits = 0;  ///< a two's complement that holds them, and every step on the way
  int fraction_bits = 0;
};

/// How a layer that multiplies forms each sum: (sum of products << sum_shift) + bias, where every
/// product first loses `dropped_bits` by `rounding`. Nothing wraps on the way.
struct SumPlan {
  int dropped_bits = 0;
  Rounding rounding = Rounding::Down;
  int sum_shift = 0;
  std::vector<Wide> bias;
  int product_sum_bits = 0;  ///< holds any sum of some of one filter's products
  ExactValues sums;
  RawRange range;  ///< of the finished sums
};

/// Needs the layer's weights and bias. Throws InputError past 128 bits.
SumPlan plan_sums(const Arithmetic& arithmetic, int layer);

/// The bits that hold every step from a tile's products to its outputs; nothing past 128.
std::optional<int> winograd_sum_bits(const Arithmetic& arithmetic, int layer,
                                     const WeightTable& transformed);

/// For a layer that does not multiply. An average carries two bits past the output's last one: the
/// half, and whether anything follows it. Throws InputError past 128 bits.
ExactValues exact_values(const Arithmetic& arithmetic, int layer);

}  // namespace dse
