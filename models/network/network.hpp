#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dse {

/// One image's tensor, stored row by row with the channel fastest. A vector is 1 x 1 x N, and a
/// 1-D signal is 1 x W x C.
struct Shape {
  int height = 1;
  int width = 1;
  int channels = 1;

  constexpr std::int64_t pixels() const { return std::int64_t{height} * width; }
  constexpr std::int64_t size() const { return pixels() * channels; }
  auto operator<=>(const Shape&) const = default;
};

/// How a window moves along one axis.
struct Axis {
  int kernel = 1;
  int stride = 1;
  int dilation = 1;
  int pad_before = 0;
  int pad_after = 0;

  constexpr int span() const { return (kernel - 1) * dilation + 1; }
  constexpr int output_size(int input_size) const {
    return (input_size + pad_before + pad_after - span()) / stride + 1;
  }
  auto operator<=>(const Axis&) const = default;
};

struct Window {
  Axis rows;
  Axis columns;

  constexpr int taps() const { return rows.kernel * columns.kernel; }
  auto operator<=>(const Window&) const = default;
};

enum class LayerKind : std::uint8_t {
  Input,
  Convolution,
  Dense,  ///< a convolution whose window is its whole input, so flattening needs no layer
  MaxPool,
  AveragePool,  ///< global pooling is a window over the whole input
  Add,
  Activation,  ///< one that could not join the layer before it
  Rearrange,   ///< a reshape or transpose that really moves values
  Softmax,     ///< over each pixel's channels
  Argmax,      ///< one-hot, in place of a softmax; the first maximum wins
};

enum class Activation : std::uint8_t { None, Relu };

/// A tensor as the model file orders it.
struct FileLayout {
  std::vector<std::int64_t> dimensions;  ///< without the batch
  std::vector<int> order;  ///< the file's element i is our element order[i]; empty if the same
};

struct Layer {
  std::string name;  ///< unique, [A-Za-z0-9_]{1,64}
  std::string original_name;
  LayerKind kind = LayerKind::Input;
  std::vector<int> inputs;  ///< indices of earlier layers
  Shape shape;              ///< of the output
  FileLayout layout;        ///< of the output
  Window window;            ///< 1 x 1 for layers that work pixel by pixel
  Activation activation = Activation::None;

  std::vector<double> weights;  ///< [filter][row][column][channel]
  std::vector<double> bias;     ///< one for each filter
  bool count_padding = false;   ///< whether an average divides by padded cells too
  std::vector<int> sources;     ///< Rearrange: output element i is input element sources[i]

  bool multiplies() const { return kind == LayerKind::Convolution || kind == LayerKind::Dense; }
};

/// A graph in topological order. layers.front() is its only Input, and layers.back() its output.
struct Network {
  std::vector<Layer> layers;

  const Shape& input_shape(int layer, int port = 0) const {
    return layers[layers[layer].inputs[port]].shape;
  }
  /// The values under one window of a layer: the length of a filter.
  int window_size(int layer) const {
    return layers[layer].window.taps() * input_shape(layer).channels;
  }
  int size() const { return static_cast<int>(layers.size()); }

  /// Multiply-accumulates for one image, by direct convolution.
  std::int64_t macs(int layer) const;
  /// The layers that read `layer`, once for each port that does.
  std::vector<int> consumers(int layer) const;
};

/// Real values of `count` images, each `size` long, in the network's own layout.
struct Batch {
  std::int64_t count = 0;
  std::int64_t size = 0;
  std::vector<double> values;
};

/// "input", "conv", "dense", "maxpool", "avgpool", "add", "activation", "rearrange", ...
std::string_view to_string(LayerKind kind);
/// "32x32x3"
std::string to_string(const Shape& shape);

}  // namespace dse
