#include "models/layers/kernels/network_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "models/layers/kernels/byte_cast.hpp"
#include "models/layers/kernels/byte_kernels.hpp"
#include "models/layers/real_functions.hpp"
#include "models/support/error.hpp"
#include "models/support/integers.hpp"

namespace dse {
namespace {

/// The input layer's scaling, activation and quantiser, worked out in `Real`.
template <typename Real>
std::vector<double> prepared(const Arithmetic& arithmetic, std::span<const double> images) {
  std::vector<Real> values(images.size());
  cast_input(arithmetic, images, values.data());
  return {values.begin(), values.end()};
}

std::int64_t cast_fixed_input(const Arithmetic& arithmetic, std::span<const double> images,
                              Raw* out) {
  const Layer& input = arithmetic.network->layers.front();
  const LayerFormats& formats = arithmetic.layers.front().formats;
  if (formats.has_own_output) {
    store_raws(formats, prepared<float>(arithmetic, images), out);
    return 0;
  }
  const FixedFormat& format = arithmetic.output_format(0);
  if (input.scale.empty() && is_plain(input.activation)) {
    return cast_reals(images, input.activation, format, out);
  }
  return cast_reals(prepared<double>(arithmetic, images), Activation::None, format, out);
}

}  // namespace

void check_runnable(const Network& network, std::int64_t image_size) {
  if (!network.has_weights) {
    throw InputError(
        "the network has no weights, so it has no outputs to compute; give a model file with "
        "weights, or explore this one for cycles and resources");
  }
  const Shape& input = network.layers.front().shape;
  if (image_size != input.size()) {
    throw InputError(fmt::format("each image has {} values, but the network takes {}", image_size,
                                 to_string(input)));
  }
}

template <typename Value>
NetworkCode<Value>::NetworkCode(const Arithmetic& arithmetic, std::span<const Datapath> datapaths)
    : arithmetic_(arithmetic),
      network_(*arithmetic.network),
      kernels_(network_.size()),
      byte_kernels_(network_.size()) {
  ensure(datapaths.empty() || datapaths.size() == kernels_.size(), "every layer needs a datapath");
  for (int index = 1; index < network_.size(); ++index) {
    const Layer& layer = network_.layers[index];
    const KernelSource source{
        arithmetic, index, {network_.input_shape(index), layer.window, layer.shape.channels}};
    const Datapath datapath = datapaths.empty() ? faster_datapath(source) : datapaths[index];
    if (std::is_same_v<Value, Raw> && datapath == Datapath::Im2col)
      byte_kernels_[index] = make_byte_kernel(source);
    if (!byte_kernels_[index]) kernels_[index] = make_kernel<Value>(source, datapath);
  }
}

template <typename Value>
Byte NetworkCode<Value>::lift_of(int layer) const {
  return byte_lift(arithmetic_.output_format(layer)).value();
}

template <typename Value>
Overflows NetworkCode<Value>::take_in(std::span<const double> images, HeldValues<Value>& output,
                                      Scratch& scratch) const {
  if constexpr (std::is_same_v<Value, Raw>) {
    if (network_.size() > 1 && byte_kernels_[1]) {
      // A piece stays in the first cache from its cast until it is bytes.
      constexpr int kPieceValues = 1024;
      const std::size_t piece = round_up(kPieceValues, network_.layers.front().shape.channels);
      Raw* const raws = scratch.sums.at_least<Raw>(piece);
      Byte* const bytes = output.write_bytes(std::ssize(images), lift_of(0));
      Overflows overflows;
      for (std::size_t first = 0; first < images.size(); first += piece) {
        const std::span some = images.subspan(first, std::min(piece, images.size() - first));
        overflows.output += cast_input(arithmetic_, some, raws);
        row_kernels().to_bytes(raws, std::ssize(some), lift_of(0), bytes + first);
      }
      return overflows;
    }
  }
  return {.output = cast_input(arithmetic_, images, output.write(std::ssize(images)))};
}

template <typename Value>
Overflows NetworkCode<Value>::run(int layer, std::span<HeldValues<Value>* const> inputs, int images,
                                  HeldValues<Value>& output, Scratch& scratch) const {
  const std::int64_t count = images * network_.layers[layer].shape.size();
  if constexpr (std::is_same_v<Value, Raw>) {
    if (byte_kernels_[layer]) {
      std::array<const Byte*, 2> ports{};
      for (std::size_t port = 0; port < inputs.size(); ++port)
        ports.at(port) = inputs[port]->bytes(lift_of(network_.layers[layer].inputs[port]));
      return byte_kernels_[layer]->run({ports, images, output.write_bytes(count, lift_of(layer))},
                                       scratch);
    }
  }
  std::vector<const Value*> ports;
  ports.reserve(inputs.size());
  for (HeldValues<Value>* input : inputs) ports.push_back(input->values().data());
  return kernels_[layer]->run({ports, images, output.write(count)}, scratch);
}

template <typename Value>
int NetworkCode<Value>::images_per_group() const {
  constexpr std::int64_t kCachedValues = 16384;
  constexpr std::int64_t kMostImages = 16;
  std::int64_t largest = 1;
  for (const Layer& layer : network_.layers) largest = std::max(largest, layer.shape.size());
  return static_cast<int>(std::clamp<std::int64_t>(kCachedValues / largest, 1, kMostImages));
}

template <typename Value>
std::int64_t cast_input(const Arithmetic& arithmetic, std::span<const double> images, Value* out) {
  ensure(images.size() % arithmetic.network->layers.front().shape.channels == 0,
         "images are made of whole pixels");
  if constexpr (std::is_same_v<Value, Raw>) {
    return cast_fixed_input(arithmetic, images, out);
  } else {
    return OutputCast<Value>(arithmetic, 0)(images.data(), std::ssize(images), out);
  }
}

template <typename Value>
void store_reals(const Arithmetic& arithmetic, int layer, std::span<const Value> values,
                 double* reals) {
  double step = 1;
  if constexpr (std::is_same_v<Value, Raw>) step = real_step(arithmetic.layers[layer].formats);
  const Units& units = arithmetic.network->layers[layer].units;
  for (std::size_t at = 0; at < values.size(); ++at)
    reals[at] = units.to_model(static_cast<double>(values[at]) * step, at);
}

void store_raws(const LayerFormats& formats, std::span<const double> reals, Raw* out) {
  FixedFormat nearest = std::get<FixedFormat>(formats.output);
  nearest.rounding = Rounding::HalfEven;
  nearest.overflow = Overflow::Saturate;
  std::vector<double> unscaled(reals.begin(), reals.end());
  for (double& value : unscaled) value /= formats.scale;
  cast_reals(unscaled, Activation::None, nearest, out);
}

template class NetworkCode<Raw>;
template class NetworkCode<float>;
template class NetworkCode<double>;
template std::int64_t cast_input(const Arithmetic&, std::span<const double>, Raw*);
template std::int64_t cast_input(const Arithmetic&, std::span<const double>, float*);
template std::int64_t cast_input(const Arithmetic&, std::span<const double>, double*);
template void store_reals(const Arithmetic&, int, std::span<const Raw>, double*);
template void store_reals(const Arithmetic&, int, std::span<const float>, double*);
template void store_reals(const Arithmetic&, int, std::span<const double>, double*);

}  // namespace dse
