#include <doctest/doctest.h>
#include <fmt/core.h>
#include <hwy/targets.h>
#include <rapidcheck.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <limits>
#include <set>

#include "models/layers/value_range.hpp"
#include "models/support/error.hpp"
#include "tests/models/layers/helpers.hpp"
#include "tests/models/layers/random_case.hpp"
#include "tests/models/layers/reference.hpp"
#include "tests/models/layers/reference_indexing.hpp"

namespace dse::testing {
namespace {

constexpr int kCasesPerTry = 15;

/// Runs `check` on each instruction set that this processor has.
template <typename Check>
void on_every_target(Check check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
}

std::uint64_t any_seed() {
  return *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
}

/// Runs `check(case, arithmetic)` on random cases, but for the few with values too wide.
template <typename Check>
bool for_random_cases(Check check) {
  return rc::check([&] {
    const std::uint64_t seed = any_seed();
    int refused = 0;
    for (int offset = 0; offset < kCasesPerTry; ++offset) {
      const RandomCase made =
          offset % 3 == 2 ? random_model(seed + offset) : random_case(seed + offset);
      try {
        check(made, *settle_arithmetic(made.network, made.formats));
      } catch (const InputError& error) {
        RC_ASSERT(error.message().find("use narrower formats") != std::string::npos);
        ++refused;
      }
    }
    RC_ASSERT(refused <= kCasesPerTry / 2);
  });
}

std::span<const double> image_of(const Batch& batch, std::int64_t image) {
  return std::span(batch.values).subspan(image * batch.size, batch.size);
}

std::vector<Datapath> winograd_where_possible(const Arithmetic& arithmetic) {
  std::vector<Datapath> datapaths;
  for (const LayerArithmetic& layer : arithmetic.layers) {
    datapaths.push_back(layer.winograd_weights ? Datapath::Winograd : Datapath::Im2col);
  }
  return datapaths;
}

Inference expected_inference(const RandomCase& made, const Arithmetic& arithmetic) {
  const int layers = made.network->size();
  Inference expected{.layers = std::vector<Batch>(layers),
                     .overflows = std::vector<Overflows>(layers)};
  for (int image = 0; image < made.images.count; ++image) {
    const auto run = fixed_reference(arithmetic, image_of(made.images, image));
    for (int layer = 0; layer < layers; ++layer) {
      const int fraction_bits = arithmetic.output_format(layer).fraction_bits();
      for (const Raw raw : run.layers[layer]) {
        expected.layers[layer].values.push_back(std::ldexp(raw, -fraction_bits) *
                                                made.formats[layer].scale);
      }
      expected.overflows[layer] += run.overflows[layer];
    }
  }
  return expected;
}

/// Returns what was expected.
Inference check_inference(const RandomCase& made, const Arithmetic& arithmetic) {
  Inference expected = expected_inference(made, arithmetic);
  for (const auto& datapaths : {std::vector<Datapath>{}, winograd_where_possible(arithmetic)}) {
    on_every_target([&] {
      const Inference found = infer(arithmetic, made.images, {datapaths, true});
      RC_ASSERT(found.outputs.values == expected.layers.back().values);
      // Only where no one looks at a tensor can it stay in bytes.
      const PreparedInference prepared(arithmetic, datapaths);
      for (int call = 0; call < 2; ++call)
        RC_ASSERT(prepared.infer(view_of(made.images)).outputs.values == found.outputs.values);
      for (int layer = 0; layer < made.network->size(); ++layer) {
        RC_ASSERT(found.layers[layer].values == expected.layers[layer].values);
        // The reference also counts what saturation does in place of a ReLU or a clip.
        const Activation activation = made.network->layers[layer].activation;
        const bool has_bound = activation == Activation::Relu || activation == Activation::Clip;
        const std::int64_t uncounted =
            expected.overflows[layer].output - found.overflows[layer].output;
        RC_ASSERT(uncounted == 0 ||
                  (uncounted > 0 && has_bound && arithmetic.layers[layer].requantiser));
        RC_ASSERT(found.overflows[layer].accumulator == expected.overflows[layer].accumulator);
      }
    });
  }
  return expected;
}

TEST_CASE("fixed-point inference equals the reference, on both datapaths") {
  int layers = 0;
  int varied_layers = 0;
  CHECK(for_random_cases([&](const RandomCase& made, const Arithmetic& arithmetic) {
    const Inference expected = check_inference(made, arithmetic);
    for (const Batch& layer : std::span(expected.layers).subspan(1)) {
      ++layers;
      varied_layers += std::set(layer.values.begin(), layer.values.end()).size() > 3 ? 1 : 0;
    }
  }));
  // Outputs that were mostly saturated or zero would prove little.
  CHECK(varied_layers > layers / 2);
}

TEST_CASE("so does inference in bytes and in signs") {
  int binary_layers = 0;
  std::int64_t saturated = 0;
  CHECK(rc::check([&] {
    const std::uint64_t seed = any_seed();
    for (const RandomCase& made :
         {random_narrow_model(seed), random_narrow_model(seed + 1), random_binary_model(seed)}) {
      const auto arithmetic = settle_arithmetic(made.network, made.formats);
      for (const Overflows& overflows : check_inference(made, *arithmetic).overflows)
        saturated += overflows.output;
      const bool is_binary =
          arithmetic->layers.back().weights.is_bipolar() && gives_bipolar(*arithmetic, 1);
      binary_layers += is_binary ? 1 : 0;
    }
  }));
  CHECK(binary_layers > 50);
  CHECK(saturated > 100);
}

/// Feeds a layer's window code as hardware would, from the reference's tensors.
class WindowFeeder {
 public:
  WindowFeeder(const Network& network, int index, Datapath datapath, const ReferenceRun& run)
      : network_(network),
        index_(index),
        layer_(network.layers[index]),
        run_(run),
        window_(layer_.window),
        outputs_(layer_.shape.size()) {
    if (datapath != Datapath::Winograd) return;
    tile_ = {tile_outputs(window_.rows), tile_outputs(window_.columns)};
    for (Axis* axis : {&window_.rows, &window_.columns}) axis->kernel = tile_inputs(*axis);
  }

