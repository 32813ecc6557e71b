// Convolutions and dense layers by im2col, with the columns read in place. For a 1x1 kernel that is
// the pointwise path: there is nothing to pad or gather.

#include <algorithm>

#include "models/layers/kernels/byte_kernels.hpp"
#include "models/layers/kernels/filter_groups.hpp"
#include "models/layers/kernels/kernel.hpp"
#include "models/layers/kernels/minifloat_filters.hpp"
#include "models/layers/kernels/sum_lanes.hpp"
#include "models/layers/kernels/window_layout.hpp"

namespace dse {
namespace {

template <typename Value, typename Operand, typename Sum>
class Convolution final : public LayerKernel<Value> {
 public:
  template <typename Weight, typename Bias>
  Convolution(const KernelSource& source, const std::vector<Weight>& weights,
              const std::vector<Bias>& bias, const ProductRule& rule, const Finish<Value>& finish,
              Operand zero = 0)
      : layout_(source.geometry.input, source.geometry.window),
        filters_(source.geometry.output_channels),
        products_(layout_, source.layer().groups, weights, bias, rule),
        finish_(finish),
        zero_(zero) {}

  Overflows run(const KernelCall<Value>& call, Scratch& scratch) const override {
    const Operand* values = layout_.pad(call.inputs[0], call.images, zero_, scratch);
    Overflows overflows;
    layout_.for_each_strip(call.images, [&](std::int64_t first, auto origins) {
      const std::int64_t count = std::ssize(origins) * filters_;
      Sum* sums = nullptr;
      if constexpr (std::is_same_v<Value, float>)
        sums = call.outputs + first * filters_;
      else
        sums = scratch.sums.at_least<Sum>(count);
      products_(values, origins, sums, scratch);
      if constexpr (std::is_same_v<Value, Raw>) {
        if (finish_.wrap) overflows.accumulator += (*finish_.wrap)(sums, count, sums);
      }
      overflows.output += finish_.output(sums, count, call.outputs + first * filters_);
    });
    return overflows;
  }

 private:
  WindowLayout layout_;
  int filters_;
  FilterGroups<Operand, Sum> products_;
  Finish<Value> finish_;
  Operand zero_;  ///< the operand that stands for a value of 0
};

KernelPointer<Raw> make_fixed_convolution(const KernelSource& source) {
  if (KernelPointer<Raw> widened = make_widened_convolution(source)) return widened;
  const WeightTable& weights = source.settled().weights;
  const SumLanes lanes = sum_lanes(source);
  if (lanes.take_quads()) {
    const auto lift = static_cast<Byte>(-std::min<Wide>(lanes.inputs.low, 0));
    return std::make_unique<Convolution<Raw, Byte, std::int32_t>>(
        source, weights.values, bias_for_lifted(lanes.plan, weights.values, lift), lanes.rule,
        lanes.finish, lift);
  }
  const auto make = [&]<typename Operand, typename Sum>(Operand, Sum) -> KernelPointer<Raw> {
    return std::make_unique<Convolution<Raw, Operand, Sum>>(source, weights.values, lanes.plan.bias,
                                                            lanes.rule, lanes.finish);
  };
  return with_lanes(fastest_lanes(lanes.widths, lanes.rule), make);
}

}  // namespace

template <typename Value>
KernelPointer<Value> make_convolution(const KernelSource& source) {
  if constexpr (std::is_same_v<Value, Raw>) {
    return make_fixed_convolution(source);
  } else {
    return std::make_unique<Convolution<Value, Value, Value>>(
        source, stored_constants(source.layer().weights, source.settled().formats.weights),
        stored_constants(source.layer().bias, source.settled().formats.bias), ProductRule{},
        Finish<Value>{.output = {source.arithmetic, source.index}});
  }
}

template KernelPointer<Raw> make_convolution(const KernelSource&);
template KernelPointer<float> make_convolution(const KernelSource&);
template KernelPointer<double> make_convolution(const KernelSource&);

}  // namespace dse
