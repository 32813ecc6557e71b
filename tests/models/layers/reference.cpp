#include "tests/models/layers/reference.hpp"

#include <algorithm>
#include <cmath>

#include "models/number/fixed.hpp"

namespace dse::testing {
namespace {

/// A cell of a window that is not padding.
struct Cell {
  int tap;
  int first_channel;  ///< its index in the input
};

std::vector<Cell> real_cells(const Network& network, int index, int pixel) {
  const Layer& layer = network.layers[index];
  const Shape& input = network.input_shape(index);
  const auto& [rows, columns] = layer.window;
  std::vector<Cell> cells;
  for (int tap = 0; tap < layer.window.taps(); ++tap) {
    const int y = pixel / layer.shape.width * rows.stride - rows.pad_before +
                  tap / columns.kernel * rows.dilation;
    const int x = pixel % layer.shape.width * columns.stride - columns.pad_before +
                  tap % columns.kernel * columns.dilation;
    if (y >= 0 && y < input.height && x >= 0 && x < input.width) {
      cells.push_back({tap, (y * input.width + x) * input.channels});
    }
  }
  return cells;
}

/// Calls `visit(input index, weight)` for each product of one output.
template <typename Visit>
void for_each_product(const Network& network, int index, int at, Visit visit) {
  const Layer& layer = network.layers[index];
  const int channels = network.input_shape(index).channels;
  const int filter = at % layer.shape.channels;
  for (const Cell& cell : real_cells(network, index, at / layer.shape.channels)) {
    for (int channel = 0; channel < channels; ++channel) {
      visit(cell.first_channel + channel,
            layer.weights[(filter * layer.window.taps() + cell.tap) * channels + channel]);
    }
  }
}

template <typename Value>
std::vector<Value> pooled(const Network& network, int index, int at,
                          const std::vector<Value>& input) {
  const int channels = network.layers[index].shape.channels;
  std::vector<Value> values;
  for (const Cell& cell : real_cells(network, index, at / channels)) {
    values.push_back(input[cell.first_channel + at % channels]);
  }
  return values;
}

template <typename Value>
bool wins(const std::vector<Value>& input, int channels, int at) {
  for (int other = at - at % channels; other < at - at % channels + channels; ++other) {
    if (input[other] > input[at] || (input[other] == input[at] && other < at)) return false;
  }
  return true;
}

/// raw * 2^-fraction_bits
struct Exact {
  Wide raw = 0;
  int fraction_bits = 0;

  Exact operator+(const Exact& other) const {
    const int finer = std::max(fraction_bits, other.fraction_bits);
    return {(raw << (finer - fraction_bits)) + (other.raw << (finer - other.fraction_bits)), finer};
  }
  Exact operator*(const Exact& other) const {
    return {raw * other.raw, fraction_bits + other.fraction_bits};
  }
  Exact in(const FixedFormat& format) const {
    return {cast(raw, fraction_bits, format).raw, format.fraction_bits()};
  }
  Wide rounded_for(const FixedFormat& format) const {
    const int dropped = fraction_bits - format.fraction_bits();
    return dropped < 0 ? raw << -dropped : drop_bits(raw, dropped, format.rounding);
  }
};

Exact constant(double value, const Format& format) {
  const auto& fixed = std::get<FixedFormat>(format);
  return {cast_real(value, fixed).raw, fixed.fraction_bits()};
}

/// A value that rounds as sum / count does, to `fraction_bits` or fewer.
Exact mean(const Exact& sum, Wide count, int fraction_bits) {
  const int bits = std::max(fraction_bits, sum.fraction_bits);
  const Wide numerator = sum.raw << (bits - sum.fraction_bits);
  const Wide remainder = (numerator % count + count) % count;
  const int quarters = remainder == 0           ? 0
                       : 2 * remainder < count  ? 1
                       : 2 * remainder == count ? 2
                                                : 3;
  return {(numerator - remainder) / count * 4 + quarters, bits + 2};
}

class FixedReference {
 public:
  FixedReference(const Network& network, const std::vector<LayerFormats>& formats)
      : network_(network), formats_(formats) {}

  ReferenceRun run(std::span<const double> image) {
    for (int index = 0; index < network_.size(); ++index) {
      const bool relu = network_.layers[index].activation == Activation::Relu;
      run_.layers.emplace_back();
      run_.overflows.emplace_back();
      for (int at = 0; at < network_.layers[index].shape.size(); ++at) {
        Cast result;
        if (index == 0) {
          result = cast_real(relu ? std::max(image[at], 0.0) : image[at], format(0));
        } else {
          const Exact value = exact(index, at);
          result = cast(relu && value.raw < 0 ? 0 : value.raw, value.fraction_bits, format(index));
        }
        run_.layers[index].push_back(static_cast<Raw>(result.raw));
        run_.overflows[index].output += result.overflowed ? 1 : 0;
      }
    }
    return run_;
  }

