#include "models/layers/kernels/byte_cast.hpp"

#include <algorithm>
#include <limits>

#include "models/layers/kernels/scratch.hpp"

namespace dse {
namespace {

constexpr int kSumBits = 32;

bool changes_sums(const Requantiser& requantiser) {
  return requantiser.shift != 0 || std::ranges::any_of(requantiser.lines, [](const BentLine& line) {
           return line.below != Line{} || line.above != Line{};
         });
}

}  // namespace

std::optional<Byte> byte_lift(const FixedFormat& format) {
  return format.width <= 8 ? std::optional(static_cast<Byte>(-raw_range(format).low))
                           : std::nullopt;
}

std::optional<ByteCast> ByteCast::of(const Arithmetic& arithmetic, int layer,
                                     const ExactValues& values) {
  const FixedFormat& format = arithmetic.output_format(layer);
  const bool saturates =
      format.overflow == Overflow::Saturate || format.overflow == Overflow::Symmetric;
  if (!byte_lift(format) || !saturates || values.bits >= kSumBits) return std::nullopt;

  const OutputCast<Raw> steps(arithmetic, layer, values);
  const FixedCast& last = steps.requantiser_ ? steps.requantiser_->to_output() : steps.cast_;
  if (last.lane_bits() > kMaxWidth) return std::nullopt;
  ByteCast made;
  made.is_wide_ = last.lane_bits() > kSumBits;
  made.counts_overflows_ = steps.counts_overflows_;
  made.ending_ = {last.in_lanes().relu ? 0 : std::numeric_limits<std::int32_t>::min(),
                  std::numeric_limits<std::int32_t>::max(), last.in_lanes(),
                  static_cast<Raw>(raw_range(format).low)};
  if (!steps.requantiser_) return made;

  const Requantiser& requantiser = arithmetic.layers[layer].requantiser.value();
  const bool takes_sums_whole = requantiser.input.fraction_bits() == values.fraction_bits &&
                                cast_range(requantiser.input).holds(values.range);
  if (!takes_sums_whole || !steps.requantiser_->is_in_lanes()) return std::nullopt;
  made.is_wide_ |= requantiser.shift >= kSumBits;
  made.ending_.floor = static_cast<Raw>(steps.requantiser_->limits().low);
  made.ending_.ceiling = static_cast<Raw>(steps.requantiser_->limits().high);
  if (!changes_sums(requantiser)) return made;
  // The last vector of channels may reach past them.
  const std::size_t count = arithmetic.network->layers[layer].shape.channels + kSpareValues;
  if (made.is_wide_)
    made.wide_lines_ = {requantiser, count};
  else
    made.lines_ = {requantiser, count};
  return made;
}

}  // namespace dse
