#include "tests/models/layers/random_case.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/layers/inference.hpp"
#include "models/samples/network_builder.hpp"
#include "models/support/integers.hpp"

namespace dse::testing {
namespace {

int between(Random& random, int low, int high) { return low + random.below(high - low + 1); }

/// Every window reaches at least one real cell.
Axis random_axis(Random& random, int size) {
  Axis axis{.kernel = between(random, 1, 4), .stride = between(random, 1, 3)};
  axis.dilation = size > 1 && random.below(4) == 0 ? 2 : 1;
  axis.pad_before = random.below(axis.span());
  axis.pad_after = std::max(random.below(axis.span()), axis.span() - size - axis.pad_before);
  return axis;
}

Axis winograd_axis(Random& random, int size, int kernel) {
  Axis axis{.kernel = kernel, .pad_before = random.below(4)};
  axis.pad_after = std::max(random.below(3), kernel - size - axis.pad_before);
  return axis;
}

void add_move(NetworkBuilder& builder, Random& random, const Operation& operation) {
  Layer& layer = builder.layer(builder.pixelwise(operation));
  Shape& shape = layer.shape;
  if (is<op::Upsample>(operation)) {
    shape.height *= between(random, 1, 2);
    shape.width *= between(random, 1, 3);
  } else if (is<op::Pad>(operation)) {
    for (Axis* axis : {&layer.window.rows, &layer.window.columns}) {
      *axis = {.pad_before = random.below(3), .pad_after = random.below(2)};
    }
    shape.height = layer.window.rows.output_size(shape.height);
    shape.width = layer.window.columns.output_size(shape.width);
  } else {
    const auto inputs = static_cast<int>(shape.size());
    shape = {between(random, 1, 4), between(random, 1, 4), between(random, 1, 12)};
    std::vector<int>& sources = std::get<op::Rearrange>(layer.operation).sources;
    sources.resize(shape.size());
    for (int& source : sources) source = between(random, -1, inputs - 1);
  }
}

/// Half of them are depthwise.
Layer& add_grouped(NetworkBuilder& builder, Random& random, const Window& window) {
  const int channels = builder.shape(builder.last()).channels;
  const int groups = random.one_in(2) ? channels : random.pick(divisors(channels));
  Layer& layer = builder.layer(builder.conv(groups * between(random, 1, 3), window));
  layer.groups = groups;
  layer.weights.resize(layer.weights.size() / groups);
  return layer;
}

void add_join(NetworkBuilder& builder, Random& random, const Operation& operation) {
  const int from = builder.last();
  const int channels = builder.shape(from).channels;
  const int other =
      builder.conv(is<op::Concat>(operation) ? between(random, 1, 9) : channels, square(1));
  Layer& layer = builder.layer(builder.add(from, other));
  layer.operation = operation;
  if (!is<op::Multiply>(operation)) layer.inputs.resize(between(random, 2, 3), from);
  if (!is<op::Concat>(operation)) return;
  layer.shape.channels = 0;
  for (const int input : layer.inputs) layer.shape.channels += builder.shape(input).channels;
}

double single(double value) { return static_cast<float>(value); }

/// Some are powers of two, and now and then one is dead.
std::vector<double> random_factors(Random& random, int count, double low, double high) {
  std::vector<double> factors(count);
  for (double& factor : factors) {
    factor =
        random.one_in(4) ? std::ldexp(1.0, -random.below(4)) : single(random.uniform(low, high));
    if (random.one_in(20)) factor *= random.one_in(2) ? 0 : 0x1p-100;
  }
  if (random.one_in(4)) std::ranges::fill(factors, factors[0]);
  return factors;
}

void add_steps(Layer& layer, Random& random) {
  const int channels = layer.shape.channels;
  if (random.one_in(2)) {
    layer.scale = random_factors(random, channels, -2, 3);
    layer.shift = random_factors(random, channels, -1, 1);
  }
  if (is<op::Input>(layer)) return;
  layer.activation = static_cast<Activation>(random.below(8));
  ActivationConstants& constants = layer.constants;
  constants.slopes = random_factors(random, random.one_in(2) ? 1 : channels, -0.5, 1.5);
  if (!random.one_in(4)) constants.low = random.one_in(2) ? 0 : single(random.uniform(-1, 0.2));
  if (!random.one_in(4)) constants.high = random.one_in(2) ? 1 : single(random.uniform(0.3, 2));
  constants.alpha = random.uniform(0.5, 2);
  if (layer.activation == Activation::Selu) constants.gain = 1.0507;
}

double random_step(Random& random, int bits) {
  return std::ldexp(random.one_in(2) ? 1 : single(random.uniform(0.5, 2)), 1 - bits);
}

Quantiser random_quantiser(Random& random) {
  const int bits = random.pick(std::array{1, 2, 4, 8, 8, 8, 12});
  Quantiser made{.step = 2 * random_step(random, bits),
                 .is_bipolar = bits == 1 && random.one_in(2)};
  made.low = -random.pick(std::array{0, 1 << (bits - 1), random.below(1 << bits)});
  made.high = made.low + (1 << bits) - 1;
  if (bits > 1 && made.low < 0 && random.one_in(3)) ++made.low;
  if (random.one_in(3)) made.rounding = static_cast<Rounding>(random.below(7));
  return made;
}

/// The bias is on the products' grid if `input_step` is given.
void quantise_weights(Layer& layer, Random& random, std::optional<double> input_step) {
  layer.weight_bits = random.pick(std::array{2, 4, 8});
  const bool is_uniform = random.one_in(2);
  const std::size_t length = layer.weights.size() / layer.bias.size();
  for (std::size_t filter = 0; filter < layer.bias.size(); ++filter) {
    double step =
        filter > 0 && is_uniform ? layer.weight_steps[0] : random_step(random, layer.weight_bits);
    const bool is_dead = !is_uniform && random.one_in(12);
    if (is_dead) step = 1e-54;
    layer.weight_steps.push_back(step);
    for (double& weight : std::span(layer.weights).subspan(filter * length, length)) {
      weight = is_dead ? 0 : single(std::round(weight / step) * step);
    }
    const double grid = step * input_step.value_or(1e-60);
    layer.bias[filter] = std::round(layer.bias[filter] / grid) * grid;
  }
}

void add_layer(NetworkBuilder& builder, Random& random) {
  const int from = builder.last();
  const Shape input = builder.shape(from);
  const Window window{random_axis(random, input.height), random_axis(random, input.width)};
  const int filters = random.below(5) == 0 ? between(random, 9, 41) : between(random, 1, 8);
  const int flat_axis = random.below(4);
  switch (random.below(20)) {
    case 0:
    case 1: builder.conv(filters, window); break;
    case 2:
    case 3:
    case 4:
      builder.conv(filters, {winograd_axis(random, input.height, flat_axis == 0 ? 1 : 3),
                             winograd_axis(random, input.width, flat_axis == 1 ? 1 : 3)});
      break;
    case 5: builder.dense(filters); break;
    case 6: builder.pool(op::MaxPool{}, window); break;
    case 7: builder.pool(op::AveragePool{flat_axis < 2}, window); break;
    case 8: add_join(builder, random, op::Add{}); break;
    case 9: builder.pixelwise(op::Activation{}); break;
    case 10: builder.pixelwise(op::Argmax{}); break;
    case 11: builder.pixelwise(op::Softmax{}); break;
    case 12: add_join(builder, random, op::Multiply{}); break;
    case 13: add_join(builder, random, op::Concat{}); break;
    case 14: add_move(builder, random, op::Rearrange{}); break;
    case 15: add_move(builder, random, op::Pad{}); break;
    case 16: add_move(builder, random, op::Upsample{}); break;
    default: add_grouped(builder, random, window);
  }
  builder.layer(builder.last()).activation =
      random.below(3) == 0 ? Activation::Relu : Activation::None;
}

FixedFormat random_format(Random& random, int typical_width) {
  const int width =
      random.below(10) == 0 ? between(random, 1, 64) : std::max(typical_width - random.below(3), 1);
  return {.width = width,
          .integer_bits = between(random, -1, 4),
          .is_signed = width == 64 || random.below(5) > 0,
          .rounding = static_cast<Rounding>(random.below(7)),
          .overflow = static_cast<Overflow>(random.below(4))};
}

LayerFormats random_formats(Random& random, int width) {
  LayerFormats formats{random_format(random, width), random_format(random, width),
                       random_format(random, width)};
  if (random.below(5) < 2) {
    formats.accumulator = random_format(random, std::min(width * between(random, 1, 3), 64));
    formats.accumulator->overflow = Overflow::Wrap;
    if (random.below(2) == 0) formats.accumulator->rounding = Rounding::Down;
  }
  return formats;
}

NetworkBuilder random_network(Random& random) {
  const int channels = random.one_in(8) ? between(random, 6, 20) : between(random, 1, 5);
  NetworkBuilder builder({between(random, 1, 7), between(random, 1, 7), channels}, random.next());
  if (random.below(8) == 0) builder.layer(0).activation = Activation::Relu;
  for (int layers = between(random, 1, 3); layers > 0; --layers) add_layer(builder, random);
  for (int index = 0; index <= builder.last(); ++index) {
    Layer& layer = builder.layer(index);
    if (!is<op::Argmax>(layer) && random.one_in(3)) add_steps(layer, random);
  }
  return builder;
}

NetworkBuilder random_quantised_network(Random& random) {
  NetworkBuilder builder = random_network(random);
  for (int index = 0; index <= builder.last(); ++index) {
    Layer& layer = builder.layer(index);
    if (!is<op::Argmax>(layer) && random.one_in(2)) layer.quantiser = random_quantiser(random);
    if (!layer.multiplies() || random.one_in(3)) continue;
    const std::optional<Quantiser>& input = builder.layer(layer.inputs[0]).quantiser;
    quantise_weights(layer, random,
                     input && random.one_in(2) ? std::optional(input->step) : std::nullopt);
  }
  return builder;
}

/// The formats fit one image, so that the others saturate now and then.
RandomCase in_bits(const NetworkBuilder& builder, Random& random, int most_bits) {
  RandomCase made{.network = builder.build()};
  made.images = random_images(*made.network, between(random, 1, 3), random.next());
  std::vector<LayerPrecision> precisions(made.network->size());
  for (LayerPrecision& precision : precisions) {
    precision.activations = BitCount{most_bits - (random.one_in(4) ? random.below(5) : 0)};
    if (random.one_in(3)) precision.rounding = static_cast<Rounding>(random.below(7));
  }
  const Batch sample = random_images(*made.network, 1, random.next());
  std::vector<Range> ranges = measure_ranges(made.network, view_of(sample));
  for (Range& range : ranges) range.high = std::max(range.high, 0.01);
  made.formats = choose_formats(*made.network, precisions, ranges);
  return made;
}

}  // namespace

RandomCase random_case(std::uint64_t seed) {
  Random random(seed);
  const NetworkBuilder builder = random_network(random);
  RandomCase made{.network = builder.build()};
  // Either side of each limit between 16-bit, 32-bit and 128-bit operands.
  const int width = random.pick(std::array{3, 6, 8, 8, 12, 14, 16, 16, 17, 24, 30, 33, 48, 63});
  for (int layer = 0; layer <= builder.last(); ++layer) {
    made.formats.push_back(random_formats(random, width));
  }
  made.images = random_images(*made.network, between(random, 1, 3), seed);
  return made;
}

RandomCase random_model(std::uint64_t seed) {
  Random random(seed);
  RandomCase made{.network = random_quantised_network(random).build()};
  made.images = random_images(*made.network, between(random, 1, 3), seed);
  std::vector<LayerPrecision> precisions(made.network->size());
  for (int layer = 0; layer < made.network->size(); ++layer) {
    LayerPrecision& precision = precisions[layer];
    precision.overrides_weights = random.one_in(8);
    precision.overrides_activations = random.one_in(8);
    precision.rounding = static_cast<Rounding>(random.below(7));
    if (keeps_format(*made.network, layer) && !precision.overrides_activations) continue;
    precision.activations = BitCount{random.pick(std::array{3, 6, 8, 8, 12, 16})};
  }
  // Formats fitted to the minute values of a dead layer would be too far from the others'.
  std::vector<Range> ranges = measure_ranges(made.network, view_of(made.images));
  for (Range& range : ranges) range.high = std::max(range.high, 0.01);
  made.formats = choose_formats(*made.network, precisions, ranges);
  return made;
}

RandomCase random_narrow_model(std::uint64_t seed) {
  Random random(seed);
  const auto channels = [&] { return between(random, 1, random.one_in(3) ? 140 : 36); };
  NetworkBuilder builder({between(random, 2, 11), between(random, 2, 11), channels()},
                         random.next());
  for (int layers = 0; layers < 3; ++layers) {
    const Shape input = builder.shape(builder.last());
    const Window window{random_axis(random, input.height), random_axis(random, input.width)};
    switch (random.below(6)) {
      case 0: builder.grouped_conv(input.channels, input.channels, window); break;
      case 1: add_grouped(builder, random, window); break;
      case 2: builder.pool(op::MaxPool{}, window); break;
      case 3: add_join(builder, random, op::Add{}); break;
      default: builder.conv(channels(), window);
    }
    Layer& layer = builder.layer(builder.last());
    if (random.one_in(3)) add_steps(layer, random);
    if (random.one_in(4)) layer.quantiser = random_quantiser(random);
    if (layer.multiplies() && random.one_in(3)) quantise_weights(layer, random, std::nullopt);
  }
  return in_bits(builder, random, 8);
}

RandomCase random_binary_model(std::uint64_t seed) {
  constexpr Quantiser kSigns{.step = 1, .low = -1, .high = 1, .is_bipolar = true};
  Random random(seed);
  NetworkBuilder builder({between(random, 3, 7), between(random, 3, 7), between(random, 16, 100)},
                         random.next());
  builder.layer(0).quantiser = kSigns;
  builder
      .layer(
          builder.conv(between(random, 16, 100), square(between(random, 1, 3)), Activation::None))
      .quantiser = kSigns;
  builder.dense(between(random, 4, 20));
  for (const int index : {1, 2}) {
    Layer& layer = builder.layer(index);
    for (double& weight : layer.weights) weight = weight < 0 ? -1 : 1;
    for (double& bias : layer.bias) bias = between(random, -3, 3);
    layer.weight_steps.assign(layer.bias.size(), 1);
    layer.weight_bits = 2;
  }
  return in_bits(builder, random, 8);
}

RandomCase random_float_model(std::uint64_t seed) {
  Random random(seed);
  const std::shared_ptr<const Network> network = random_quantised_network(random).build();
  return {.network = network, .images = random_images(*network, 2, seed)};
}

RandomCase random_composite(std::uint64_t seed) {
  Random random(seed);
  const Shape input{between(random, 1, 6), between(random, 1, 6), between(random, 1, 6)};
  NetworkBuilder builder(input);
  if (random.one_in(2)) {
    builder.pixelwise(op::ResponseNorm{between(random, 1, 5), random.uniform(0, 9),
                                       random.uniform(0.3, 1), random.uniform(0.1, 2),
                                       random.one_in(2)});
  } else {
    Layer& layer = add_grouped(
        builder, random, {random_axis(random, input.height), random_axis(random, input.width)});
    layer.operation = op::TransposedConvolution{};
    layer.shape.height = between(random, 1, 9);
    layer.shape.width = between(random, 1, 9);
  }
  return {.network = builder.build(), .images = random_images(*builder.build(), 1, seed)};
}

}  // namespace dse::testing