 private:
  const FixedFormat& format(int index) const {
    return std::get<FixedFormat>(formats_[index].output);
  }
  Exact value(int index, int at) const {
    return {run_.layers[index][at], format(index).fraction_bits()};
  }

  Exact exact(int index, int at) {
    const Layer& layer = network_.layers[index];
    const int from = layer.inputs[0];
    const std::vector<Raw>& input = run_.layers[from];
    Exact sum{0, format(from).fraction_bits()};
    switch (layer.kind) {
      case LayerKind::Convolution:
      case LayerKind::Dense: return accumulate(index, at);
      case LayerKind::MaxPool:
        return {std::ranges::max(pooled(network_, index, at, input)), sum.fraction_bits};
      case LayerKind::AveragePool: {
        const std::vector<Raw> cells = pooled(network_, index, at, input);
        for (const Raw cell : cells) sum.raw += cell;
        return mean(sum, layer.count_padding ? layer.window.taps() : std::ssize(cells),
                    format(index).fraction_bits());
      }
      case LayerKind::Rearrange: return value(from, layer.sources[at]);
      case LayerKind::Argmax: return {wins(input, layer.shape.channels, at) ? 1 : 0, 0};
      default:
        for (const int port : layer.inputs) sum = sum + value(port, at);
        return sum;
    }
  }

  Exact accumulate(int index, int at) {
    const Layer& layer = network_.layers[index];
    const LayerFormats& formats = formats_[index];
    const std::optional<FixedFormat>& accumulator = formats.accumulator;
    const Exact bias = constant(layer.bias[at % layer.shape.channels], formats.bias);
    Exact sum = accumulator ? bias.in(*accumulator) : bias;
    Wide unwrapped = accumulator ? bias.rounded_for(*accumulator) : 0;
    for_each_product(network_, index, at, [&](int input, double weight) {
      const Exact product = value(layer.inputs[0], input) * constant(weight, formats.weights);
      sum = accumulator ? (sum + product.in(*accumulator)).in(*accumulator) : sum + product;
      if (accumulator) unwrapped += product.rounded_for(*accumulator);
    });
    if (accumulator && unwrapped != sum.raw) ++run_.overflows[index].accumulator;
    return sum;
  }

  const Network& network_;
  const std::vector<LayerFormats>& formats_;
  ReferenceRun run_;
};

template <typename Real>
Real float_value(const Network& network, const std::vector<std::vector<Real>>& earlier, int index,
                 int at) {
  const Layer& layer = network.layers[index];
  const std::vector<Real>& input = earlier[layer.inputs[0]];
  Real sum = 0;
  switch (layer.kind) {
    case LayerKind::Convolution:
    case LayerKind::Dense:
      for_each_product(network, index, at, [&](int from, double weight) {
        sum += input[from] * static_cast<Real>(weight);
      });
      return sum + static_cast<Real>(layer.bias[at % layer.shape.channels]);
    case LayerKind::MaxPool: return std::ranges::max(pooled(network, index, at, input));
    case LayerKind::AveragePool: {
      const std::vector<Real> cells = pooled(network, index, at, input);
      for (const Real cell : cells) sum += cell;
      return sum / static_cast<Real>(layer.count_padding ? layer.window.taps() : cells.size());
    }
    case LayerKind::Rearrange: return input[layer.sources[at]];
    case LayerKind::Argmax: return wins(input, layer.shape.channels, at) ? 1 : 0;
    default:
      for (const int port : layer.inputs) sum += earlier[port][at];
      return sum;
  }
}

}  // namespace

ReferenceRun fixed_reference(const Network& network, const std::vector<LayerFormats>& formats,
                             std::span<const double> image) {
  return FixedReference(network, formats).run(image);
}

template <typename Real>
std::vector<std::vector<Real>> float_reference(const Network& network,
                                               std::span<const double> image) {
  std::vector<std::vector<Real>> layers(network.size());
  for (int index = 0; index < network.size(); ++index) {
    const Layer& layer = network.layers[index];
    for (int at = 0; at < layer.shape.size(); ++at) {
      const Real value =
          index == 0 ? static_cast<Real>(image[at]) : float_value(network, layers, index, at);
      layers[index].push_back(layer.activation == Activation::Relu ? std::max<Real>(value, 0)
                                                                   : value);
    }
  }
  return layers;
}

template std::vector<std::vector<float>> float_reference(const Network&, std::span<const double>);
template std::vector<std::vector<double>> float_reference(const Network&, std::span<const double>);

}  // namespace dse::testing
