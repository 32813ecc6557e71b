#include "models/formats/onnx/builder.hpp"

#include <algorithm>
#include <utility>

#include "models/network/names.hpp"
#include "models/network/passes.hpp"

namespace dse::onnx_import {
namespace {

bool only_selects_or_averages(LayerKind kind) {
  return kind == LayerKind::MaxPool || kind == LayerKind::AveragePool ||
         kind == LayerKind::Rearrange;
}

void check_parameters(const Layer& layer) {
  require_finite(layer.weights, "weights");
  require_finite(layer.bias, "bias");
}

void scale_filters(Layer& layer, const std::vector<Affine>& affines) {
  const std::size_t filter_size = layer.weights.size() / affines.size();
  for (std::size_t index = 0; index < layer.weights.size(); ++index) {
    layer.weights[index] *= affines[index / filter_size].scale;
  }
  for (std::size_t filter = 0; filter < affines.size(); ++filter) {
    layer.bias[filter] = layer.bias[filter] * affines[filter].scale + affines[filter].shift;
  }
  check_parameters(layer);
}

void scale_inputs(Layer& layer, const std::vector<Affine>& affines) {
  const std::size_t filter_size = layer.weights.size() / layer.bias.size();
  for (std::size_t index = 0; index < layer.weights.size(); ++index) {
    const Affine& affine = affines[index % affines.size()];
    layer.bias[index / filter_size] += layer.weights[index] * affine.shift;
    layer.weights[index] *= affine.scale;
  }
}

bool has_shift(const std::vector<Affine>& affines) {
  return std::ranges::any_of(affines, [](const Affine& affine) { return affine.shift != 0; });
}

/// Whether a pool, sum or activation gives the same with the scaling before it as after it.
bool commutes(const Layer& layer, const std::vector<Affine>& affines) {
  switch (layer.kind) {
    case LayerKind::MaxPool: return std::ranges::all_of(affines, &Affine::keeps_order);
    case LayerKind::AveragePool: return !layer.count_padding || !has_shift(affines);
    default: return layer.kind == LayerKind::Add || layer.kind == LayerKind::Activation;
  }
}

void forget_scaling(View& view) {
  for (Cell& cell : view.cells) cell.affine = {};
  view.scaled_by.clear();
}

}  // namespace

Builder::Builder(Layer input, Refusals& refusals)
    : network_{{std::move(input)}}, is_sole_reader_{false}, refusals_(refusals) {}

View Builder::add(Layer layer, const std::vector<const View*>& inputs, Dimensions dimensions,
                  const Picks& order) {
  check_parameters(layer);
  input_is_open_ &= layer.kind == LayerKind::Activation || layer.kind == LayerKind::Add;
  View output{.layer = network_.size(),
              .dimensions = std::move(dimensions),
              .cells = plain_cells(order),
              .batch = inputs.front()->batch};
  for (const View* input : inputs) layer.inputs.push_back(input->layer);
  layer.layout = output.layout();
  network_.layers.push_back(std::move(layer));
  is_sole_reader_.push_back(std::ranges::all_of(inputs, &View::is_sole_reader));
  return output;
}

View Builder::add_convolution(Layer layer, View input, Dimensions dimensions, const Picks& order) {
  const auto affines = channel_affines(input);
  // Padding is not shifted with the image, so the bias would have to differ at the border.
  if (affines && !(is_padded(layer.window) && has_shift(*affines))) {
    scale_inputs(layer, *affines);
  } else {
    input = plain(std::move(input));
  }
  return add(std::move(layer), {&input}, std::move(dimensions), order);
}

View Builder::add_pool(Layer layer, View input, Dimensions dimensions, const Picks& order) {
  const auto affines = channel_affines(input);
  const bool passes = affines && commutes(layer, *affines);
  if (!passes) input = plain(std::move(input));
  View output = add(std::move(layer), {&input}, std::move(dimensions), order);
  if (passes) {
    for (Cell& cell : output.cells) cell.affine = (*affines)[cell.source % affines->size()];
    output.scaled_by = input.scaled_by;
  }
  return output;
}

bool Builder::holds(const View& view, const Shape& shape, const Picks& picks) const {
  return layer_of(view).shape == shape && is_identity(picked(view.sources(), picks));
}

View Builder::arranged(View view, const Shape& shape, const Picks& picks) {
  if (view.padded_by != nullptr) refuse_padding(*view.padded_by);
  if (holds(view, shape, picks)) return view;
  const Picks sources = picked(view.sources(), picks);
  const Picks destinations = inverse(sources);
  if (input_is_open_) {
    better_input_ = network_.layers.front();
    better_input_->shape = shape;
    Picks& order = better_input_->layout.order;
    order = order.empty() ? destinations : picked(destinations, order);
    if (is_identity(order)) order.clear();
  }
  for (Cell& cell : view.cells) cell.source = destinations[cell.source];
  view.layer = find_or_add_rearrange(view, shape, sources);
  return view;
}

int Builder::find_or_add_rearrange(const View& view, const Shape& shape, const Picks& sources) {
  for (const int reader : network_.consumers(view.layer)) {
    const Layer& layer = network_.layers[reader];
    if (layer.shape == shape && layer.sources == sources) return reader;
  }
  return add({.original_name = view.moved_by != nullptr ? view.moved_by->name : "",
              .kind = LayerKind::Rearrange,
              .shape = shape,
              .sources = sources},
             {&view}, view.dimensions, view.sources())
      .layer;
}

std::optional<std::vector<Affine>> Builder::channel_affines(const View& view) const {
  if (view.padded_by != nullptr) return std::nullopt;
  const int channels = layer_of(view).shape.channels;
  std::vector<Affine> affines(channels);
  if (view.scaled_by.empty()) return affines;
  for (const Cell& cell : view.cells) affines[cell.source % channels] = cell.affine;
  for (const Cell& cell : view.cells) {
    if (affines[cell.source % channels] != cell.affine) return std::nullopt;
  }
  return affines;
}

bool Builder::can_fold(int layer, const std::vector<Affine>& affines) const {
  const Layer& target = network_.layers[layer];
  if (target.activation == Activation::Relu && !std::ranges::all_of(affines, &Affine::keeps_sign)) {
    return false;
  }
  if (target.multiplies()) return true;
  return commutes(target, affines) && is_sole_reader_[layer] &&
         std::ranges::all_of(target.inputs, [&](int input) { return can_fold(input, affines); });
}

void Builder::fold(int layer, std::vector<Affine> affines) {
  Layer& target = network_.layers[layer];
  if (target.multiplies()) {
    scale_filters(target, affines);
    return;
  }
  for (const int input : target.inputs) {
    fold(input, affines);
    for (Affine& affine : affines) affine.shift = 0;  // a sum is shifted only once
  }
}

bool Builder::try_fold(View& view) {
  const auto affines = channel_affines(view);
  if (!view.is_sole_reader || !affines || !can_fold(view.layer, *affines)) return false;
  fold(view.layer, *affines);
  forget_scaling(view);
  network_.layers[view.layer].layout = view.layout();
  return true;
}

View Builder::folded_if_direct(View view) {
  const Layer& layer = layer_of(view);
  if (layer.multiplies() && layer.activation == Activation::None) try_fold(view);
  return view;
}

View Builder::plain(View view) {
  if (view.padded_by != nullptr) refuse_padding(*view.padded_by);
  const auto is_plain = [](const Cell& cell) { return cell.affine == Affine{}; };
  if (!std::ranges::all_of(view.cells, is_plain) && !try_fold(view)) {
    for (const GraphNode* node : view.scaled_by) {
      refusals_.add(*node,
                    "cannot be folded exactly into any weights; put it straight after a "
                    "convolution or dense layer, or before one without padding (an input's "
                    "normalisation can move to the data's `scale`, `mean` and `std`)");
    }
  }
  forget_scaling(view);
  return view;
}

View Builder::with_relu(View view, const GraphNode& node) {
  const auto keeps_sign = [](const Cell& cell) { return cell.affine.keeps_sign(); };
  if (view.padded_by != nullptr || !std::ranges::all_of(view.cells, keeps_sign)) {
    view = plain(std::move(view));
  }
  Layer& layer = network_.layers[view.layer];
  if (layer.activation == Activation::Relu || layer.kind == LayerKind::Softmax) return view;
  if (view.is_sole_reader && layer.kind != LayerKind::Input) {
    layer.activation = Activation::Relu;
    layer.layout = view.layout();
    return view;
  }
  view.layer = add({.original_name = node.name,
                    .kind = LayerKind::Activation,
                    .shape = layer.shape,
                    .activation = Activation::Relu},
                   {&view}, view.dimensions, view.sources())
                   .layer;
  view.is_sole_reader = true;
  return view;
}

bool Builder::is_never_negative(int layer) const {
  const Layer& source = network_.layers[layer];
  return source.activation == Activation::Relu ||
         (only_selects_or_averages(source.kind) && is_never_negative(source.inputs.front()));
}

Network Builder::finish(View output) && {
  output = plain(std::move(output));
  // The Input layer keeps the input's layout, so the output needs a layer of its own.
  if (output.layer == 0) {
    const Shape shape = layer_of(output).shape;
    output.layer = find_or_add_rearrange(output, shape, identity_picks(shape.size()));
  }
  network_.layers[output.layer].layout = output.layout();
  Network network = ending_at(std::move(network_), output.layer);
  name_layers(network);
  return network;
}

}  // namespace dse::onnx_import
