#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "models/layers/kernels/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/kernels/simd_dots.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dse::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each multiplier below keeps the running sums of one window and one group of filters in a State.
// kWindows is how many windows' states, for two groups, fit in sixteen registers.

/// Floats, summed in the order of the steps.
template <typename Real>
struct RealMultiplier {
  using Operand = Real;
  using State = hn::Vec<hn::ScalableTag<Real>>;
  static constexpr int kWindows = 4;
  static constexpr bool kChunked = false;
  static constexpr hn::ScalableTag<Real> operands{};

  State start() const { return hn::Zero(operands); }
  State broadcast(const Real* value) const { return hn::Set(operands, *value); }
  void add(State& sum, State values, State weights) const {
    sum = hn::Add(sum, hn::Mul(values, weights));
  }
  void store(State sum, const Real* bias, Real* out) const {
    hn::StoreU(hn::Add(sum, hn::LoadU(operands, bias)), operands, out);
  }
};

/// Integers held in doubles.
struct WholeMultiplier : RealMultiplier<double> {
  int sum_shift;

  void store(State sum, const Raw* bias, Raw* out) const {
    const hn::ScalableTag<Raw> raws;
    const State magic = hn::Set(operands, 0x1.8p52);
    const auto whole = hn::Sub(hn::BitCast(raws, hn::Add(sum, magic)), hn::BitCast(raws, magic));
    hn::StoreU(hn::Add(hn::ShiftLeftSame(whole, sum_shift), hn::LoadU(raws, bias)), raws, out);
  }
};

/// Integers held in doubles, with each product rounded.
struct RoundingMultiplier : WholeMultiplier {
  explicit RoundingMultiplier(const ProductRule& rule)
      : WholeMultiplier{{}, rule.sum_shift},
        scale(std::ldexp(1.0, -rule.dropped_bits)),
        to_even(rule.rounding == Rounding::HalfEven) {
    const RoundingOffset offset = rounding_offset(rule.dropped_bits, rule.rounding);
    always = static_cast<double>(offset.always) * scale;
    if_negative = static_cast<double>(offset.if_negative) * scale;
  }

  State broadcast(const double* value) const { return hn::Set(operands, *value * scale); }
  void add(State& sum, State values, State weights) const {
    State product = hn::Mul(values, weights);
    if (if_negative != 0) {
      const auto negative = hn::Lt(product, hn::Zero(operands));
      product = hn::Add(product, hn::IfThenElseZero(negative, hn::Set(operands, if_negative)));
    }
    sum = hn::Add(
        sum, to_even ? hn::Round(product) : hn::Floor(hn::Add(product, hn::Set(operands, always))));
  }

  double scale;
  bool to_even;
  double always;
  double if_negative;
};

#if HWY_TARGET != HWY_SCALAR

/// 16-bit integers, two to a 32-bit lane.
struct PairMultiplier {
  using Operand = std::int16_t;
  using Pairs = hn::Vec<hn::ScalableTag<std::int16_t>>;
  using Sums = hn::Vec<hn::ScalableTag<std::int32_t>>;
  using State = Sums;
  static constexpr int kWindows = 4;
  static constexpr bool kChunked = false;
  static constexpr hn::ScalableTag<std::int16_t> operands{};
  static constexpr hn::ScalableTag<std::int32_t> sums{};

  int sum_shift;

  Sums start() const { return hn::Zero(sums); }
  Pairs broadcast(const std::int16_t* values) const {
    std::int32_t pair = 0;
    std::memcpy(&pair, values, sizeof pair);
    return hn::BitCast(operands, hn::Set(sums, pair));
  }
  void add(Sums& sum, Pairs values, Pairs weights) const {
    Sums odd = hn::Zero(sums);
    const Sums even = hn::ReorderWidenMulAccumulate(sums, values, weights, hn::Zero(sums), odd);
    sum = hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
  }
  void store(Sums sum, const std::int32_t* bias, std::int32_t* out) const {
    hn::StoreU(hn::Add(hn::ShiftLeftSame(sum, sum_shift), hn::LoadU(sums, bias)), sums, out);
  }
};

/// 16-bit integers, with each product p cut to floor(p / 2^s). The sum of those is
/// (sum of p - sum of p mod 2^s) / 2^s, and the remainders need only 16-bit lanes.
struct TruncatingMultiplier : PairMultiplier {
  struct State {
    Sums products;
    Pairs remainders;
    Sums total;
  };
  static constexpr int kWindows = 2;
  static constexpr bool kChunked = true;

  int dropped_bits;
  Pairs remainder_mask = hn::Set(operands, static_cast<std::int16_t>((1 << dropped_bits) - 1));

  State start() const { return {hn::Zero(sums), hn::Zero(operands), hn::Zero(sums)}; }
  void add(State& state, Pairs values, Pairs weights) const {
    PairMultiplier::add(state.products, values, weights);
    state.remainders = hn::Add(state.remainders, hn::And(hn::Mul(values, weights), remainder_mask));
  }
  void end_chunk(State& state) const {
    const hn::ScalableTag<std::uint32_t> words;
    const auto both = hn::BitCast(words, state.remainders);
    const auto remainder = hn::Add(hn::And(both, hn::Set(words, 0xffff)), hn::ShiftRight<16>(both));
    const Sums kept = hn::Sub(state.products, hn::BitCast(sums, remainder));
    state = {hn::Zero(sums), hn::Zero(operands),
             hn::Add(state.total, hn::ShiftRightSame(kept, dropped_bits))};
  }
  void store(const State& state, const std::int32_t* bias, std::int32_t* out) const {
    PairMultiplier::store(state.total, bias, out);
  }
};

