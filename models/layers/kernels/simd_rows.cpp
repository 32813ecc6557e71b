#include <algorithm>
#include <limits>
#include <type_traits>

#include "models/layers/kernels/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/layers/kernels/simd_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace dse::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Adding this to a small integer leaves it in the low bits of the double.
constexpr double kMagic = 0x1.8p52;

/// Calls `visit(tag, first, end)` for the whole vectors among `count` values, then for the rest
/// with vectors of one lane.
template <typename T, typename Visit>
HWY_INLINE void split_lanes(std::int64_t count, Visit visit) {
  const hn::ScalableTag<T> full;
  const std::int64_t whole = count - count % static_cast<std::int64_t>(hn::MaxLanes(full));
  visit(full, std::int64_t{0}, whole);
  if (whole < count) visit(hn::CappedTag<T, 1>(), whole, count);
}

template <typename Tag, typename To>
HWY_INLINE void store_as(Tag tag, hn::Vec<Tag> values, To* out) {
  if constexpr (std::is_same_v<hn::TFromD<Tag>, To>) {
    hn::StoreU(values, tag, out);
  } else if constexpr (hn::MaxLanes(Tag()) == 1) {
    *out = hn::GetLane(values);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<Tag> half;
    const hn::Rebind<To, hn::Half<Tag>> wide;
    hn::StoreU(hn::PromoteTo(wide, hn::LowerHalf(half, values)), wide, out);
    hn::StoreU(hn::PromoteTo(wide, hn::UpperHalf(half, values)), wide, out + hn::Lanes(wide));
#endif
  }
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> splat(Tag tag, Raw value) {
  return hn::Set(tag, static_cast<hn::TFromD<Tag>>(value));
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> rescaled(Tag tag, const LaneCast& cast, hn::Vec<Tag> values) {
  if (cast.right_shift == 0) return hn::ShiftLeftSame(values, cast.left_shift);
  auto offset = splat(tag, cast.offset.always);
  if ((cast.offset.if_negative | cast.offset.if_odd) != 0) {
    const auto negative = hn::BroadcastSignBit(values);
    const auto floor = hn::ShiftRightSame(values, cast.right_shift);
    offset = hn::Add(offset, hn::And(negative, splat(tag, cast.offset.if_negative)));
    offset = hn::Add(offset, hn::And(floor, splat(tag, cast.offset.if_odd)));
  }
  return hn::ShiftRightSame(hn::Add(values, offset), cast.right_shift);
}

template <typename Tag, typename To>
HWY_INLINE std::int64_t cast_vectors(Tag tag, const LaneCast cast, const hn::TFromD<Tag>* values,
                                     std::int64_t count, To* out) {
  const auto floor = splat(tag, cast.relu ? 0 : std::numeric_limits<hn::TFromD<Tag>>::min());
  const auto low = splat(tag, cast.low);
  const auto high = splat(tag, cast.high);
  std::int64_t overflows = 0;
  for (std::int64_t at = 0; at < count; at += hn::Lanes(tag)) {
    const auto rounded = rescaled(tag, cast, hn::Max(hn::LoadU(tag, values + at), floor));
    auto result = rounded;
    const auto outside = hn::Or(hn::Lt(rounded, low), hn::Gt(rounded, high));
    if (HWY_UNLIKELY(!hn::AllFalse(tag, outside))) {
      overflows += hn::CountTrue(tag, outside);
      if (cast.overflow == Overflow::Wrap) {
        result = hn::Add(low, hn::And(hn::Sub(rounded, low), hn::Sub(high, low)));
      } else if (cast.overflow == Overflow::Zero) {
        result = hn::IfThenZeroElse(outside, rounded);
      } else {
        result = hn::Min(hn::Max(rounded, low), high);
      }
    }
    store_as(tag, result, out + at);
  }
  return overflows;
}

template <typename From, typename To>
std::int64_t cast_row(const LaneCast& cast, const From* values, std::int64_t count, To* out) {
  std::int64_t overflows = 0;
  split_lanes<From>(count, [&](auto tag, std::int64_t first, std::int64_t end) HWY_ATTR {
    overflows += cast_vectors(tag, cast, values + first, end - first, out + first);
  });
  return overflows;
}

template <typename Value>
void max_windows(const Value* values, std::span<const std::int64_t> origins,
                 std::span<const int> taps, int channels, Value* greatest) {
  split_lanes<Value>(channels, [=](auto tag, std::int64_t first, std::int64_t end) HWY_ATTR {
    Value* out = greatest;
    for (const std::int64_t origin : origins) {
      for (std::int64_t channel = first; channel < end; channel += hn::Lanes(tag)) {
        const Value* window = values + origin + channel;
        auto best = hn::LoadU(tag, window);
        for (const int tap : taps.subspan(1)) {
          // Max would treat signed zeros and NaNs differently from one processor to the next.
          const auto next = hn::LoadU(tag, window + tap);
          best = hn::IfThenElse(hn::Gt(next, best), next, best);
        }
        hn::StoreU(best, tag, out + channel);
      }
      out += channels;
    }
  });
}

template <typename Real>
void quantise_row(const Quantiser& quantiser, std::span<Real> values) {
  split_lanes<Real>(std::ssize(values), [&](auto tag, std::int64_t at, std::int64_t end) HWY_ATTR {
    const auto step = hn::Set(tag, static_cast<Real>(quantiser.step));
    const auto low = splat(tag, quantiser.low);
    const auto high = splat(tag, quantiser.high);
    for (Real* next = values.data(); at < end; at += hn::Lanes(tag)) {
      auto steps = hn::Div(hn::LoadU(tag, next + at), step);
      steps =
          hn::IfThenElse(hn::Lt(steps, low), low, hn::IfThenElse(hn::Gt(steps, high), high, steps));
      // Adding zero drops the sign of a zero, which not every target's rounding keeps.
      hn::StoreU(hn::Mul(hn::Add(hn::Round(steps), hn::Zero(tag)), step), tag, next + at);
    }
  });
}

/// Multiplies the low 32 bits of each pair of lanes.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> product(Tag tag, hn::Vec<Tag> first, hn::Vec<Tag> second) {
  if constexpr (hn::MaxLanes(Tag()) == 1) {
    return hn::Set(tag, hn::GetLane(first) * hn::GetLane(second));
  } else {
    const hn::Repartition<std::int32_t, Tag> halves;
    return hn::MulEven(hn::BitCast(halves, first), hn::BitCast(halves, second));
  }
}

void apply_lines(const LaneLines<Raw>& lines, std::span<const Raw> values, Raw* out) {
  split_lanes<Raw>(std::ssize(values), [=](auto tag, std::int64_t at, std::int64_t end) HWY_ATTR {
    for (; at < end; at += hn::Lanes(tag)) {
      const auto value = hn::LoadU(tag, values.data() + at);
      auto multiplier = hn::LoadU(tag, lines.multipliers + at);
      auto offset = hn::LoadU(tag, lines.offsets + at);
      if (lines.bends != nullptr) {
        const auto below = hn::Lt(value, hn::LoadU(tag, lines.bends + at));
        multiplier =
            hn::IfThenElse(below, hn::LoadU(tag, lines.multipliers_below + at), multiplier);
        offset = hn::IfThenElse(below, hn::LoadU(tag, lines.offsets_below + at), offset);
      }
      const auto shifted = hn::ShiftLeftSame(product(tag, value, multiplier), lines.shift);
      hn::StoreU(hn::Add(shifted, offset), tag, out + at);
    }
  });
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> load_sums(Tag tag, const std::int32_t* sums) {
  if constexpr (std::is_same_v<hn::TFromD<Tag>, std::int32_t>)
    return hn::LoadU(tag, sums);
  else
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::int32_t, Tag>(), sums));
}

