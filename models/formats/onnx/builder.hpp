#pragma once

#include <optional>
#include <vector>

#include "models/formats/onnx/refusals.hpp"
#include "models/formats/onnx/view.hpp"
#include "models/network/network.hpp"

namespace dse::onnx_import {

/// The network so far, and the ways in which a view becomes part of it.
class Builder {
 public:
  Builder(Layer input, Refusals& refusals);

  const Layer& layer_of(const View& view) const { return network_.layers[view.layer]; }

  /// Appends a layer that reads the layers of `inputs`, and returns its output as an ONNX value:
  /// element i of that is the layer's element order[i].
  View add(Layer layer, const std::vector<const View*>& inputs, Dimensions dimensions,
           const Picks& order);

  /// Whether the view's layer has this shape, and holds cell picks[i] as its element i.
  bool holds(const View& view, const Shape& shape, const Picks& picks) const;
  /// The same value on a layer for which `holds` is true: a Rearrange, if there is no other way.
  View arranged(View view, const Shape& shape, const Picks& picks);

  /// Like `add`, for a convolution: it takes the input's scaling into its weights where it can.
  View add_convolution(Layer layer, View input, Dimensions dimensions, const Picks& order);
  /// Like `add`, for a pool: the input's scaling moves behind it where it can.
  View add_pool(Layer layer, View input, Dimensions dimensions, const Picks& order);

  /// Folds the view's scaling into its own layer, if that multiplies and has no activation.
  View folded_if_direct(View view);
  /// The same value with nothing left to apply. Scaling is folded into earlier weights, through
  /// pools, sums and ReLUs where that is exact, and is otherwise noted as refused.
  View plain(View view);

  View with_relu(View view, const GraphNode& node);
  bool is_never_negative(int layer) const;

  /// Whether every layer so far works element by element, and so would suit any input shape.
  bool input_is_open() const { return input_is_open_; }
  /// The Input layer that would have spared the network its first Rearrange.
  const std::optional<Layer>& better_input() const { return better_input_; }

  Network finish(View output) &&;

 private:
  /// What the view still does to each channel of its layer; nothing if that varies by pixel.
  std::optional<std::vector<Affine>> channel_affines(const View& view) const;
  bool try_fold(View& view);
  bool can_fold(int layer, const std::vector<Affine>& affines) const;
  void fold(int layer, std::vector<Affine> affines);
  int find_or_add_rearrange(const View& view, const Shape& shape, const Picks& sources);

  Network network_;
  std::vector<bool> is_sole_reader_;  ///< for each layer, of all its inputs
  Refusals& refusals_;
  bool input_is_open_ = true;
  std::optional<Layer> better_input_;
};

}  // namespace dse::onnx_import
