// F(2x2,3x3) and F(2,3) in integers. Each cell of a transformed tile is its own dot product over
// the channels.

#include <algorithm>
#include <numeric>

#include "models/layers/kernels/dot_products.hpp"
#include "models/layers/kernels/sum_lanes.hpp"
#include "models/layers/kernels/window_layout.hpp"

namespace dse {
namespace {

/// The window that steps from tile to tile, padded to make the last tile whole.
Axis tile_axis(const Axis& axis, int outputs) {
  return {.kernel = tile_inputs(axis),
          .stride = tile_outputs(axis),
          .pad_before = axis.pad_before,
          .pad_after = axis.pad_after + outputs % tile_outputs(axis)};
}

// These two transform `count` lines side by side, in place. A line's cells are `count` apart.

template <typename T>
void transform_inputs(T* cells, std::int64_t count) {
  for (T* line = cells; line < cells + count; ++line) {
    const auto values = winograd_inputs(line[0], line[count], line[2 * count], line[3 * count]);
    for (int k = 0; k < 4; ++k) line[k * count] = values[k];
  }
}

template <typename T>
void transform_sums(T* cells, std::int64_t count) {
  for (T* line = cells; line < cells + count; ++line) {
    const auto values = winograd_outputs(line[0], line[count], line[2 * count], line[3 * count]);
    for (int k = 0; k < 2; ++k) line[k * count] = values[k];
  }
}

template <typename Operand, typename Sum>
class WinogradConvolution final : public LayerKernel<Raw> {
 public:
  WinogradConvolution(const KernelSource& source, const SumPlan& plan, const OutputCast<Raw>& cast)
      : output_(source.geometry.output()),
        tile_{tile_axis(source.geometry.window.rows, output_.height),
              tile_axis(source.geometry.window.columns, output_.width)},
        layout_(source.geometry.input, tile_),
        doublings_(winograd_axes(source.geometry.window)),
        sum_shift_(plan.sum_shift),
        bias_(plan.bias.begin(), plan.bias.end()),
        cast_(cast) {
    const std::vector<Raw>& weights = source.settled().winograd_weights->values;
    std::vector<int> channels(layout_.channels());
    std::iota(channels.begin(), channels.end(), 0);
    for (std::size_t cell = 0; cell < layout_.taps().size(); ++cell) {
      const auto weight = [&](std::size_t filter, std::size_t channel) {
        return weights[(filter * tile_.taps() + cell) * channels.size() + channel];
      };
      products_.emplace_back(channels, weight, std::vector<Sum>(bias_.size()), ProductRule{});
    }
    for (std::size_t tile = 0; tile < WindowLayout::kStripWindows; ++tile) {
      tile_origins_.push_back(static_cast<std::int64_t>(tile * channels.size()));
    }
  }

  Overflows run(const KernelCall<Raw>& call, Scratch& scratch) const override {
    const Operand* values = layout_.pad(call.inputs[0], call.images, Operand{0}, scratch);
    const std::int64_t count = call.images * output_.size();
    Sum* sums = scratch.sums.at_least<Sum>(count);
    layout_.for_each_strip(call.images, [&](std::int64_t first, auto origins) {
      const Operand* inputs = transformed_inputs(values, origins, scratch);
      const Sum* tiles = tile_sums(inputs, std::ssize(origins), scratch);
      place(tiles, first, std::ssize(origins), sums);
    });
    return {.output = cast_(sums, count, call.outputs)};
  }

 private:
  /// Returns the values as [tile row][tile column][tile][channel].
  const Operand* transformed_inputs(const Operand* values, std::span<const std::int64_t> origins,
                                    Scratch& scratch) const {
    const std::int64_t plane = std::ssize(origins) * layout_.channels();
    auto* const cells = scratch.tile_inputs.at_least<Operand>(tile_.taps() * plane);
    Operand* next = cells;
    for (const int tap : layout_.taps()) {
      for (const std::int64_t origin : origins) {
        next = std::copy_n(values + origin + tap, layout_.channels(), next);
      }
    }
    const std::int64_t row_size = tile_.columns.kernel * plane;
    if (tile_.rows.kernel > 1) transform_inputs(cells, row_size);
    for (int row = 0; row < tile_.rows.kernel && tile_.columns.kernel > 1; ++row) {
      transform_inputs(cells + row * row_size, plane);
    }
    return cells;
  }

