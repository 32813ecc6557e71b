#pragma once

#include <memory>
#include <span>
#include <type_traits>

#include "models/layers/arithmetic.hpp"
#include "models/layers/kernels/output_cast.hpp"
#include "models/layers/kernels/scratch.hpp"
#include "models/layers/window_code.hpp"

namespace dse {

/// The input shape that a kernel is built for: a layer's whole input, or one gathered window.
struct Geometry {
  Shape input;
  Window window;
  int output_channels = 0;

  constexpr Shape output() const {
    return {window.rows.output_size(input.height), window.columns.output_size(input.width),
            output_channels};
  }
};

/// What a kernel is built from.
struct KernelSource {
  const Arithmetic& arithmetic;
  int index;
  Geometry geometry;
  bool is_gathered = false;  ///< each input image is one window, already gathered

  const Layer& layer() const { return arithmetic.network->layers[index]; }
  const LayerArithmetic& settled() const { return arithmetic.layers[index]; }
  int port_channels(int port) const {
    return is<op::Concat>(layer()) ? arithmetic.network->input_shape(index, port).channels
                                   : geometry.input.channels;
  }
};

/// Whether a layer only copies its input's values to other positions.
inline bool only_moves(const Layer& layer) {
  return is<op::Rearrange, op::Pad, op::Upsample>(layer);
}

template <typename Value>
struct KernelCall {
  std::span<const Value* const> inputs;  ///< for each port, its images one after another
  int images = 0;
  Value* outputs = nullptr;  ///< floats and bytes need a Buffer's spare room, as inputs too
  /// Each gathered window's count of cells that are not padding, which the kernel cannot see.
  std::span<const int> cells;
};

/// One layer's code, for tensors of Byte, Raw, float or double. Threads may share it.
template <typename Value>
class LayerKernel {
 public:
  virtual ~LayerKernel() = default;
  virtual Overflows run(const KernelCall<Value>& call, Scratch& scratch) const = 0;
};

template <typename Value>
using KernelPointer = std::unique_ptr<const LayerKernel<Value>>;

/// Takes any layer but the input. Throws InputError if the layer cannot use `datapath`.
template <typename Value>
KernelPointer<Value> make_kernel(const KernelSource& source, Datapath datapath);

/// Both datapaths give the same bits, so software takes the one that this processor runs faster.
Datapath faster_datapath(const KernelSource& source);

// make_kernel calls one of these, each of which has its own file.

template <typename Value>
KernelPointer<Value> make_convolution(const KernelSource& source);
KernelPointer<Raw> make_winograd_convolution(const KernelSource& source);
template <typename Value>
KernelPointer<Value> make_pool(const KernelSource& source);
template <typename Value>
KernelPointer<Value> make_elementwise(const KernelSource& source);
template <typename Value>
KernelPointer<Value> make_move(const KernelSource& source);
template <typename Value>
KernelPointer<Value> make_scores(const KernelSource& source);

/// Makes Summing<Value, Sum> for a layer without weights, with a Sum that holds its exact values.
template <template <typename, typename> typename Summing, typename Value>
KernelPointer<Value> make_summing(const KernelSource& source) {
  if constexpr (std::is_same_v<Value, Raw>) {
    if (exact_values(source.arithmetic, source.index).bits > kMaxWidth) {
      return std::make_unique<Summing<Raw, Wide>>(source);
    }
  }
  return std::make_unique<Summing<Value, Value>>(source);
}

}  // namespace dse