template <typename Tag>
HWY_INLINE auto low_bytes(Tag /*tag*/, hn::Vec<Tag> lanes) {
  using Bytes = hn::Rebind<Byte, Tag>;
#if HWY_TARGET == HWY_AVX3
  // Highway 1.0 takes two shuffles for this.
  if constexpr (sizeof(hn::TFromD<Tag>) == 4)
    return hn::Vec<Bytes>{_mm512_cvtepi32_epi8(lanes.raw)};
#endif
  return hn::TruncateTo(Bytes(), hn::BitCast(hn::RebindToUnsigned<Tag>(), lanes));
}

/// Writes one vector of channels in all pixels. `code_of` maps a vector of sums to its bytes.
template <typename Tag, typename CodeOf>
HWY_INLINE void write_codes(Tag tag, const ByteTile tile, int first, CodeOf code_of) {
  const hn::Rebind<Byte, Tag> bytes;
  const std::size_t count = tile.channels - first;
  const auto for_each_pixel = [&](auto store) HWY_ATTR {
#pragma GCC unroll 4
    for (std::int64_t pixel = 0; pixel < tile.pixels; ++pixel) {
      const auto codes = code_of(load_sums(tag, tile.sums + pixel * tile.channels + first));
      store(low_bytes(tag, codes), tile.out + pixel * tile.out_pitch + first);
    }
  };
  if (count >= hn::Lanes(tag)) {
    for_each_pixel([=](auto codes, Byte* out) HWY_ATTR { hn::StoreU(codes, bytes, out); });
  } else {
    for_each_pixel([=](auto codes, Byte* out)
                       HWY_ATTR { hn::BlendedStore(codes, hn::FirstN(bytes, count), bytes, out); });
  }
}