  std::vector<Raw> feed(WindowCode& code, Random& random) {
    for (int y = 0; y < layer_.shape.height; y += tile_.height) {
      for (int x = 0; x < layer_.shape.width; x += tile_.width) {
        cells_.push_back(only_moves() ? gather_moved(y, x) : gather(y, x));
        corners_.emplace_back(y, x);
        if (random.below(3) == 0) flush(code);
      }
    }
    flush(code);
    return outputs_;
  }

 private:
  bool only_moves() const { return is<op::Rearrange, op::Pad, op::Upsample>(layer_); }

  // These two return the count of cells that are not padding.

  int gather_moved(int y, int x) {
    for (int channel = 0; channel < layer_.shape.channels; ++channel) {
      const int from = moved_from(network_, index_,
                                  (y * layer_.shape.width + x) * layer_.shape.channels + channel);
      windows_.push_back(from < 0 ? 0 : run_.layers[layer_.inputs[0]][from]);
    }
    return 1;
  }

  int gather(int top, int left) {
    const auto& [rows, columns] = window_;
    const Raw padding = is<op::MaxPool>(layer_) ? std::numeric_limits<Raw>::min() : 0;
    int real = 0;
    for (const int port : layer_.inputs) {
      const Shape& input = network_.layers[port].shape;
      real = 0;
      for (int tap = 0; tap < window_.taps(); ++tap) {
        const int y = top * rows.stride + tap / columns.kernel * rows.dilation - rows.pad_before;
        const int x =
            left * columns.stride + tap % columns.kernel * columns.dilation - columns.pad_before;
        const bool inside = y >= 0 && y < input.height && x >= 0 && x < input.width;
        real += inside ? 1 : 0;
        for (int channel = 0; channel < input.channels; ++channel) {
          const int at = (y * input.width + x) * input.channels + channel;
          windows_.push_back(inside ? run_.layers[port][at] : padding);
        }
      }
    }
    return real;
  }

