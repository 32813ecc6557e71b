// The layers that have no window.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/layers/kernels/kernel.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

template <typename Value, typename Sum>
class Add final : public LayerKernel<Value> {
 public:
  explicit Add(const KernelSource& source)
      : size_(source.geometry.input.size()),
        shifts_(source.layer().inputs.size()),
        cast_(make_output_cast<Value>(source)) {
    if constexpr (std::is_same_v<Value, Raw>) {
      const int fraction_bits = exact_values(source.arithmetic, source.index).fraction_bits;
      for (int port = 0; port < std::ssize(shifts_); ++port) {
        shifts_[port] =
            fraction_bits - source.arithmetic.input_format(source.index, port).fraction_bits();
      }
    }
  }

  Overflows run(const KernelCall<Value>& call, Scratch& scratch) const override {
    constexpr std::int64_t kCachedValues = 512;
    Sum* sums = scratch.sums.at_least<Sum>(kCachedValues);
    Overflows overflows;
    for (std::int64_t first = 0; first < call.images * size_; first += kCachedValues) {
      const std::int64_t count = std::min(kCachedValues, call.images * size_ - first);
      for (std::size_t port = 0; port < shifts_.size(); ++port) {
        const Value* values = call.inputs[port] + first;
        const int shift = shifts_[port];
        for (std::int64_t at = 0; at < count; ++at) {
          sums[at] = port == 0 ? aligned(values[at], shift) : sums[at] + aligned(values[at], shift);
        }
      }
      overflows.output += cast_(sums, count, call.outputs + first);
    }
    return overflows;
  }

 private:
  static Sum aligned(Sum value, int shift) {
    if constexpr (std::is_same_v<Value, Raw>) value <<= shift;
    return value;
  }

  std::int64_t size_;
  std::vector<int> shifts_;  ///< that line each port up with the finest
  OutputCast<Value> cast_;
};

/// Maps each run of `length` values to as many outputs, then casts them.
template <typename Value, typename Map>
class Mapping final : public LayerKernel<Value> {
 public:
  Mapping(const KernelSource& source, std::int64_t length, Map map)
      : size_(source.geometry.input.size()),
        length_(length),
        map_(map),
        cast_(make_output_cast<Value>(source)) {}

  Overflows run(const KernelCall<Value>& call, Scratch& /*scratch*/) const override {
    const std::int64_t count = call.images * size_;
    for (std::int64_t first = 0; first < count; first += length_) {
      map_(std::span(call.inputs[0] + first, length_), std::span(call.outputs + first, length_));
    }
    return {.output = cast_(call.outputs, count, call.outputs)};
  }

 private:
  std::int64_t size_;
  std::int64_t length_;
  Map map_;
  OutputCast<Value> cast_;
};

template <typename Value, typename Map>
KernelPointer<Value> make_mapping(const KernelSource& source, std::int64_t length, Map map) {
  return std::make_unique<Mapping<Value, Map>>(source, length, map);
}

template <typename Value>
void one_hot(std::span<const Value> scores, std::span<Value> out) {
  std::ranges::fill(out, 0);
  out[std::ranges::max_element(scores) - scores.begin()] = 1;
}

/// e^x for x <= 0. The C library picks its own by processor, and their last bits can differ.
double portable_exp(double x) {
  constexpr double kUnderflow = -746;
  constexpr int kTerms = 14;
  // ln 2 in two parts, the first short enough that its multiples are exact.
  constexpr double kLn2High = 0x1.62e42feep-1;
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  if (std::isnan(x)) return x;
  if (x < kUnderflow) return 0;
  const double halvings = std::round(x * std::numbers::log2e);
  const double rest = x - halvings * kLn2High - halvings * kLn2Low;
  double series = 1;
  for (int term = kTerms; term > 0; --term) series = 1 + series * (rest / term);
  return std::ldexp(series, static_cast<int>(halvings));
}

template <typename Real>
void softmax(std::span<const Real> scores, std::span<Real> out) {
  const double greatest = std::ranges::max(scores);
  double total = 0;
  for (std::size_t at = 0; at < scores.size(); ++at) {
    out[at] = static_cast<Real>(portable_exp(scores[at] - greatest));
    total += out[at];
  }
  for (Real& value : out) value = static_cast<Real>(value / total);
}

}  // namespace

template <typename Value>
KernelPointer<Value> make_elementwise(const KernelSource& source) {
  const Layer& layer = source.layer();
  const Shape& input = source.geometry.input;
  switch (layer.kind) {
    case LayerKind::Add:
    case LayerKind::Activation: return make_summing<Add, Value>(source);
    case LayerKind::Rearrange:
      ensure(std::ssize(layer.sources) == input.size(), "a rearrangement keeps every value");
      return make_mapping<Value>(source, input.size(), [&layer](auto values, auto out) {
        std::ranges::transform(layer.sources, out.begin(), [&](int from) { return values[from]; });
      });
    case LayerKind::Argmax: return make_mapping<Value>(source, input.channels, one_hot<Value>);
    case LayerKind::Softmax:
      if constexpr (std::is_floating_point_v<Value>) {
        return make_mapping<Value>(source, input.channels, softmax<Value>);
      }
      [[fallthrough]];
    default: broken_invariant("this layer has no kernel");
  }
}

template KernelPointer<Raw> make_elementwise(const KernelSource&);
template KernelPointer<float> make_elementwise(const KernelSource&);
template KernelPointer<double> make_elementwise(const KernelSource&);

}  // namespace dse