/// Ends one vector of channels, in all pixels. `line` maps a vector of sums to its scaled values.
template <typename Tag, typename Line>
HWY_INLINE std::int64_t end_channels(Tag tag, const ByteEnding ending, const ByteTile tile,
                                     int first, Line line) {
  using Vector = hn::Vec<Tag>;
  constexpr int kLaneBits = 8 * sizeof(hn::TFromD<Tag>);
  const LaneCast cast = ending.cast;
  const auto in_use = hn::FirstN(tag, tile.channels - first);
  const auto clamped =
      [line, floor = splat(tag, ending.floor), ceiling = splat(tag, ending.ceiling)](Vector sums)
          HWY_ATTR { return hn::Min(hn::Max(line(sums), floor), ceiling); };
  const Vector lowest = splat(tag, ending.lowest);
  // Few values saturate, so the first try only looks for bits that a code cannot have.
  if (cast.left_shift == 0 && (cast.offset.if_negative | cast.offset.if_odd) == 0 &&
      cast.low == ending.lowest && cast.right_shift <= kLaneBits - 10) {
    // A value that overflows its lane here turns negative, and so has such bits too.
    const Vector offset = splat(tag, cast.offset.always + (-ending.lowest << cast.right_shift));
    Vector bits = hn::Zero(tag);
    write_codes(tag, tile, first, [&](Vector sums) HWY_ATTR {
      const Vector code = hn::ShiftRightSame(hn::Add(clamped(sums), offset), cast.right_shift);
      bits = hn::Or(bits, code);
      return code;
    });
    const Vector stray = hn::AndNot(splat(tag, cast.high - cast.low), bits);
    if (hn::AllFalse(tag, hn::And(in_use, hn::Ne(stray, hn::Zero(tag))))) return 0;
  }
  Vector saturated = hn::Zero(tag);
  write_codes(tag, tile, first, [&](Vector sums) HWY_ATTR {
    const Vector rounded = rescaled(tag, cast, clamped(sums));
    const Vector kept = hn::Min(hn::Max(rounded, splat(tag, cast.low)), splat(tag, cast.high));
    saturated = hn::IfThenElse(hn::Eq(rounded, kept), saturated, hn::Add(saturated, splat(tag, 1)));
    return hn::Sub(kept, lowest);
  });
  return hn::GetLane(hn::SumOfLanes(tag, hn::IfThenElseZero(in_use, saturated)));
}

