#pragma once

#include "models/layers/kernels/dot_products.hpp"
#include "models/layers/kernels/kernel.hpp"

namespace dse {

/// What decides the SIMD lanes in which a fixed-point layer with weights can form its sums.
struct SumLanes {
  SumPlan plan;
  Finish<Raw> finish;
  ProductRule rule;
  IntegerWidths widths;
  RawRange inputs;

  bool are_short() const { return fastest_lanes(widths, rule) == Lanes::Shorts; }
  /// Whether the processor can multiply the layer's values and weights four to a lane.
  bool take_quads() const;
};

SumLanes sum_lanes(const KernelSource& source);

/// Takes off the products of the `lift` that is added to every value. A sum may then wrap on its
/// way, as the lanes do, and still ends right.
std::vector<std::int32_t> bias_for_lifted(const SumPlan& plan, std::span<const Raw> weights,
                                          int lift);

}  // namespace dse
