#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "models/layers/kernels/fixed_cast.hpp"
#include "models/layers/kernels/requantiser_code.hpp"

namespace dse {

/// The last steps of every layer: its scaling, its activation, and its quantiser or the cast to its
/// output format. Calls take whole pixels, may work in place, and return the count of values that
/// overflowed.
template <typename Real>
class OutputCast {
 public:
  OutputCast(const Arithmetic& arithmetic, int layer);

  template <typename From>
  std::int64_t operator()(const From* values, std::int64_t count, Real* out) const {
    for (std::int64_t at = 0; at < count; ++at) {
      const auto value = static_cast<Real>(values[at]);
      out[at] = starts_with_relu_ && value < 0 ? 0 : value;
    }
    if (!scale_.empty()) scale(std::span(out, count));
    if (!starts_with_relu_ && layer_->activation != Activation::None)
      activate(std::span(out, count));
    if (quantises_) quantise(std::span(out, count));
    return 0;
  }

 private:
  void scale(std::span<Real> values) const;
  void activate(std::span<Real> values) const;
  void quantise(std::span<Real> values) const;

  const Layer* layer_;
  std::vector<Real> scale_;
  std::vector<Real> shift_;
  bool starts_with_relu_;
  bool quantises_;
};

template <>
class OutputCast<Raw> {
 public:
  /// For a layer that does not multiply.
  OutputCast(const Arithmetic& arithmetic, int layer);
  OutputCast(const Arithmetic& arithmetic, int layer, const ExactValues& values);

  template <typename From>
  std::int64_t operator()(const From* values, std::int64_t count, Raw* out) const {
    std::int64_t overflows = cast_(values, count, out);
    if (requantiser_) overflows = (*requantiser_)(std::span(out, count));
    return counts_overflows_ ? overflows : 0;
  }

  int lane_bits() const { return cast_.lane_bits(); }

 private:
  FixedCast cast_;
  std::optional<RequantiserCode> requantiser_;
  bool counts_overflows_;  ///< what a model's own quantiser clips is no loss
};

}  // namespace dse