template <typename Lane>
std::int64_t end_in_bytes(const ByteEnding& ending, const LaneLines<Lane>& lines,
                          const ByteTile& tile) {
  const hn::ScalableTag<Lane> tag;
  using Vector = hn::Vec<decltype(tag)>;
  const auto on_line = [tag, shift = lines.shift](Vector value, Vector multiplier,
                                                  Vector offset) HWY_ATTR {
    if constexpr (std::is_same_v<Lane, Raw>)
      return hn::Add(hn::ShiftLeftSame(product(tag, value, multiplier), shift), offset);
    else
      return hn::Add(hn::ShiftLeftSame(hn::Mul(value, multiplier), shift), offset);
  };
  std::int64_t saturated = 0;
  for (int first = 0; first < tile.channels; first += static_cast<int>(hn::Lanes(tag))) {
    if (lines.multipliers == nullptr) {
      saturated +=
          end_channels(tag, ending, tile, first, [](Vector value) HWY_ATTR { return value; });
      continue;
    }
    const Vector multiplier = hn::LoadU(tag, lines.multipliers + first);
    const Vector offset = hn::LoadU(tag, lines.offsets + first);
    if (lines.bends == nullptr) {
      saturated += end_channels(tag, ending, tile, first, [=](Vector value) HWY_ATTR {
        return on_line(value, multiplier, offset);
      });
      continue;
    }
    const Vector bend = hn::LoadU(tag, lines.bends + first);
    const Vector multiplier_below = hn::LoadU(tag, lines.multipliers_below + first);
    const Vector offset_below = hn::LoadU(tag, lines.offsets_below + first);
    saturated += end_channels(tag, ending, tile, first, [=](Vector value) HWY_ATTR {
      const auto below = hn::Lt(value, bend);
      return on_line(value, hn::IfThenElse(below, multiplier_below, multiplier),
                     hn::IfThenElse(below, offset_below, offset));
    });
  }
  return saturated;
}

/// A pixel's last vector runs on into the next pixel, which is written later.
void max_bytes(const Byte* values, std::span<const std::int64_t> origins, std::span<const int> taps,
               int channels, Byte* greatest) {
  const hn::CappedTag<Byte, 32> tag;
  for (const std::int64_t origin : origins) {
    for (int channel = 0; channel < channels; channel += static_cast<int>(hn::Lanes(tag))) {
      auto best = hn::Zero(tag);
      for (const int tap : taps)
        best = hn::Max(best, hn::LoadU(tag, values + origin + channel + tap));
      hn::StoreU(best, tag, greatest + channel);
    }
    greatest += channels;
  }
}

void rectify(const float* values, std::span<float> out) {
  split_lanes<float>(std::ssize(out), [=](auto tag, std::int64_t at, std::int64_t end) HWY_ATTR {
    for (; at < end; at += hn::Lanes(tag)) {
      const auto value = hn::LoadU(tag, values + at);
      hn::StoreU(hn::IfThenZeroElse(hn::Le(value, hn::Zero(tag)), value), tag, out.data() + at);
    }
  });
}

// The compiler vectorises the following ones for each target.

void add_bytes(const ByteSum& sum, const Byte* HWY_RESTRICT first, const Byte* HWY_RESTRICT second,
               std::span<std::int32_t> sums) {
  const auto [first_factor, second_factor, offset] = sum;
  std::int32_t* HWY_RESTRICT const out = sums.data();
  for (std::size_t at = 0; at < sums.size(); ++at)
    out[at] = first[at] * first_factor + offset + second[at] * second_factor;
}

void clip(std::span<float> values, float low, float high) {
  for (float& value : values) value = std::min(std::max(value, low), high);
}

