// Convolutions and dense layers from bytes to bytes. The filters come in panels, and a panel's sums
// become bytes while they are still in the first cache.

#include <algorithm>
#include <cstring>

#include "models/layers/kernels/byte_cast.hpp"
#include "models/layers/kernels/byte_kernels.hpp"
#include "models/layers/kernels/dot_products.hpp"
#include "models/layers/kernels/sum_lanes.hpp"
#include "models/layers/kernels/window_layout.hpp"
#include "models/layers/value_range.hpp"

namespace dse {
namespace {

constexpr int kPanelFilters = 64;
constexpr int kSignsInAWord = 32;

template <typename Operand>
class Panels {
 public:
  /// `weights` is [filter][tap][channel of its group].
  template <typename Weight>
  Panels(const WindowLayout& layout, int groups, const std::vector<Weight>& weights,
         const std::vector<std::int32_t>& bias, const ProductRule& rule, ByteCast cast)
      : filters_(static_cast<int>(bias.size())), cast_(std::move(cast)) {
    const int group_channels = layout.channels() / groups;
    const bool is_depthwise = groups > 1 && group_channels == 1;
    const int group_filters = is_depthwise ? filters_ : filters_ / groups;
    std::vector<int> offsets;
    for (const int tap : layout.taps()) {
      for (int channel = 0; channel < group_channels; ++channel) offsets.push_back(tap + channel);
    }
    for (int first = 0; first < filters_; first += panels_.back().filters) {
      const int count = std::min(kPanelFilters, group_filters - first % group_filters);
      const auto weight = [&](int member, std::size_t k) {
        return weights[(first + member) * offsets.size() + k];
      };
      panels_.push_back({first,
                         count,
                         is_depthwise ? first : first / group_filters * group_channels,
                         {offsets,
                          weight,
                          {bias.begin() + first, bias.begin() + first + count},
                          rule,
                          is_depthwise}});
    }
  }

  Overflows run(const WindowLayout& layout, const Operand* values, const KernelCall<Byte>& call,
                Scratch& scratch) const {
    auto* const sums =
        scratch.sums.at_least<std::int32_t>(WindowLayout::kStripWindows * kPanelFilters);
    Overflows overflows;
    layout.for_each_strip(call.images, [&](std::int64_t first, auto origins) {
      for (const Panel& panel : panels_) {
        panel.products(values + panel.first_channel, origins, sums);
        overflows.output += cast_({sums, std::ssize(origins), panel.filters,
                                   call.outputs + first * filters_ + panel.first_filter, filters_},
                                  panel.first_filter);
      }
    });
    return overflows;
  }

 private:
  struct Panel {
    int first_filter = 0;
    int filters = 0;
    int first_channel = 0;
    DotProducts<Operand, std::int32_t> products;
  };

  int filters_;
  std::vector<Panel> panels_;
  ByteCast cast_;
};

/// The values are multiplied as they are stored, with their lift, which the biases make up for.
template <typename Operand>
class ByteConvolution final : public LayerKernel<Byte> {
 public:
  ByteConvolution(const KernelSource& source, const SumLanes& lanes, ByteCast cast)
      : layout_(source.geometry.input, source.geometry.window),
        lift_(byte_lift(source.arithmetic.input_format(source.index)).value()),
        panels_(layout_, source.layer().groups, source.settled().weights.values,
                bias_for_lifted(lanes.plan, source.settled().weights.values, lift_), lanes.rule,
                std::move(cast)) {}

  Overflows run(const KernelCall<Byte>& call, Scratch& scratch) const override {
    return panels_.run(layout_, layout_.pad(call.inputs[0], call.images, Operand{lift_}, scratch),
                       call, scratch);
  }

 private:
  WindowLayout layout_;
  Byte lift_;
  Panels<Operand> panels_;
};

/// For values and weights that are all -1 or 1. A sum is the count of its products, less twice the
/// count of those whose signs differ.
class SignConvolution final : public LayerKernel<Byte> {
 public:
  SignConvolution(const KernelSource& source, const SumLanes& lanes, ByteCast cast)
      : input_(source.geometry.input),
        layout_({input_.height, input_.width, ceil_div(input_.channels, kSignsInAWord)},
                source.geometry.window),
        panels_(layout_, 1, packed_weights(source.settled().weights.values),
                bias_for_signs(source, lanes.plan), lanes.rule, std::move(cast)) {}

