#include "models/layers/kernels/requantiser_code.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace dse {
namespace {

constexpr std::size_t kChunk = 256;

ExactValues scaled_values(const Requantiser& requantiser) {
  return {.bits = requantiser.scaled.width, .fraction_bits = requantiser.scaled.fraction_bits()};
}

/// An activation's bound as a value of t, if the output reaches that far.
std::optional<Wide> saturating_bound(double bound, const FixedFormat& output, FixedFormat scaled) {
  const bool is_finer = scaled.fraction_bits() >= output.fraction_bits();
  if (!std::isfinite(bound) || !(is_finer || bound == 0)) return std::nullopt;
  const Cast level = cast_real(bound, output);
  const RawRange ends = cast_range(output);
  const bool is_end = level.raw == ends.low || level.raw == ends.high;
  if (level.overflowed || !is_end) return std::nullopt;
  scaled.overflow = Overflow::Saturate;
  return cast(level.raw, output.fraction_bits(), scaled).raw;
}

RawRange limits_of(const Requantiser& requantiser, const FixedFormat& output, const Range& bounds) {
  const RawRange all = raw_range(requantiser.scaled);
  const auto limit = [&](const std::optional<Wide>& given, double bound, Wide otherwise) {
    return given ? *given : saturating_bound(bound, output, requantiser.scaled).value_or(otherwise);
  };
  return {limit(requantiser.low, bounds.low, all.low),
          limit(requantiser.high, bounds.high, all.high)};
}

/// The product alone may outgrow `Scaled`, so it wraps; the sum is right.
template <typename Scaled>
Scaled on_line(const BentLine& bent, int shift, Raw value) {
  using Bits = std::conditional_t<std::is_same_v<Scaled, Raw>, std::uint64_t, unsigned __int128>;
  const Line& line = value >= bent.bend ? bent.above : bent.below;
  const Bits product = static_cast<Bits>(value) * static_cast<Bits>(line.multiplier);
  return static_cast<Scaled>((product << shift) + static_cast<Bits>(line.offset));
}

}  // namespace

RequantiserCode::RequantiserCode(const Requantiser& requantiser, const FixedFormat& output,
                                 const Range& bounds)
    : requantiser_(&requantiser),
      limits_(limits_of(requantiser, output, bounds)),
      to_output_(scaled_values(requantiser), Activation::None, output) {
  if (requantiser.table) {
    to_index_.emplace(scaled_values(requantiser), Activation::None, requantiser.table->index);
  }
}

std::int64_t RequantiserCode::operator()(std::span<Raw> values) const {
  const bool is_narrow = std::max(requantiser_->scaled.width, requantiser_->shift + 1) <= kMaxWidth;
  return is_narrow ? run<Raw>(values) : run<Wide>(values);
}

template <typename Scaled>
std::int64_t RequantiserCode::run(std::span<Raw> values) const {
  const std::span<const BentLine> lines = requantiser_->lines;
  const int shift = requantiser_->shift;
  std::int64_t overflows = 0;
  std::size_t channel = 0;
  Scaled chunk[kChunk];
  for (std::size_t first = 0; first < values.size(); first += kChunk) {
    const std::span<Scaled> scaled(chunk, std::min(kChunk, values.size() - first));
    for (std::size_t at = 0; at < scaled.size(); ++at) {
      scaled[at] = on_line<Scaled>(lines[channel], shift, values[first + at]);
      channel = channel + 1 == lines.size() ? 0 : channel + 1;
    }
    overflows += to_index_ ? look_up(scaled, &values[first]) : cast_clamped(scaled, &values[first]);
  }
  return overflows;
}

template <typename Scaled>
std::int64_t RequantiserCode::cast_clamped(std::span<Scaled> scaled, Raw* out) const {
  const auto low = static_cast<Scaled>(limits_.low);
  const auto high = static_cast<Scaled>(limits_.high);
  for (Scaled& value : scaled) value = std::min(std::max(value, low), high);
  return to_output_(scaled.data(), std::ssize(scaled), out);
}

template <typename Scaled>
std::int64_t RequantiserCode::look_up(std::span<Scaled> scaled, Raw* out) const {
  const Lookup& table = requantiser_->table.value();
  Raw indices[kChunk];
  to_index_.value()(scaled.data(), std::ssize(scaled), indices);
  bool passes_by[kChunk];
  for (std::size_t at = 0; at < scaled.size(); ++at) {
    passes_by[at] = table.only_negative && scaled[at] >= 0;
    scaled[at] = std::max<Scaled>(scaled[at], 0);
  }
  const std::int64_t overflows = table.only_negative ? cast_clamped(scaled, out) : 0;
  for (std::size_t at = 0; at < scaled.size(); ++at) {
    const Raw entry = table.entries[indices[at] & (table.entries.size() - 1)];
    out[at] = passes_by[at] ? out[at] : entry;
  }
  return overflows;
}

}  // namespace dse
