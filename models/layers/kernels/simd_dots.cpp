#include <algorithm>
#include <cstring>

#include "models/layers/kernels/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/kernels/simd_dots.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// With partial redundancy elimination, GCC keeps two copies of each integer sum and spills some.
#if HWY_COMPILER_GCC_ACTUAL
#define DSE_KEEP_IN_REGISTERS __attribute__((optimize("no-tree-pre", "fp-contract=off")))
#else
#define DSE_KEEP_IN_REGISTERS
#endif

HWY_BEFORE_NAMESPACE();
namespace dse::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each multiplier below keeps the running sums of one window and one group of filters in a State.
// kWindows is how many windows' states, for two groups, fit in sixteen registers.

/// Floats, summed in the order of the steps.
template <typename Real>
struct RealMultiplier {
  using State = hn::Vec<hn::ScalableTag<Real>>;
  static constexpr int kWindows = 6;
  static constexpr bool kChunked = false;
  static constexpr hn::ScalableTag<Real> operands{};

  State start() const { return hn::Zero(operands); }
  State broadcast(const Real* value) const { return hn::Set(operands, *value); }
  State load(const Real* values) const { return hn::LoadU(operands, values); }
  HWY_INLINE void add(State& sum, State values, State weights) const {
    sum = hn::Add(sum, hn::Mul(values, weights));
  }
  HWY_INLINE void store(State sum, const Real* bias, Real* out) const {
    hn::StoreU(hn::Add(sum, hn::LoadU(operands, bias)), operands, out);
  }
};

/// 32-bit integers, each in a 64-bit lane.
struct LongMultiplier {
  using State = hn::Vec<hn::ScalableTag<Raw>>;
  static constexpr int kWindows = 4;
  static constexpr bool kChunked = false;
  static constexpr hn::ScalableTag<Raw> operands{};

  int sum_shift;

  static State product(State values, State weights) {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(operands, hn::GetLane(values) * hn::GetLane(weights));
#else
    const hn::ScalableTag<std::int32_t> halves;
    return hn::MulEven(hn::BitCast(halves, values), hn::BitCast(halves, weights));
#endif
  }

  State start() const { return hn::Zero(operands); }
  State broadcast(const Raw* value) const { return hn::Set(operands, *value); }
  State load(const Raw* values) const { return hn::LoadU(operands, values); }
  HWY_INLINE void add(State& sum, State values, State weights) const {
    sum = hn::Add(sum, product(values, weights));
  }
  HWY_INLINE void store(State sum, const Raw* bias, Raw* out) const {
    sum = hn::ShiftLeftSame(sum, sum_shift);
    hn::StoreU(hn::Add(sum, hn::LoadU(operands, bias)), operands, out);
  }
};

/// A LongMultiplier that rounds each product. kByValue: the rounding offset depends on the product.
template <bool kByValue>
struct RoundingMultiplier : LongMultiplier {
  static constexpr int kWindows = kByValue ? 2 : 3;
  /// Few processors shift signed 64-bit lanes, so this bias makes products positive for the shift.
  static constexpr Raw kLift = Raw{1} << kMostDroppedBits;

  int dropped_bits;
  RoundingOffset offset;

  State shifted(State lifted) const {
    const hn::ScalableTag<std::uint64_t> bits;
    return hn::BitCast(operands, hn::ShiftRightSame(hn::BitCast(bits, lifted), dropped_bits));
  }
  HWY_INLINE void add(State& sum, State values, State weights) const {
    const State exact = product(values, weights);
    State lifted = hn::Add(exact, hn::Set(operands, kLift + offset.always));
    if constexpr (kByValue) {
      const State negative = hn::BroadcastSignBit(exact);
      lifted = hn::Add(lifted, hn::And(negative, hn::Set(operands, offset.if_negative)));
      lifted = hn::Add(lifted, hn::And(shifted(exact), hn::Set(operands, offset.if_odd)));
    }
    sum = hn::Add(sum, hn::Sub(shifted(lifted), hn::Set(operands, kLift >> dropped_bits)));
  }
};

