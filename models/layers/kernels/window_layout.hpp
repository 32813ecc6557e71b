#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "models/layers/kernels/scratch.hpp"
#include "models/layers/kernels/simd.hpp"
#include "models/network/network.hpp"

namespace dse {

/// Refuses a padded input too large to index, and a pool with a window of nothing but padding.
void check_windows(const Layer& layer, const Shape& input);

/// Where windows lie in a padded copy of some images, so that kernels can read them in place.
class WindowLayout {
 public:
  WindowLayout(const Shape& input, const Window& window);

  int channels() const { return input_.channels; }
  std::int64_t windows_per_image() const { return std::ssize(origins_); }
  /// The offset of each tap's first channel from its window's origin.
  std::span<const int> taps() const { return taps_; }
  /// For each window of an image, its cells that are not padding.
  std::span<const int> cells() const { return cells_; }

  /// Calls `visit(first, origins)` for one strip of consecutive windows after another. A strip is
  /// short enough for its results to stay in the cache.
  template <typename Visit>
  void for_each_strip(int images, Visit&& visit) const {
    std::int64_t origins[kStripWindows];
    std::int64_t first = 0;
    std::size_t count = 0;
    for (int image = 0; image < images; ++image) {
      const std::int64_t corner = image * padded_.size();
      for (std::span<const int> left = origins_; !left.empty();) {
        const std::size_t taken = std::min(left.size(), kStripWindows - count);
        for (const int origin : left.first(taken)) origins[count++] = corner + origin;
        left = left.subspan(taken);
        if (count < kStripWindows) continue;
        visit(first, std::span<const std::int64_t>(origins, count));
        first += kStripWindows;
        count = 0;
      }
    }
    if (count > 0) visit(first, std::span<const std::int64_t>(origins, count));
  }

  /// Returns the images converted to `Operand`, each padded with `fill`. Where Raws become
  /// bytes, `fill` stands for zero, and is added to every value.
  template <typename Operand, typename Value>
  const Operand* pad(const Value* values, int images, Operand fill, Scratch& scratch) const {
    if constexpr (std::is_same_v<Operand, Value>) {
      if (padded_ == input_) return values;
    }
    auto* const copy = scratch.padded.at_least<Operand>(images * padded_.size());
    if (padded_ == input_) {
      convert(values, images * input_.size(), fill, copy);
      return copy;
    }
    const std::int64_t row_size = std::int64_t{input_.width} * channels();
    const std::int64_t pitch = std::int64_t{padded_.width} * channels();
    Operand* written = copy;
    for (int image = 0; image < images; ++image) {
      for (int row = 0; row < input_.height; ++row, values += row_size) {
        Operand* const start = copy + image * padded_.size() + corner_ + row * pitch;
        std::fill(written, start, fill);
        convert(values, row_size, fill, start);
        written = start + row_size;
      }
    }
    std::fill(written, copy + images * padded_.size(), fill);
    return copy;
  }

  static constexpr std::size_t kStripWindows = 96;

 private:
  template <typename Operand, typename Value>
  void convert(const Value* values, std::int64_t count, Operand fill, Operand* operands) const {
    if constexpr (std::is_same_v<Value, Raw> && std::is_same_v<Operand, Byte>) {
      simd_->to_bytes(values, count, fill, operands);
    } else if constexpr (std::is_same_v<Value, Raw> && std::is_same_v<Operand, std::int16_t>) {
      simd_->to_shorts(values, count, operands);
    } else {
      std::copy_n(values, count, operands);
    }
  }

  Shape input_;
  Shape padded_;
  int corner_;  ///< the offset of the first value that is not padding
  std::vector<int> origins_;
  std::vector<int> taps_;
  std::vector<int> cells_;
  const RowKernels* simd_ = &row_kernels();
};

}  // namespace dse
