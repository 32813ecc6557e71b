#include "models/layers/kernels/sum_lanes.hpp"

#include <algorithm>
#include <numeric>

namespace dse {

bool SumLanes::take_quads() const {
  return std::get<DotKernel<Byte, std::int32_t>>(dot_kernels()).lanes > 0 &&
         rule.dropped_bits == 0 && widths.weight <= 8 &&
         std::max<Wide>(inputs.high, 0) - std::min<Wide>(inputs.low, 0) < 256 && are_short();
}

SumLanes sum_lanes(const KernelSource& source) {
  const WeightTable& weights = source.settled().weights;
  const RawRange inputs = raw_range(source.arithmetic.input_format(source.index));
  const SumPlan plan = plan_sums(source.arithmetic, source.index);
  const Finish<Raw> finish = finish_sums(source.arithmetic, source.index, plan);
  ProductRule rule{plan.dropped_bits, plan.rounding, plan.sum_shift};
  rule.chunk_steps = chunk_steps(weights, source.arithmetic.network->window_size(source.index),
                                 inputs.magnitude(), rule);
  return {
      plan,
      finish,
      rule,
      {.input = inputs.signed_bits(),
       .weight = weights.bits,
       .product_sum = plan.product_sum_bits,
       .result = std::max(finish.wrap ? finish.wrap->lane_bits() : 0, finish.output.lane_bits())},
      inputs};
}

std::vector<std::int32_t> bias_for_lifted(const SumPlan& plan, std::span<const Raw> weights,
                                          int lift) {
  const std::size_t length = weights.size() / plan.bias.size();
  std::vector<std::int32_t> lowered;
  for (const Wide bias : plan.bias) {
    const std::span<const Raw> filter = weights.subspan(lowered.size() * length, length);
    const Wide lifted_sum = Wide{lift} * std::reduce(filter.begin(), filter.end());
    lowered.push_back(static_cast<std::int32_t>(bias - (lifted_sum << plan.sum_shift)));
  }
  return lowered;
}

}  // namespace dse
