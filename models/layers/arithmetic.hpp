#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/layers/precision.hpp"
#include "models/layers/requantiser.hpp"
#include "models/layers/winograd.hpp"
#include "models/network/network.hpp"
#include "models/number/adder_graph.hpp"
#include "models/number/bit_heaps.hpp"
#include "models/support/memo.hpp"

namespace dse {

/// The integers that a fixed-point layer multiplies by on one datapath.
struct WeightTable {
  /// For im2col, the order is [filter][row][column][channel]. For Winograd, the values are (2G) g
  /// (2G)^T, with G doubled to keep them integers, as [filter][tile row][tile column][channel].
  std::vector<Raw> values;
  int bits = 0;    ///< the narrowest two's complement that holds them all
  RawRange range;  ///< with zero
  /// Counts the weights that are neither zero nor plus or minus a power of two. As constants, only
  /// these need a multiplier.
  std::int64_t nontrivial = 0;
  std::int64_t nonzero = 0;
  int constant_bits = 0;  ///< bits that all weights share, such as the low bit of -1 and 1
  /// The number of weights. For a network without weights, `values` is empty and the figures above
  /// are the worst case.
  std::int64_t count = 0;
  /// Their products with values in a range, for hardware that has them all as constants. Heaps also
  /// depend on whether they have counters.
  Memo<RawRange, AdderGraph> adders;
  Memo<std::pair<RawRange, bool>, BitHeaps> heaps;

  bool is_bipolar() const {
    return !values.empty() && nonzero == count && bits == 2 && range.magnitude() == 1;
  }
};

template <typename Value>
class LayerKernel;

/// One layer's formats, and the integer constants that follow from them.
struct LayerArithmetic {
  LayerFormats formats;

  // The rest is filled for fixed-point layers that multiply.
  WeightTable weights;
  std::optional<WeightTable> winograd_weights;  ///< where Winograd applies and sums are exact
  std::vector<Raw> bias;                        ///< in formats.bias
  /// formats.accumulator, or the narrowest format that holds every sum that these weights and this
  /// bias can give. That one may be wider than 64 bits.
  FixedFormat accumulator;

  /// A requantiser, if there is one, also applies the layer's activation.
  std::optional<Requantiser> requantiser;
  /// An Add or a Concat multiplies each input by its positive factor here, to align all inputs to
  /// one LSB. The factors are powers of two unless the inputs' scales differ.
  std::vector<Wide> port_factors;
  std::optional<SoftmaxTables> softmax;

  /// Set if another tool, such as hls4ml, builds the layer with its own casts. `infer` then runs
  /// this code, and of the fields above only `formats` and `accumulator` are filled.
  std::function<std::unique_ptr<const LayerKernel<Raw>>()> make_foreign_code;
};

/// A network with its formats: all that decides its output bits.
struct Arithmetic {
  std::shared_ptr<const Network> network;
  std::vector<LayerArithmetic> layers;

  /// Whether all layers are fixed point; otherwise all are float, or all minifloat.
  bool is_fixed() const { return std::holds_alternative<FixedFormat>(layers[0].formats.output); }
  bool is_float() const { return std::holds_alternative<FloatFormat>(layers[0].formats.output); }
  const FixedFormat& output_format(int layer) const {
    return std::get<FixedFormat>(layers[layer].formats.output);
  }
  /// The value of the output's LSB in the model's units; nothing if it differs between channels.
  std::optional<double> model_step(int layer) const;
  /// The format to which a layer casts its exact values: its requantiser's input, or its output.
  const FixedFormat& cast_format(int layer) const {
    return layers[layer].requantiser ? layers[layer].requantiser->input : output_format(layer);
  }
  const FixedFormat& input_format(int layer, int port = 0) const {
    return output_format(network->layers[layer].inputs[port]);
  }
};

/// Casts weights and biases to their formats and sizes the accumulators. Throws InputError, naming
/// the layer, for formats that cannot work together.
std::shared_ptr<const Arithmetic> settle_arithmetic(std::shared_ptr<const Network> network,
                                                    const std::vector<LayerFormats>& formats);

/// Why Winograd cannot compute a layer that multiplies, in its formats; nothing if it can.
std::optional<std::string> winograd_refusal(const Arithmetic& arithmetic, int layer);

}  // namespace dse
