#include "models/layers/kernels/kernel.hpp"

#include <fmt/format.h>

#include "models/support/error.hpp"

namespace dse {
namespace {

[[noreturn]] void refuse_winograd(const KernelSource& source) {
  const bool is_exact = source.arithmetic.is_fixed() && !source.settled().formats.accumulator;
  const std::string reason = winograd_obstacle(source.layer())
                                 .value_or(is_exact ? "its transformed weights or sums are too wide"
                                                    : "it needs fixed point with exact sums");
  throw InputError(
      fmt::format("layer {} cannot use Winograd: {}; use im2col", source.layer().name, reason));
}

}  // namespace

template <typename Value>
KernelPointer<Value> make_kernel(const KernelSource& source, Datapath datapath) {
  if (datapath == Datapath::Winograd) {
    if constexpr (std::is_same_v<Value, Raw>) {
      if (source.settled().winograd_weights) return make_winograd_convolution(source);
    }
    refuse_winograd(source);
  }
  const Layer& layer = source.layer();
  if (layer.multiplies()) return make_convolution<Value>(source);
  if (layer.kind == LayerKind::MaxPool || layer.kind == LayerKind::AveragePool) {
    return make_pool<Value>(source);
  }
  return make_elementwise<Value>(source);
}

template KernelPointer<Raw> make_kernel(const KernelSource&, Datapath);
template KernelPointer<float> make_kernel(const KernelSource&, Datapath);
template KernelPointer<double> make_kernel(const KernelSource&, Datapath);

}  // namespace dse