  void flush(WindowCode& code) {
    const Shape& shape = layer_.shape;
    std::vector<Raw> results(cells_.size() * tile_.pixels() * shape.channels);
    code.compute(windows_, cells_, results);
    for (int pixel = 0; pixel < std::ssize(cells_) * tile_.pixels(); ++pixel) {
      const auto [top, left] = corners_[pixel / tile_.pixels()];
      const int y = top + pixel / tile_.width % tile_.height;
      const int x = left + pixel % tile_.width;
      if (y >= shape.height || x >= shape.width) continue;
      std::copy_n(&results[pixel * shape.channels], shape.channels,
                  &outputs_[(y * shape.width + x) * shape.channels]);
    }
    windows_.clear();
    cells_.clear();
    corners_.clear();
  }

  const Network& network_;
  int index_;
  const Layer& layer_;
  const ReferenceRun& run_;
  Window window_;
  Shape tile_;
  std::vector<Raw> windows_;
  std::vector<int> cells_;
  std::vector<std::pair<int, int>> corners_;
  std::vector<Raw> outputs_;
};

TEST_CASE("window code equals the reference, a few units at a time") {
  Random random(1);
  CHECK(for_random_cases([&](const RandomCase& made, const Arithmetic& arithmetic) {
    const Network& network = *made.network;
    const ReferenceRun run = fixed_reference(arithmetic, image_of(made.images, 0));
    RC_ASSERT(cast_images(arithmetic, image_of(made.images, 0)) == run.layers[0]);
    const std::vector<Datapath> datapaths = winograd_where_possible(arithmetic);
    for (int layer = 1; layer < network.size(); ++layer) {
      for (const Datapath datapath : std::set{Datapath::Im2col, datapaths[layer]}) {
        on_every_target([&] {
          const auto code = make_window_code(arithmetic, layer, datapath);
          RC_ASSERT(WindowFeeder(network, layer, datapath, run).feed(*code, random) ==
                    run.layers[layer]);
        });
      }
    }
  }));
}

template <typename Real>
std::vector<std::vector<Real>> tensors_of(const Inference& inference, std::int64_t image) {
  std::vector<std::vector<Real>> tensors;
  for (const Batch& layer : inference.layers) {
    tensors.emplace_back(image_of(layer, image).begin(), image_of(layer, image).end());
  }
  return tensors;
}

bool is_curved(const Layer& layer) { return layer.activation >= Activation::Sigmoid; }

/// Layer by layer, and to the bit unless the reference takes another road to the same function.
template <typename Real>
void check_floats(const RandomCase& made) {
  const Network& network = *made.network;
  const Format format = FloatFormat{8 * sizeof(Real)};
  const auto arithmetic = settle_arithmetic(
      made.network,
      choose_formats(network, std::vector(network.size(), LayerPrecision{format, format}), {}));
  const Inference found = infer(*arithmetic, made.images, {.keep_layers = true});
  on_every_target(
      [&] { RC_ASSERT(infer(*arithmetic, made.images).outputs.values == found.outputs.values); });

  const std::int64_t last = made.images.count - 1;
  const auto tensors = tensors_of<Real>(found, last);
  const std::span<const double> image = image_of(made.images, last);
  for (int index = 0; index < network.size(); ++index) {
    const Layer& layer = network.layers[index];
    const bool is_near = is_curved(layer) || is<op::Softmax>(layer);
    const double tolerance = is_near ? 64 * std::numeric_limits<Real>::epsilon() : 0;
    std::vector<Real> expected = index == 0
                                     ? real_layer<Real>(network, 0, {{image.begin(), image.end()}})
                                     : real_layer(network, index, tensors);
    for (std::size_t at = 0; at < expected.size(); ++at) {
      const double slack = tolerance * std::max<double>(std::abs(expected[at]), 1);
      const auto result = [&](Real value) {
        if (!layer.quantiser) return value;
        const auto step = static_cast<Real>(layer.quantiser->step);
        return static_cast<Real>(quantised(*layer.quantiser, value / step)) * step;
      };
      expected[at] = std::clamp(tensors[index][at], result(expected[at] - slack),
                                result(expected[at] + slack));
    }
    RC_ASSERT(tensors[index] == expected);
  }
}

TEST_CASE("float inference follows the reference, with the same bits on every instruction set") {
  CHECK(rc::check([] {
    const std::uint64_t seed = any_seed();
    for (int offset = 0; offset < kCasesPerTry / 2; ++offset) {
      const RandomCase made = random_float_model(seed + offset);
      check_floats<float>(made);
      check_floats<double>(made);
    }
  }));
}

TEST_CASE("the layers that stand for a composite one give its values") {
  CHECK(rc::check([] {
    const RandomCase made = random_composite(any_seed());
    const Reals expected = real_layer<double>(*made.network, 1, {made.images.values});
    const Reals found = run_expanded(*made.network, made.images).values;
    RC_ASSERT(std::ranges::equal(found, expected, [](double one, double other) {
      return std::abs(one - other) <= 1e-9 * std::max(std::abs(other), 1.0);
    }));
  }));
}

/// The network with the weights and biases that a user's formats leave of them.
Network with_cast_constants(const Arithmetic& arithmetic) {
  Network network = *arithmetic.network;
  const auto cast_all = [](Reals& values, const Format& format) {
    const auto& to = std::get<FixedFormat>(format);
    for (double& value : values)
      value = std::ldexp(static_cast<double>(cast_real(value, to).raw), -to.fraction_bits());
  };
  for (int index = 0; index < network.size(); ++index) {
    Layer& layer = network.layers[index];
    const LayerFormats& formats = arithmetic.layers[index].formats;
    if (!layer.multiplies() || formats.has_own_weights) continue;
    cast_all(layer.weights, formats.weights);
    if (arithmetic.layers[layer.inputs[0]].formats.scale == 1) cast_all(layer.bias, formats.bias);
  }
  return network;
}

/// How far a layer's value may be from the real one before it is rounded, in steps of the output:
/// the bounds of docs/arithmetic.md.
double allowed_error(const Arithmetic& arithmetic, int index, double step) {
  const Layer& layer = arithmetic.network->layers[index];
  const LayerArithmetic& settled = arithmetic.layers[index];
  const bool is_own = settled.formats.has_own_output;
  double error = is_own ? 0.01 : 0.25;
  if (is<op::AveragePool>(layer)) error += is_own ? 0.05 : 0.25;
  if (is<op::Softmax>(layer)) error += std::max(1.0, 0x1p-7 / step);
  if (is<op::Softmax>(layer) && !layer.scale.empty()) error *= 3;
  if (is_curved(layer)) error = 2.2 * error + std::max(0.5, 0x1p-5 / step);
  return error;
}

TEST_CASE("each layer's integers stay close to real arithmetic on the same inputs") {
  CHECK(rc::check([] {
    const std::uint64_t seed = any_seed();
    for (int offset = 0; offset < 2 * kCasesPerTry; ++offset) {
      const RandomCase made = random_model(seed + offset);
      const auto arithmetic = settle_arithmetic(made.network, made.formats);
      const Network network = with_cast_constants(*arithmetic);
      const auto tensors =
          tensors_of<double>(infer(*arithmetic, made.images, {.keep_layers = true}), 0);
      for (int index = 1; index < network.size(); ++index) {
        const FixedFormat& format = arithmetic->output_format(index);
        const double step = std::ldexp(made.formats[index].scale, -format.fraction_bits());
        const Quantiser cast{1, static_cast<Raw>(cast_range(format).low),
                             static_cast<Raw>(cast_range(format).high), format.rounding};
        const Quantiser& levels =
            made.formats[index].has_own_output ? network.layers[index].quantiser.value() : cast;
        const double error = allowed_error(*arithmetic, index, step);
        const Reals reals = real_layer(network, index, tensors);
        const std::vector<Raw> raws = to_raw(*arithmetic, index, tensors[index]);
        RC_ASSERT(to_real(*arithmetic, index, raws) == tensors[index]);
        for (std::size_t at = 0; at < reals.size(); ++at) {
          const bool is_close = raws[at] >= quantised(levels, reals[at] / step - error) &&
                                raws[at] <= quantised(levels, reals[at] / step + error);
          if (is_close) continue;
          RC_FAIL(fmt::format("seed {}: {} with {} in {} gives {} for {}", seed + offset,
                              network.layers[index].name,
                              to_string(network.layers[index].activation), to_string(format),
                              raws[at], reals[at] / step));
        }
      }
    }
  }));
}

TEST_CASE("measured ranges are each layer's least and greatest value") {
  CHECK(for_random_cases([](const RandomCase& made, const Arithmetic& /*fixed*/) {
    const auto single = settle_arithmetic(made.network, float_formats(*made.network));
    const Inference kept = infer(*single, made.images, {.keep_layers = true});
    on_every_target([&] {
      const std::vector<Range> ranges = measure_ranges(made.network, view_of(made.images));
      RC_ASSERT(run_in_float(made.network, made.images).values == kept.outputs.values);
      for (int layer = 0; layer < made.network->size(); ++layer) {
        RC_ASSERT(ranges[layer].low == std::ranges::min(kept.layers[layer].values));
        RC_ASSERT(ranges[layer].high == std::ranges::max(kept.layers[layer].values));
      }
    });
  }));
}

TEST_CASE("long sums of extreme values do not overflow their lanes") {
  for (const int width : {8, 11, 12, 15, 16, 17, 27, 28, 32, 33}) {
    for (const int dropped : {0, 1, 10, 15, 16, 2 * width - 2}) {
      for (const double weight : {-1.0, 0.9999999999, -0.0301}) {
        const FixedFormat format{width, 1, true, Rounding::Down, Overflow::Saturate};
        const FixedFormat sums{std::min(2 * width + 8 - dropped, 64), 10};
        const NetworkBuilder builder = neuron(Reals(511, weight), -1);
        const std::vector<LayerFormats> formats{{format}, {sums, format, format, sums}};
        const auto arithmetic = settle_arithmetic(builder.build(), formats);
        for (const Reals& image : {Reals(511, -1), Reals(511, 1)}) {
          const ReferenceRun run = fixed_reference(*arithmetic, image);
          on_every_target([&] {
            std::vector<Raw> sum(1);
            make_window_code(*arithmetic, 1, Datapath::Im2col)
                ->compute(run.layers[0], std::vector{1}, sum);
            CHECK(sum == run.layers[1]);
          });
        }
      }
    }
  }
}

TEST_CASE("a batch of many groups gives the reference's results at any thread count") {
  NetworkBuilder builder({11, 13, 3});
  const int fork = builder.conv(9, square(3, 1, 1));
  builder.add(fork, builder.conv(9, square(3, 1, 1)));
  builder.pool(op::AveragePool{}, square(3, 1, 1));
  builder.dense(5);
  const RandomCase made{builder.build(), uniform(builder, "fixed<8,2,RND,SAT>"),
                        random_images(*builder.build(), 29)};
  const auto arithmetic = settle_arithmetic(made.network, made.formats);
  const Inference expected = expected_inference(made, *arithmetic);
  REQUIRE(expected.overflows[3].output > 0);
  for (const int threads : {1, 2, 8}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    for (const auto& datapaths : {std::vector<Datapath>{}, winograd_where_possible(*arithmetic)}) {
      const Inference found = infer(*arithmetic, made.images, {datapaths});
      CHECK(found.outputs.values == expected.layers.back().values);
      CHECK(found.overflows[3].output == expected.overflows[3].output);
    }
  }
}

}  // namespace
}  // namespace dse::testing