/// Signs, 32 to a lane. kByInstruction: the processor counts bits, which Highway 1.0 does not know.
template <bool kByInstruction>
struct SignMultiplier {
  using State = hn::Vec<hn::ScalableTag<std::uint32_t>>;
  static constexpr int kWindows = kByInstruction ? 6 : 3;
  static constexpr bool kChunked = false;
  static constexpr hn::ScalableTag<std::uint32_t> operands{};

  int sum_shift;

  State start() const { return hn::Zero(operands); }
  State broadcast(const std::uint32_t* signs) const { return hn::Set(operands, *signs); }
  State load(const std::uint32_t* signs) const { return hn::LoadU(operands, signs); }
  HWY_INLINE void add(State& differences, State values, State weights) const {
    State different = hn::Xor(values, weights);
    if constexpr (kByInstruction)
      asm("vpopcntd %0, %0" : "+v"(different.raw));
    else
      different = hn::PopulationCount(different);
    differences = hn::Add(differences, different);
  }
  HWY_INLINE void store(State differences, const std::int32_t* bias, std::int32_t* out) const {
    const hn::ScalableTag<std::int32_t> sums;
    const auto lost = hn::BitCast(sums, hn::ShiftLeftSame(differences, sum_shift + 1));
    hn::StoreU(hn::Sub(hn::LoadU(sums, bias), lost), sums, out);
  }
};

#if HWY_TARGET != HWY_SCALAR

/// 16-bit integers, two to a 32-bit lane.
struct PairMultiplier {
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
  /// Loads one value into each pair. The other half of the pair has a zero weight.
  Pairs load(const std::int16_t* values) const {
    const hn::Rebind<std::int16_t, hn::ScalableTag<std::int32_t>> singles;
    return hn::BitCast(operands, hn::PromoteTo(sums, hn::LoadU(singles, values)));
  }
  HWY_INLINE void add(Sums& sum, Pairs values, Pairs weights) const {
    Sums odd = hn::Zero(sums);
    const Sums even = hn::ReorderWidenMulAccumulate(sums, values, weights, hn::Zero(sums), odd);
    sum = hn::Add(sum, hn::RearrangeToOddPlusEven(even, odd));
  }
  HWY_INLINE void store(Sums sum, const std::int32_t* bias, std::int32_t* out) const {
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
  HWY_INLINE void add(State& state, Pairs values, Pairs weights) const {
    PairMultiplier::add(state.products, values, weights);
    state.remainders = hn::Add(state.remainders, hn::And(hn::Mul(values, weights), remainder_mask));
  }
  HWY_INLINE void end_chunk(State& state) const {
    const hn::ScalableTag<std::uint32_t> words;
    const auto both = hn::BitCast(words, state.remainders);
    const auto remainder = hn::Add(hn::And(both, hn::Set(words, 0xffff)), hn::ShiftRight<16>(both));
    const Sums kept = hn::Sub(state.products, hn::BitCast(sums, remainder));
    state = {hn::Zero(sums), hn::Zero(operands),
             hn::Add(state.total, hn::ShiftRightSame(kept, dropped_bits))};
  }
  HWY_INLINE void store(const State& state, const std::int32_t* bias, std::int32_t* out) const {
    PairMultiplier::store(state.total, bias, out);
  }
};

#endif

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2

/// Bytes, four to a 32-bit lane, by VNNI. Highway 1.0 has no operation for that.
struct QuadMultiplier : PairMultiplier {
  using Quads = hn::Vec<hn::ScalableTag<std::uint8_t>>;
  static constexpr int kWindows = 6;
  static constexpr hn::ScalableTag<std::uint8_t> operands{};

