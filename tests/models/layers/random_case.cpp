#include "tests/models/layers/random_case.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "models/samples/network_builder.hpp"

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

void add_rearrangement(NetworkBuilder& builder, Random& random) {
  Layer& layer = builder.layer(builder.pixelwise(LayerKind::Rearrange));
  std::swap(layer.shape.height, layer.shape.width);
  layer.sources.resize(layer.shape.size());
  std::iota(layer.sources.begin(), layer.sources.end(), 0);
  for (int at = 1; at < layer.shape.size(); ++at) {
    std::swap(layer.sources[at], layer.sources[random.below(at + 1)]);
  }
}

void add_layer(NetworkBuilder& builder, Random& random) {
  const int from = builder.last();
  const Shape input = builder.shape(from);
  const Window window{random_axis(random, input.height), random_axis(random, input.width)};
  const int filters = random.below(5) == 0 ? between(random, 9, 41) : between(random, 1, 8);
  const int flat_axis = random.below(4);
  switch (random.below(12)) {
    case 0:
    case 1: builder.conv(filters, window); break;
    case 2:
    case 3:
    case 4:
      builder.conv(filters, {winograd_axis(random, input.height, flat_axis == 0 ? 1 : 3),
                             winograd_axis(random, input.width, flat_axis == 1 ? 1 : 3)});
      break;
    case 5: builder.dense(filters); break;
    case 6: builder.pool(LayerKind::MaxPool, window); break;
    case 7:
      builder.layer(builder.pool(LayerKind::AveragePool, window)).count_padding = flat_axis < 2;
      break;
    case 8:
      builder.layer(builder.add(from, builder.conv(input.channels, square(1))))
          .inputs.resize(between(random, 2, 3), from);
      break;
    case 9: builder.pixelwise(LayerKind::Activation); break;
    case 10: builder.pixelwise(LayerKind::Argmax); break;
    default: add_rearrangement(builder, random);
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

}  // namespace

RandomCase random_case(std::uint64_t seed) {
  Random random(seed);
  NetworkBuilder builder({between(random, 1, 7), between(random, 1, 7), between(random, 1, 5)},
                         seed);
  if (random.below(8) == 0) builder.layer(0).activation = Activation::Relu;
  for (int layers = between(random, 1, 3); layers > 0; --layers) add_layer(builder, random);

  RandomCase made{.network = builder.build()};
  // Either side of each limit between 16-bit, 32-bit and 128-bit operands.
  const int width = random.pick(std::array{3, 6, 8, 8, 12, 14, 16, 16, 17, 24, 30, 33, 48, 63});
  for (int layer = 0; layer <= builder.last(); ++layer) {
    made.formats.push_back(random_formats(random, width));
  }
  made.images = random_images(*made.network, between(random, 1, 3), seed);
  return made;
}

}  // namespace dse::testing
