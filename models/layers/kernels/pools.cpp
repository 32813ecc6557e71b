#include <algorithm>
#include <bit>
#include <limits>

#include "models/layers/kernels/byte_kernels.hpp"
#include "models/layers/kernels/window_layout.hpp"

namespace dse {
namespace {

/// Whether anything happens to a value once a pool has selected it.
bool changes_values(const KernelSource& source) {
  const Layer& layer = source.layer();
  const LayerFormats& formats = source.settled().formats;
  return layer.activation != Activation::None || !layer.scale.empty() || formats.has_own_output ||
         source.settled().requantiser ||
         formats.output != source.arithmetic.layers[layer.inputs[0]].formats.output;
}

template <typename Value>
class MaxPool final : public LayerKernel<Value> {
 public:
  explicit MaxPool(const KernelSource& source)
      : layout_(source.geometry.input, source.geometry.window),
        cast_(source.arithmetic, source.index),
        needs_cast_(changes_values(source)) {}

  Overflows run(const KernelCall<Value>& call, Scratch& scratch) const override {
    using Limits = std::numeric_limits<Value>;
    constexpr Value kLowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    const Value* values = layout_.pad(call.inputs[0], call.images, kLowest, scratch);
    Overflows overflows;
    layout_.for_each_strip(call.images, [&](std::int64_t first, auto origins) {
      Value* out = call.outputs + first * layout_.channels();
      max_(values, origins, layout_.taps(), layout_.channels(), out);
      if (needs_cast_)
        overflows.output += cast_(out, std::ssize(origins) * layout_.channels(), out);
    });
    return overflows;
  }

 private:
  WindowLayout layout_;
  OutputCast<Value> cast_;
  bool needs_cast_;
  MaxKernel<Value> max_ = std::get<MaxKernel<Value>>(row_kernels().max);
};

/// A byte of 0 is the lowest value, and so can stand for padding.
class ByteMaxPool final : public LayerKernel<Byte> {
 public:
  explicit ByteMaxPool(const KernelSource& source)
      : layout_(source.geometry.input, source.geometry.window) {}

  Overflows run(const KernelCall<Byte>& call, Scratch& scratch) const override {
    const Byte* values = layout_.pad(call.inputs[0], call.images, Byte{0}, scratch);
    layout_.for_each_strip(call.images, [&](std::int64_t first, auto origins) {
      max_(values, origins, layout_.taps(), layout_.channels(),
           call.outputs + first * layout_.channels());
    });
    return {};
  }

 private:
  WindowLayout layout_;
  MaxKernel<Byte> max_ = std::get<MaxKernel<Byte>>(row_kernels().max);
};

template <typename Value, typename Sum>
class AveragePool final : public LayerKernel<Value> {
 public:
  explicit AveragePool(const KernelSource& source)
      : layout_(source.geometry.input, source.geometry.window),
        count_padding_(source.layer().counts_padding()),
        cast_(source.arithmetic, source.index) {
    if constexpr (std::is_same_v<Value, Raw>) {
      extra_bits_ = exact_values(source.arithmetic, source.index).fraction_bits -
                    source.arithmetic.input_format(source.index).fraction_bits();
    }
  }

  Overflows run(const KernelCall<Value>& call, Scratch& scratch) const override {
    const Value* values = layout_.pad(call.inputs[0], call.images, Value{0}, scratch);
    const std::span<const int> cells = call.cells.empty() ? layout_.cells() : call.cells;
    const std::int64_t channels = layout_.channels();
    Overflows overflows;
    layout_.for_each_strip(call.images, [&](std::int64_t first, auto origins) {
      const std::int64_t count = std::ssize(origins) * channels;
      Sum* means = scratch.sums.at_least<Sum>(count);
      for (std::size_t window = 0; window < origins.size(); ++window) {
        const std::span<Sum> pixel(means + window * channels, channels);
        add_up(values + origins[window], pixel);
        divide(pixel, count_padding_ ? static_cast<int>(layout_.taps().size())
                                     : cells[(first + window) % cells.size()]);
      }
      overflows.output += cast_(means, count, call.outputs + first * channels);
    });
    return overflows;
  }

 private:
  void add_up(const Value* window, std::span<Sum> sums) const {
    std::copy_n(window, sums.size(), sums.begin());
    for (const int tap : layout_.taps().subspan(1)) {
      std::transform(sums.begin(), sums.end(), window + tap, sums.begin(), std::plus());
    }
  }

  void divide(std::span<Sum> sums, int cells) const {
    if constexpr (std::is_floating_point_v<Value>) {
      for (Sum& sum : sums) sum /= static_cast<Sum>(cells);
    } else {
      take_means(sums, cells, extra_bits_);
    }
  }

  WindowLayout layout_;
  bool count_padding_;
  OutputCast<Value> cast_;
  int extra_bits_ = 0;
};

}  // namespace

KernelPointer<Byte> make_byte_max_pool(const KernelSource& source) {
  return changes_values(source) ? nullptr : std::make_unique<ByteMaxPool>(source);
}

template <typename Value>
KernelPointer<Value> make_pool(const KernelSource& source) {
  if (is<op::MaxPool>(source.layer())) return std::make_unique<MaxPool<Value>>(source);
  return make_summing<AveragePool, Value>(source);
}

template KernelPointer<Raw> make_pool(const KernelSource&);
template KernelPointer<float> make_pool(const KernelSource&);
template KernelPointer<double> make_pool(const KernelSource&);

}  // namespace dse