  Overflows run(const KernelCall<Byte>& call, Scratch& scratch) const override {
    const std::int64_t pixels = call.images * input_.pixels();
    auto* const words = scratch.padded.at_least<std::uint32_t>(pixels * layout_.channels());
    pack(call.inputs[0], pixels, words);
    return panels_.run(layout_, words, call, scratch);
  }

 private:
  /// The bytes of -1 and 1 in their format of two bits.
  static constexpr Byte kMinus = 1;
  static constexpr Byte kPlus = 3;

  /// It may read a word's worth of bytes past the last.
  void pack(const Byte* bytes, std::int64_t pixels, std::uint32_t* words) const {
    for (std::int64_t pixel = 0; pixel < pixels; ++pixel, bytes += input_.channels) {
      for (int first = 0; first < input_.channels; first += kSignsInAWord) {
        std::uint64_t word = 0;
        for (int eighth = 0; eighth < kSignsInAWord; eighth += 8) {
          std::uint64_t eight = 0;
          std::memcpy(&eight, bytes + first + eighth, sizeof eight);
          // The product gathers one bit of each byte in its top byte.
          word |= ((eight >> 1 & 0x0101010101010101) * 0x0102040810204080 >> 56) << eighth;
        }
        const int count = std::min(input_.channels - first, kSignsInAWord);
        *words++ = static_cast<std::uint32_t>(word & ((std::uint64_t{1} << count) - 1));
      }
    }
  }

  std::vector<std::uint32_t> packed_weights(const std::vector<Raw>& weights) const {
    std::vector<Byte> bytes(weights.size() + kSignsInAWord);
    std::ranges::transform(weights, bytes.begin(),
                           [](Raw weight) { return weight < 0 ? kMinus : kPlus; });
    const std::int64_t taps = std::ssize(weights) / input_.channels;
    std::vector<std::uint32_t> words(taps * layout_.channels());
    pack(bytes.data(), taps, words.data());
    return words;
  }

  static std::vector<std::int32_t> bias_for_signs(const KernelSource& source, const SumPlan& plan) {
    const Wide all_alike = Wide{source.arithmetic.network->window_size(source.index)}
                           << plan.sum_shift;
    std::vector<std::int32_t> raised;
    for (const Wide bias : plan.bias) raised.push_back(static_cast<std::int32_t>(bias + all_alike));
    return raised;
  }

  Shape input_;
  WindowLayout layout_;
  Panels<std::uint32_t> panels_;
};

/// Padding would be a third value. A few channels would leave most of each word empty.
bool suits_signs(const KernelSource& source) {
  const Layer& layer = source.layer();
  return source.settled().weights.is_bipolar() &&
         gives_bipolar(source.arithmetic, layer.inputs.front()) && !is_padded(layer.window) &&
         layer.groups == 1 && source.geometry.input.channels >= kSignsInAWord / 2;
}

}  // namespace

KernelPointer<Byte> make_byte_convolution(const KernelSource& source) {
  const Layer& layer = source.layer();
  // A depthwise panel has one filter for each channel.
  if (layer.groups > 1 && layer.groups == source.geometry.input.channels &&
      layer.groups < layer.shape.channels)
    return nullptr;
  const SumLanes lanes = sum_lanes(source);
  if (lanes.finish.wrap || lanes.rule.dropped_bits > 0 || !lanes.are_short()) return nullptr;
  std::optional<ByteCast> cast = ByteCast::of(source.arithmetic, source.index, lanes.plan.sums);
  if (!cast) return nullptr;
  if (suits_signs(source))
    return std::make_unique<SignConvolution>(source, lanes, std::move(*cast));
  if (lanes.take_quads())
    return std::make_unique<ByteConvolution<Byte>>(source, lanes, std::move(*cast));
  return std::make_unique<ByteConvolution<std::int16_t>>(source, lanes, std::move(*cast));
}

}  // namespace dse
