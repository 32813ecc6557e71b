#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "models/layers/kernels/simd.hpp"

namespace dse {

/// A Requantiser's lines as a structure of arrays.
template <typename Lane>
class LineColumns {
 public:
  LineColumns() = default;
  /// The channels' lines are repeated to fill `count` places.
  LineColumns(const Requantiser& requantiser, std::size_t count) : shift_(requantiser.shift) {
    const bool bends = std::ranges::any_of(
        requantiser.lines, [](const BentLine& line) { return line.below != line.above; });
    for (std::size_t at = 0; at < count; ++at) {
      const auto& [bend, below, above] = requantiser.lines[at % requantiser.lines.size()];
      multipliers_.push_back(static_cast<Lane>(above.multiplier));
      offsets_.push_back(static_cast<Lane>(above.offset));
      if (!bends) continue;
      bends_.push_back(static_cast<Lane>(std::clamp<Raw>(bend, std::numeric_limits<Lane>::min(),
                                                         std::numeric_limits<Lane>::max())));
      multipliers_below_.push_back(static_cast<Lane>(below.multiplier));
      offsets_below_.push_back(static_cast<Lane>(below.offset));
    }
  }

  bool empty() const { return multipliers_.empty(); }
  LaneLines<Lane> from(std::size_t channel) const {
    const auto start = [channel](const std::vector<Lane>& column) {
      return column.empty() ? nullptr : &column[channel];
    };
    return {start(bends_),       start(multipliers_below_), start(offsets_below_),
            start(multipliers_), start(offsets_),           shift_};
  }

 private:
  std::vector<Lane> bends_;
  std::vector<Lane> multipliers_below_;
  std::vector<Lane> offsets_below_;
  std::vector<Lane> multipliers_;
  std::vector<Lane> offsets_;
  int shift_ = 0;
};

}  // namespace dse