  Quads broadcast(const std::uint8_t* values) const {
    std::int32_t quad = 0;
    std::memcpy(&quad, values, sizeof quad);
    return hn::BitCast(operands, hn::Set(sums, quad));
  }
  Quads load(const std::uint8_t* values) const {
    const hn::Rebind<std::uint8_t, hn::ScalableTag<std::int32_t>> singles;
    return hn::BitCast(operands, hn::PromoteTo(sums, hn::LoadU(singles, values)));
  }
  HWY_INLINE void add(Sums& sum, Quads values, Quads weights) const {
    // GCC keeps a sum in memory if an asm statement writes to it where it lies in an array.
    auto lanes = sum.raw;
#if HWY_TARGET == HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(lanes) : "v"(values.raw), "v"(weights.raw));
#else
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(lanes) : "x"(values.raw), "x"(weights.raw));
#endif
    sum.raw = lanes;
  }
#if HWY_TARGET == HWY_AVX3
  /// Takes lane 0 of each of four vectors, then lane 1 of each, and so on.
  HWY_INLINE void put_in_order(Sums (&four)[4]) const {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    // Zipping the first with the third and the second with the fourth, twice over, does that.
    const __m512i a = _mm512_permutex2var_epi32(four[0].raw, low, four[2].raw);
    const __m512i b = _mm512_permutex2var_epi32(four[0].raw, high, four[2].raw);
    const __m512i c = _mm512_permutex2var_epi32(four[1].raw, low, four[3].raw);
    const __m512i d = _mm512_permutex2var_epi32(four[1].raw, high, four[3].raw);
    four[0].raw = _mm512_permutex2var_epi32(a, low, c);
    four[1].raw = _mm512_permutex2var_epi32(a, high, c);
    four[2].raw = _mm512_permutex2var_epi32(b, low, d);
    four[3].raw = _mm512_permutex2var_epi32(b, high, d);
  }
#endif
};

#endif

template <typename Sum>
constexpr int kLanes = static_cast<int>(hn::MaxLanes(hn::ScalableTag<Sum>()));

/// AVX-512 has twice the registers.
constexpr int kMostGroups = HWY_TARGET == HWY_AVX3 ? 4 : 2;

/// Sums kWindows windows by kGroups groups of filters, all in registers.
template <int kWindows, int kGroups, bool kDepthwise, typename Multiplier, typename Operand,
          typename Sum>
HWY_INLINE void multiply_block(const Multiplier& multiplier, const DotJob<Operand, Sum>& job,
                               std::size_t window, int group) {
  constexpr std::size_t kStepSize = hn::MaxLanes(Multiplier::operands);
  // One load of bytes then serves four groups, where each would else have to widen its own.
  constexpr bool kInterleaved = kDepthwise && sizeof(Operand) == 1 && kGroups == 4;
  const std::size_t steps = job.steps.size();
  const Operand* weights = job.weights + group * steps * kStepSize;
  const Operand* windows[kWindows];
  typename Multiplier::State states[kWindows][kGroups];
  for (int w = 0; w < kWindows; ++w) {
    windows[w] = job.values + job.origins[window + w] + (kDepthwise ? group * kLanes<Sum> : 0);
    for (int g = 0; g < kGroups; ++g) states[w][g] = multiplier.start();
  }

  std::size_t step = 0;
  do {
    const std::size_t end =
        Multiplier::kChunked ? std::min(step + job.rule.chunk_steps, steps) : steps;
    for (; step < end; ++step) {
      decltype(hn::Zero(Multiplier::operands)) filters[kGroups];
      for (int g = 0; g < kGroups; ++g) {
        filters[g] = hn::Load(Multiplier::operands, weights + (g * steps + step) * kStepSize);
      }
      for (int w = 0; w < kWindows; ++w) {
        const Operand* at = windows[w] + job.steps[step];
        if constexpr (kInterleaved) {
          const auto values = hn::LoadU(Multiplier::operands, at);
          for (int g = 0; g < kGroups; ++g) multiplier.add(states[w][g], values, filters[g]);
        } else if constexpr (kDepthwise) {
          for (int g = 0; g < kGroups; ++g)
            multiplier.add(states[w][g], multiplier.load(at + g * kLanes<Sum>), filters[g]);
        } else {
          const auto values = multiplier.broadcast(at);
          for (int g = 0; g < kGroups; ++g) multiplier.add(states[w][g], values, filters[g]);
        }
      }
    }
    if constexpr (Multiplier::kChunked) {
      for (int w = 0; w < kWindows; ++w) {
        for (int g = 0; g < kGroups; ++g) multiplier.end_chunk(states[w][g]);
      }
    }
  } while (step < steps);

  // If this stayed a loop, all states would go through memory.
#pragma GCC unroll 8
  for (int w = 0; w < kWindows; ++w) {
    if constexpr (kInterleaved) multiplier.put_in_order(states[w]);
#pragma GCC unroll 4
    for (int g = 0; g < kGroups; ++g) {
      const int filter = (group + g) * kLanes<Sum>;
      multiplier.store(states[w][g], job.bias + filter,
                       job.sums + (window + w) * job.filters + filter);
    }
  }
}

