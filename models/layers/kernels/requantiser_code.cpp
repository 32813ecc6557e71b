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

/// Returns an activation's bound as a value of t, if the output's saturation implements it.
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

bool is_narrow(const Requantiser& requantiser) {
  return std::max(requantiser.scaled.width, requantiser.shift + 1) <= kMaxWidth;
}

bool fits_lanes(const Requantiser& requantiser) {
  int bits = raw_range(requantiser.input).signed_bits();
  for (const auto& [bend, below, above] : requantiser.lines) {
    bits = std::max({bits, signed_bits(below.multiplier), signed_bits(above.multiplier)});
  }
  return is_narrow(requantiser) && bits <= kMaxWidth / 2;
}

/// The product alone may overflow `Scaled`, but it wraps, so the final sum is still correct.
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
  if (fits_lanes(requantiser)) columns_ = {requantiser, requantiser.lines.size() + kChunk};
}

std::int64_t RequantiserCode::operator()(std::span<Raw> values) const {
  return is_narrow(*requantiser_) ? run<Raw>(values) : run<Wide>(values);
}

template <typename Scaled>
std::int64_t RequantiserCode::run(std::span<Raw> values) const {
  std::int64_t overflows = 0;
  Scaled chunk[kChunk];
  for (std::size_t first = 0; first < values.size(); first += kChunk) {
    const std::span<Scaled> scaled(chunk, std::min(kChunk, values.size() - first));
    apply_lines(values.subspan(first, scaled.size()), first % requantiser_->lines.size(), chunk);
    overflows += to_index_ ? look_up(scaled, &values[first]) : cast_clamped(scaled, &values[first]);
  }
  return overflows;
}

template <typename Scaled>
void RequantiserCode::apply_lines(std::span<const Raw> values, std::size_t channel,
                                  Scaled* out) const {
  if constexpr (std::is_same_v<Scaled, Raw>) {
    if (!columns_.empty()) return simd_->apply_lines(columns_.from(channel), values, out);
  }
  const std::span<const BentLine> lines = requantiser_->lines;
  for (const Raw value : values) {
    *out++ = on_line<Scaled>(lines[channel], requantiser_->shift, value);
    channel = channel + 1 == lines.size() ? 0 : channel + 1;
  }
}

template <typename Scaled>
std::int64_t RequantiserCode::cast_clamped(std::span<Scaled> scaled, Raw* out) const {
  if constexpr (std::is_same_v<Scaled, Raw>) {
    simd_->clamp(scaled, static_cast<Raw>(limits_.low), static_cast<Raw>(limits_.high));
  } else {
    for (Wide& value : scaled) value = std::min(std::max(value, limits_.low), limits_.high);
  }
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
    out[at] = passes_by[at] ? out[at] : table.entry_at(indices[at]);
  }
  return overflows;
}

}  // namespace dse
