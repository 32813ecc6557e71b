#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "models/layers/kernels/scratch.hpp"
#include "models/layers/kernels/simd.hpp"
#include "models/support/integers.hpp"

namespace dse {

/// The kernel for integers too wide for any vector lane.
void multiply_wide(const DotJob<Wide, Wide>& job);

/// A bank of filters, packed for this processor's vectors.
template <typename Operand, typename Sum>
class DotProducts {
 public:
  /// `weight(filter, k)` multiplies the value at `offsets[k]` from a window's origin. If
  /// `is_depthwise`, it multiplies the value at `offsets[k] + filter`.
  template <typename Weight>
  DotProducts(std::span<const int> offsets, const Weight& weight, std::vector<Sum> bias,
              const ProductRule& rule, bool is_depthwise = false)
      : filters_(static_cast<int>(bias.size())),
        is_depthwise_(is_depthwise),
        rule_(rule),
        bias_(std::move(bias)) {
    const std::vector<int> slots = plan_steps(offsets);
    const std::size_t lanes = kernel_.lanes;
    bias_.resize(round_up(bias_.size(), lanes));
    weights_.resize(bias_.size() * steps_.size() * kStepOperands);
    const std::size_t block = kStepOperands * lanes;
    const std::size_t interleaved =
        is_depthwise && kernel_.interleaves ? bias_.size() / block * block : 0;
    for (std::size_t filter = 0; std::cmp_less(filter, filters_); ++filter) {
      const std::size_t group = filter < interleaved
                                    ? filter / block * kStepOperands + filter % kStepOperands
                                    : filter / lanes;
      const std::size_t place =
          filter < interleaved ? filter % block : filter % lanes * kStepOperands;
      Operand* lane = &weights_[group * steps_.size() * block + place];
      for (std::size_t k = 0; k < slots.size(); ++k) {
        lane[slots[k] / kStepOperands * block + slots[k] % kStepOperands] =
            static_cast<Operand>(weight(static_cast<int>(filter), k));
      }
    }
  }

  /// Writes sums as [window][filter]. Both arrays need a Buffer's spare room past their ends.
  void operator()(const Operand* values, std::span<const std::int64_t> origins, Sum* sums) const {
    kernel_.run({values, origins, steps_, weights_.data(), bias_.data(), filters_, is_depthwise_,
                 rule_, sums});
  }

 private:
  static constexpr int kStepOperands = sizeof(Operand) < 4 ? 4 / sizeof(Operand) : 1;

  static DotKernel<Operand, Sum> find_kernel() {
    if constexpr (std::is_same_v<Sum, Wide>) {
      return {1, multiply_wide};
    } else {
      return std::get<DotKernel<Operand, Sum>>(dot_kernels());
    }
  }

  /// Assigns each offset a slot among the steps' operands. A slot that no neighbour
  /// takes gets a zero weight.
  std::vector<int> plan_steps(std::span<const int> offsets) {
    std::vector<int> slots;
    for (const int offset : offsets) {
      if (steps_.empty() || is_depthwise_ || offset >= steps_.back() + kStepOperands)
        steps_.push_back(offset);
      slots.push_back(static_cast<int>(steps_.size() - 1) * kStepOperands + offset - steps_.back());
    }
    return slots;
  }

  DotKernel<Operand, Sum> kernel_ = find_kernel();
  int filters_;
  bool is_depthwise_;
  ProductRule rule_;
  std::vector<Sum> bias_;
  std::vector<int> steps_;
  AlignedVector<Operand> weights_;
};

/// The bits that a layer's integers need, as two's complement.
struct IntegerWidths {
  int input = 0;
  int weight = 0;
  int product_sum = 0;
  int result = 0;  ///< with the bias, and through the casts
};

/// The SIMD lane types: 16-bit operands with 32-bit sums, 32 with 64, or 128 with 128.
enum class Lanes : std::uint8_t { Shorts, Longs, Wides };

Lanes fastest_lanes(const IntegerWidths& widths, const ProductRule& rule);

/// Calls `make` with a value of the lanes' operand type and one of their sum type.
template <typename Make>
auto with_lanes(Lanes lanes, const Make& make) {
  if (lanes == Lanes::Shorts) return make(std::int16_t{}, std::int32_t{});
  if (lanes == Lanes::Longs) return make(Raw{}, Raw{});
  return make(Wide{}, Wide{});
}

/// ProductRule::chunk_steps for filters of `length` weights; 0 if 16-bit lanes cannot do the work.
int chunk_steps(const WeightTable& weights, int length, Wide largest_input,
                const ProductRule& rule);

}  // namespace dse