/// Takes its arguments by value, so that the compiler need not read them again after each store.
template <int kGroups, bool kDepthwise, typename Multiplier, typename Job>
HWY_NOINLINE DSE_KEEP_IN_REGISTERS void multiply_groups(const Multiplier multiplier, const Job job,
                                                        int group) {
  // Each window's address takes a general register, of which there are few to spare.
  constexpr int kMostWindows = 8;
  constexpr int kWindows = std::min(Multiplier::kWindows * kMostGroups / kGroups, kMostWindows);
  std::size_t window = 0;
  // If half a block or more is left, the last block goes over some windows again.
  for (const std::size_t count = job.origins.size();
       count >= kWindows && window + (kWindows + 1) / 2 <= count; window += kWindows) {
    multiply_block<kWindows, kGroups, kDepthwise>(multiplier, job,
                                                  std::min(window, count - kWindows), group);
  }
  for (; window < job.origins.size(); ++window) {
    multiply_block<1, kGroups, kDepthwise>(multiplier, job, window, group);
  }
}

/// The last group runs first, since its spare lanes overwrite sums that the other groups then fill.
template <bool kDepthwise, typename Multiplier, typename Operand, typename Sum>
void multiply_as(const Multiplier& multiplier, const DotJob<Operand, Sum>& job) {
  int group = (job.filters + kLanes<Sum> - 1) / kLanes<Sum>;
  if (group % 2 == 1) multiply_groups<1, kDepthwise>(multiplier, job, --group);
  if (group % kMostGroups == 2) multiply_groups<2, kDepthwise>(multiplier, job, group -= 2);
  while (group > 0) multiply_groups<kMostGroups, kDepthwise>(multiplier, job, group -= kMostGroups);
}

template <typename Multiplier, typename Job>
void multiply(const Multiplier& multiplier, const Job& job) {
  if (job.is_depthwise)
    multiply_as<true>(multiplier, job);
  else
    multiply_as<false>(multiplier, job);
}

template <typename Real>
void multiply_reals(const DotJob<Real, Real>& job) {
  multiply(RealMultiplier<Real>{}, job);
}

void multiply_signs(const DotJob<std::uint32_t, std::int32_t>& job) {
#if HWY_TARGET == HWY_AVX3
  if (__builtin_cpu_supports("avx512vpopcntdq"))
    return multiply(SignMultiplier<true>{job.rule.sum_shift}, job);
#endif
  multiply(SignMultiplier<false>{job.rule.sum_shift}, job);
}

void multiply_longs(const DotJob<Raw, Raw>& job) {
  const LongMultiplier exact{job.rule.sum_shift};
  const int dropped_bits = job.rule.dropped_bits;
  const RoundingOffset offset = rounding_offset(dropped_bits, job.rule.rounding);
  if (dropped_bits == 0) {
    multiply(exact, job);
  } else if (offset.if_negative == 0 && offset.if_odd == 0) {
    multiply(RoundingMultiplier<false>{exact, dropped_bits, offset}, job);
  } else {
    multiply(RoundingMultiplier<true>{exact, dropped_bits, offset}, job);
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

/// Without VNNI, a product of bytes could saturate, so they take the kernel of 16-bit pairs.
DotKernel<std::uint8_t, std::int32_t> quad_kernel() {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  if (HWY_TARGET == HWY_AVX3 ? __builtin_cpu_supports("avx512vnni")
                             : __builtin_cpu_supports("avxvnni")) {
    return {kLanes<std::int32_t>,
            [](const DotJob<std::uint8_t, std::int32_t>& job)
                HWY_ATTR { multiply(QuadMultiplier{{job.rule.sum_shift}}, job); },
            kMostGroups == 4};
  }
#endif
  return {};
}

}  // namespace

const DotKernels* target_dot_kernels() {
  static const DotKernels kKernels{quad_kernel(),
                                   kPairKernel,
                                   {kLanes<std::int32_t>, multiply_signs},
                                   {kLanes<Raw>, multiply_longs},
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
