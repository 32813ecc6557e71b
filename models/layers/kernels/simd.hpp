#pragma once

#include <cstdint>
#include <span>
#include <tuple>

#include "models/layers/arithmetic.hpp"
#include "models/number/fixed.hpp"

// The inner loops, compiled once for each instruction set and chosen at run time. Every set gives
// the same bits.

namespace dse {

/// The most bits that a product can lose in a 64-bit lane.
constexpr int kMostDroppedBits = 62;
/// One floating-point addition converts integers of up to this many bits from a double to a Raw.
constexpr int kStickyBits = 52;

/// A value of a format of at most 8 bits, less that format's lowest.
using Byte = std::uint8_t;

/// What happens between multiplying and adding the bias; see SumPlan.
struct ProductRule {
  int dropped_bits = 0;
  Rounding rounding = Rounding::Down;
  int sum_shift = 0;
  /// For 16-bit operands that drop bits: how many steps the lanes can take before they overflow.
  int chunk_steps = 0;
};

/// Multiplies some windows by every filter. A step takes one operand from each window, or as many
/// neighbours as make 32 bits. Bytes are unsigned as values, and two's complement as weights.
/// Unsigned words hold the signs of 32 values or weights, and a sum counts those that differ, times
/// -2.
template <typename Operand, typename Sum>
struct DotJob {
  const Operand* values;
  std::span<const std::int64_t> origins;  ///< each window's offset in `values`
  std::span<const int> steps;             ///< offsets from an origin
  const Operand* weights;                 ///< [group of filters][step][lane][operand of the step]
  const Sum* bias;                        ///< [group of filters][lane]
  int filters;
  bool is_depthwise;  ///< whether filter f reads f values further on; steps then take one operand
  ProductRule rule;
  Sum* sums;  ///< [window][filter], with room for one more group
};

template <typename Operand, typename Sum>
struct DotKernel {
  int lanes = 0;  ///< filters in a group; 0 if the processor has no such kernel
  void (*run)(const DotJob<Operand, Sum>&) = nullptr;
  /// Whether depthwise filters are interleaved wherever they make four groups: filter 4i + j of
  /// those is then in lane i of group j, with its weight as operand j of the step.
  bool interleaves = false;
};

using DotKernels =
    std::tuple<DotKernel<std::uint8_t, std::int32_t>, DotKernel<std::int16_t, std::int32_t>,
               DotKernel<std::uint32_t, std::int32_t>, DotKernel<Raw, Raw>, DotKernel<float, float>,
               DotKernel<double, double>>;

const DotKernels& dot_kernels();

/// An activation and a cast, for values with enough headroom in their SIMD lanes.
struct LaneCast {
  bool relu = false;
  int left_shift = 0;
  int right_shift = 0;
  RoundingOffset offset;
  Raw low = 0;
  Raw high = 0;
  Overflow overflow = Overflow::Wrap;
};

/// Returns the count of values that overflowed.
template <typename From, typename To>
using CastKernel = std::int64_t (*)(const LaneCast&, const From*, std::int64_t count, To*);

template <typename Value>
using MaxKernel = void (*)(const Value* values, std::span<const std::int64_t> origins,
                           std::span<const int> taps, int channels, Value* greatest);

/// A Requantiser's lines, for values and multipliers of 32 bits and results that fit a Lane. Each
/// array has an element for each value.
template <typename Lane>
struct LaneLines {
  const Lane* bends = nullptr;  ///< null if no line bends
  const Lane* multipliers_below = nullptr;
  const Lane* offsets_below = nullptr;
  const Lane* multipliers = nullptr;
  const Lane* offsets = nullptr;
  int shift = 0;
};

/// Some channels of some pixels, on their way from sums to bytes.
struct ByteTile {
  const std::int32_t* sums = nullptr;  ///< [pixel][channel], with a Buffer's spare room
  std::int64_t pixels = 0;
  int channels = 0;
  Byte* out = nullptr;
  std::int64_t out_pitch = 0;  ///< from one pixel to the next
};

/// All of a layer's last steps: lines if it has any, a clamp, and a cast that saturates.
struct ByteEnding {
  Raw floor = 0;
  Raw ceiling = 0;
  LaneCast cast;
  Raw lowest = 0;  ///< the value of a byte of 0
};

/// The lines have an element for each of the tile's channels. Returns the count of values that
/// saturated.
template <typename Lane>
using ByteKernel = std::int64_t (*)(const ByteEnding&, const LaneLines<Lane>&, const ByteTile&);

/// Sums the bytes of two tensors, each times a factor, and an offset.
struct ByteSum {
  std::int32_t first_factor = 1;
  std::int32_t second_factor = 1;
  std::int32_t offset = 0;
};

/// For a quantiser that rounds ties to even.
template <typename Real>
using QuantiseKernel = void (*)(const Quantiser&, std::span<Real> values);

struct RowKernels {
  std::tuple<CastKernel<std::int32_t, std::int32_t>, CastKernel<std::int32_t, Raw>,
             CastKernel<Raw, Raw>>
      cast;
  /// For bytes, both arrays need a Buffer's spare room.
  std::tuple<MaxKernel<Byte>, MaxKernel<Raw>, MaxKernel<float>, MaxKernel<double>> max;
  std::tuple<ByteKernel<std::int32_t>, ByteKernel<Raw>> end_in_bytes;
  void (*add_bytes)(const ByteSum&, const Byte* first, const Byte* second,
                    std::span<std::int32_t> sums);
  /// Negative zero becomes zero too.
  void (*rectify)(const float* values, std::span<float> out);
  void (*clip)(std::span<float> values, float low, float high);
  std::tuple<QuantiseKernel<float>, QuantiseKernel<double>> quantise;
  void (*apply_lines)(const LaneLines<Raw>&, std::span<const Raw> values, Raw* out);
  void (*clamp)(std::span<Raw> values, Raw low, Raw high);
  /// Adds `lift` to each value.
  void (*to_bytes)(const Raw*, std::int64_t count, std::uint8_t lift, std::uint8_t*);
  void (*from_bytes)(const Byte*, std::int64_t count, std::uint8_t lift, Raw*);
  void (*to_shorts)(const Raw*, std::int64_t count, std::int16_t*);
  /// Writes 2 floor(real * scale), plus 1 if the floor dropped anything. Returns whether every
  /// result is a number of at most kStickyBits bits.
  bool (*to_sticky)(std::span<const double> reals, double scale, Raw*);
  void (*widen_range)(std::span<const float>, Range&);
};

const RowKernels& row_kernels();

struct MinifloatCast;

inline constexpr int kMinifloatLanes = 8;

/// Each kernel casts every result. The rows are a multiple of kMinifloatLanes long.
struct MinifloatKernels {
  void (*multiply)(const MinifloatCast&, double value, const double* weights,
                   std::span<double> products);
  void (*add)(const MinifloatCast&, const double* terms, std::span<double> sums);
};

const MinifloatKernels& minifloat_kernels();

}  // namespace dse
