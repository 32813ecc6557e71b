#pragma once

#include <array>
#include <vector>

#include "dse/architectures/dataflow/search/trellis.hpp"
#include "models/device/board.hpp"

namespace dse::dataflow {

/// A number for each resource, in the order of `all_resources`.
using ResourceWeights = std::array<double, all_resources.size()>;

constexpr std::size_t index_of(Resource resource) { return static_cast<std::size_t>(resource); }

inline double weighted_sum(const ResourceWeights& weights, const Resources& amounts) {
  const auto& [lut, ff, dsp, bram, uram] = weights;
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  return lut * real(amounts.lut) + ff * real(amounts.ff) + dsp * real(amounts.dsp) +
         bram * real(amounts.bram) + uram * real(amounts.uram);
}

/// A weighted sum to minimise.
struct Objective {
  ResourceWeights resource_weights{};
  double fill_weight = 0;

  double value(const Resources& cost, Cycles fill_cycles) const {
    return weighted_sum(resource_weights, cost) + fill_weight * static_cast<double>(fill_cycles);
  }
  /// With a further price on each resource.
  Objective priced(const ResourceWeights& prices) const {
    Objective sum = *this;
    for (std::size_t index = 0; index < prices.size(); ++index)
      sum.resource_weights[index] += prices[index];
    return sum;
  }
  bool operator==(const Objective&) const = default;
};

/// One design of a trellis, which must outlive it.
struct Path {
  std::vector<const Move*> moves;  ///< for each step
  Resources cost;
  Cycles fill_cycles = 0;
};

}  // namespace dse::dataflow