  /// Returns [tile row][tile column][tile][filter], with the outputs in the first rows and columns.
  const Sum* tile_sums(const Operand* inputs, std::int64_t tiles, Scratch& scratch) const {
    const std::int64_t plane = tiles * output_.channels;
    auto* const cells = scratch.tile_sums.at_least<Sum>(tile_.taps() * plane);
    for (int cell = 0; cell < tile_.taps(); ++cell) {
      products_[cell](inputs + cell * tiles * layout_.channels(),
                      std::span(tile_origins_).first(tiles), cells + cell * plane);
    }
    const std::int64_t row_size = tile_.columns.kernel * plane;
    if (tile_.rows.kernel > 1) transform_sums(cells, row_size);
    for (int row = 0; row < tile_.rows.stride && tile_.columns.kernel > 1; ++row) {
      transform_sums(cells + row * row_size, plane);
    }
    return cells;
  }

  /// Puts the tiles' outputs in their images, dropping those past an odd edge.
  void place(const Sum* cells, std::int64_t first, std::int64_t tiles, Sum* images) const {
    const int tiles_across = ceil_div(output_.width, tile_.columns.stride);
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      Sum* image = images + (first + tile) / layout_.windows_per_image() * output_.size();
      const auto in_image = static_cast<int>((first + tile) % layout_.windows_per_image());
      const int top = in_image / tiles_across * tile_.rows.stride;
      const int left = in_image % tiles_across * tile_.columns.stride;
      const int height = std::min(tile_.rows.stride, output_.height - top);
      const int width = std::min(tile_.columns.stride, output_.width - left);
      for (std::int64_t row = 0; row < height; ++row) {
        for (int column = 0; column < width; ++column) {
          const std::int64_t cell = row * tile_.columns.kernel + column;
          add_bias(cells + (cell * tiles + tile) * output_.channels,
                   image + ((top + row) * output_.width + left + column) * output_.channels);
        }
      }
    }
  }

  void add_bias(const Sum* doubled, Sum* sums) const {
    std::transform(bias_.begin(), bias_.end(), doubled, sums,
                   [down = doublings_, up = sum_shift_](Sum bias, Sum sum) {
                     return (sum >> down << up) + bias;
                   });
  }

  Shape output_;
  Window tile_;
  WindowLayout layout_;
  int doublings_;
  int sum_shift_;
  std::vector<Sum> bias_;
  OutputCast<Raw> cast_;
  std::vector<DotProducts<Operand, Sum>> products_;  ///< for each cell of a tile
  std::vector<std::int64_t> tile_origins_;
};

Lanes winograd_lanes(const KernelSource& source, const OutputCast<Raw>& cast) {
  const Arithmetic& arithmetic = source.arithmetic;
  const WeightTable& weights = source.settled().winograd_weights.value();
  return fastest_lanes({.input = raw_range(arithmetic.input_format(source.index)).signed_bits() +
                                 winograd_axes(source.geometry.window),
                        .weight = weights.bits,
                        .product_sum = winograd_sum_bits(arithmetic, source.index, weights).value(),
                        .result = cast.lane_bits()},
                       {});
}

}  // namespace

Datapath faster_datapath(const KernelSource& source) {
  // The transforms pay only where many products share them, and not on a map of a few tiles.
  constexpr int kLeastChannels = 48;
  constexpr int kLeastSide = 6;
  const Shape output = source.geometry.output();
  if (!source.settled().winograd_weights || source.settled().make_foreign_code ||
      winograd_axes(source.geometry.window) < 2 ||
      std::min(output.height, output.width) < kLeastSide ||
      std::min(source.geometry.input.channels, output.channels) < kLeastChannels)
    return Datapath::Im2col;
  // Transformed values are too wide to go four to a lane, which gains about as much.
  const SumLanes direct = sum_lanes(source);
  return !direct.take_quads() && winograd_lanes(source, direct.finish.output) ==
                                     fastest_lanes(direct.widths, direct.rule)
             ? Datapath::Winograd
             : Datapath::Im2col;
}

KernelPointer<Raw> make_winograd_convolution(const KernelSource& source) {
  const SumPlan plan = plan_sums(source.arithmetic, source.index);
  const OutputCast<Raw> cast(source.arithmetic, source.index, plan.sums);
  const auto make = [&]<typename Operand, typename Sum>(Operand, Sum) -> KernelPointer<Raw> {
    return std::make_unique<WinogradConvolution<Operand, Sum>>(source, plan, cast);
  };
  return with_lanes(winograd_lanes(source, cast), make);
}

}  // namespace dse