void from_bytes(const Byte* HWY_RESTRICT bytes, std::int64_t count, std::uint8_t lift,
                Raw* HWY_RESTRICT values) {
  for (std::int64_t at = 0; at < count; ++at) values[at] = Raw{bytes[at]} - lift;
}

void clamp_row(std::span<Raw> values, Raw low, Raw high) {
  for (Raw& value : values) value = std::min(std::max(value, low), high);
}

void to_bytes(const Raw* HWY_RESTRICT values, std::int64_t count, std::uint8_t lift,
              std::uint8_t* HWY_RESTRICT bytes) {
  for (std::int64_t at = 0; at < count; ++at)
    bytes[at] = static_cast<std::uint8_t>(values[at] + lift);
}

void to_shorts(const Raw* values, std::int64_t count, std::int16_t* shorts) {
  for (std::int64_t at = 0; at < count; ++at) shorts[at] = static_cast<std::int16_t>(values[at]);
}

bool to_sticky(std::span<const double> reals, double scale, Raw* out) {
  bool fits = true;
  split_lanes<double>(std::ssize(reals), [&](auto tag, std::int64_t at, std::int64_t end) HWY_ATTR {
    const hn::RebindToSigned<decltype(tag)> raws;
    const auto magic = hn::Set(tag, kMagic);
    const auto limit = hn::Set(tag, static_cast<double>(Raw{1} << (kStickyBits - 3)));
    auto small = hn::Lt(limit, magic);
    for (const double* values = reals.data(); at < end; at += hn::Lanes(tag)) {
      const auto scaled = hn::Mul(hn::LoadU(tag, values + at), hn::Set(tag, scale));
      small = hn::And(small, hn::Lt(hn::Abs(scaled), limit));
      const auto sticky = hn::Add(hn::Add(hn::Floor(scaled), hn::Ceil(scaled)), magic);
      hn::StoreU(hn::Sub(hn::BitCast(raws, sticky), hn::BitCast(raws, magic)), raws, out + at);
    }
    fits = fits && hn::AllTrue(tag, small);
  });
  return fits;
}

void widen_range(std::span<const float> values, Range& range) {
  split_lanes<float>(std::ssize(values), [&](auto tag, std::int64_t at, std::int64_t end) HWY_ATTR {
    auto low = hn::Set(tag, static_cast<float>(range.low));
    auto high = hn::Set(tag, static_cast<float>(range.high));
    for (; at < end; at += hn::Lanes(tag)) {
      const auto next = hn::LoadU(tag, values.data() + at);
      low = hn::Min(next, low);
      high = hn::Max(next, high);
    }
    range = {hn::GetLane(hn::MinOfLanes(tag, low)), hn::GetLane(hn::MaxOfLanes(tag, high))};
  });
}

}  // namespace

const RowKernels* target_row_kernels() {
  static constexpr RowKernels kKernels{
      .cast = {cast_row<std::int32_t, std::int32_t>, cast_row<std::int32_t, Raw>,
               cast_row<Raw, Raw>},
      .max = {max_bytes, max_windows<Raw>, max_windows<float>, max_windows<double>},
      .end_in_bytes = {end_in_bytes<std::int32_t>, end_in_bytes<Raw>},
      .add_bytes = add_bytes,
      .rectify = rectify,
      .clip = clip,
      .quantise = {quantise_row<float>, quantise_row<double>},
      .apply_lines = apply_lines,
      .clamp = clamp_row,
      .to_bytes = to_bytes,
      .from_bytes = from_bytes,
      .to_shorts = to_shorts,
      .to_sticky = to_sticky,
      .widen_range = widen_range};
  return &kKernels;
}

}  // namespace dse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dse {

HWY_EXPORT(target_row_kernels);

const RowKernels& row_kernels() { return *HWY_DYNAMIC_DISPATCH(target_row_kernels)(); }

}  // namespace dse
#endif