#endif

template <typename Sum>
constexpr int kLanes = static_cast<int>(hn::MaxLanes(hn::ScalableTag<Sum>()));

/// Sums kWindows windows by kGroups groups of filters, all in registers.
template <int kWindows, int kGroups, typename Multiplier, typename Operand, typename Sum>
HWY_INLINE void multiply_block(const Multiplier& multiplier, const DotJob<Operand, Sum>& job,
                               std::size_t window, int group) {
  constexpr std::size_t kStepSize = hn::MaxLanes(Multiplier::operands);
  const std::size_t steps = job.steps.size();
  const Operand* weights = job.weights + group * steps * kStepSize;
  const Operand* windows[kWindows];
  typename Multiplier::State states[kWindows][kGroups];
  for (int w = 0; w < kWindows; ++w) {
    windows[w] = job.values + job.origins[window + w];
    for (int g = 0; g < kGroups; ++g) states[w][g] = multiplier.start();
  }

  std::size_t step = 0;
  do {
    const std::size_t end =
        Multiplier::kChunked ? std::min(step + job.rule.chunk_steps, steps) : steps;
    do {
      decltype(hn::Zero(Multiplier::operands)) filters[kGroups];
      for (int g = 0; g < kGroups; ++g) {
        filters[g] = hn::Load(Multiplier::operands, weights + (g * steps + step) * kStepSize);
      }
      for (int w = 0; w < kWindows; ++w) {
        const auto values = multiplier.broadcast(windows[w] + job.steps[step]);
        for (int g = 0; g < kGroups; ++g) multiplier.add(states[w][g], values, filters[g]);
      }
    } while (++step < end);
    if constexpr (Multiplier::kChunked) {
      for (int w = 0; w < kWindows; ++w) {
        for (int g = 0; g < kGroups; ++g) multiplier.end_chunk(states[w][g]);
      }
    }
  } while (step < steps);

  for (int w = 0; w < kWindows; ++w) {
    for (int g = 0; g < kGroups; ++g) {
      const int filter = (group + g) * kLanes<Sum>;
      multiplier.store(states[w][g], job.bias + filter,
                       job.sums + (window + w) * job.filters + filter);
    }
  }
}

/// Takes its arguments by value, so that the compiler need not read them again after each store.
template <int kGroups, typename Multiplier, typename Job>
HWY_NOINLINE void multiply_groups(const Multiplier multiplier, const Job job, int group) {
  constexpr int kWindows = Multiplier::kWindows * 2 / kGroups;
  std::size_t window = 0;
  for (; window + kWindows <= job.origins.size(); window += kWindows) {
    multiply_block<kWindows, kGroups>(multiplier, job, window, group);
  }
  for (; window < job.origins.size(); ++window) {
    multiply_block<1, kGroups>(multiplier, job, window, group);
  }
}

/// The last group goes first: its spare lanes land on later sums, which are written afterwards.
template <typename Multiplier, typename Operand, typename Sum>
void multiply(const Multiplier& multiplier, const DotJob<Operand, Sum>& job) {
  int group = (job.filters + kLanes<Sum> - 1) / kLanes<Sum>;
  if (group % 2 == 1) multiply_groups<1>(multiplier, job, --group);
  for (group -= 2; group >= 0; group -= 2) multiply_groups<2>(multiplier, job, group);
}

template <typename Real>
void multiply_reals(const DotJob<Real, Real>& job) {
  multiply(RealMultiplier<Real>{}, job);
}

void multiply_wholes(const DotJob<double, Raw>& job) {
  if (job.rule.dropped_bits == 0) {
    multiply(WholeMultiplier{{}, job.rule.sum_shift}, job);
  } else {
    multiply(RoundingMultiplier(job.rule), job);
  }
}

#if HWY_TARGET != HWY_SCALAR

void multiply_pairs(const DotJob<std::int16_t, std::int32_t>& job) {
  const PairMultiplier exact{job.rule.sum_shift};
  if (job.rule.dropped_bits == 0) {
    multiply(exact, job);
  } else {
    multiply(TruncatingMultiplier{exact, job.rule.dropped_bits}, job);
  }
}

constexpr DotKernel<std::int16_t, std::int32_t> kPairKernel{kLanes<std::int32_t>, multiply_pairs};

#else

constexpr DotKernel<std::int16_t, std::int32_t> kPairKernel;

#endif

}  // namespace

const DotKernels* target_dot_kernels() {
  static constexpr DotKernels kKernels{kPairKernel,
                                       {kLanes<Raw>, multiply_wholes},
                                       {kLanes<float>, multiply_reals<float>},
                                       {kLanes<double>, multiply_reals<double>}};
  return &kKernels;
}

}  // namespace dse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dse {

HWY_EXPORT(target_dot_kernels);

const DotKernels& dot_kernels() { return *HWY_DYNAMIC_DISPATCH(target_dot_kernels)(); }

}  // namespace dse
#endif
