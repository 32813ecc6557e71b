#include <doctest/doctest.h>
#include <hwy/targets.h>
#include <rapidcheck.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <limits>
#include <set>

#include "models/support/error.hpp"
#include "tests/models/layers/helpers.hpp"
#include "tests/models/layers/random_case.hpp"
#include "tests/models/layers/reference.hpp"

namespace dse::testing {
namespace {

constexpr int kCasesPerTry = 10;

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

/// Runs `check(case, arithmetic)` on random cases, but for the few with sums past 128 bits.
template <typename Check>
bool for_random_cases(Check check) {
  return rc::check([&] {
    const auto seed = *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
    int refused = 0;
    for (int offset = 0; offset < kCasesPerTry; ++offset) {
      const RandomCase made = random_case(seed + offset);
      try {
        check(made, *settle_arithmetic(made.network, made.formats));
      } catch (const InputError& error) {
        RC_ASSERT(error.message().find("more than 128 bits") != std::string::npos);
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
    const auto run = fixed_reference(*made.network, made.formats, image_of(made.images, image));
    for (int layer = 0; layer < layers; ++layer) {
      const int fraction_bits = arithmetic.output_format(layer).fraction_bits();
      for (const Raw raw : run.layers[layer]) {
        expected.layers[layer].values.push_back(std::ldexp(raw, -fraction_bits));
      }
      expected.overflows[layer] += run.overflows[layer];
    }
  }
  return expected;
}

TEST_CASE("fixed-point inference equals the reference, on both datapaths") {
  int layers = 0;
  int varied_layers = 0;
  CHECK(for_random_cases([&](const RandomCase& made, const Arithmetic& arithmetic) {
    const Inference expected = expected_inference(made, arithmetic);
    for (const auto& datapaths : {std::vector<Datapath>{}, winograd_where_possible(arithmetic)}) {
      on_every_target([&] {
        const Inference found = infer(arithmetic, made.images, {datapaths, true});
        RC_ASSERT(found.outputs.values == expected.layers.back().values);
        for (int layer = 0; layer < made.network->size(); ++layer) {
          RC_ASSERT(found.layers[layer].values == expected.layers[layer].values);
          RC_ASSERT(found.overflows[layer].output == expected.overflows[layer].output);
          RC_ASSERT(found.overflows[layer].accumulator == expected.overflows[layer].accumulator);
        }
      });
    }
    for (const Batch& layer : std::span(expected.layers).subspan(1)) {
      ++layers;
      varied_layers += std::set(layer.values.begin(), layer.values.end()).size() > 3 ? 1 : 0;
    }
  }));
  // Outputs that were mostly saturated or zero would prove little.
  CHECK(varied_layers > layers / 2);
}

/// Feeds a layer's window code as hardware would, from the reference's tensors.
class WindowFeeder {
 public:
  WindowFeeder(const Network& network, int index, Datapath datapath, const ReferenceRun& run)
      : layer_(network.layers[index]),
        input_(network.input_shape(index)),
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
        gather(y, x);
        if (random.below(3) == 0) flush(code);
      }
    }
    flush(code);
    return outputs_;
  }

 private:
  void gather(int top, int left) {
    const auto& [rows, columns] = window_;
    const Raw padding = layer_.kind == LayerKind::MaxPool ? std::numeric_limits<Raw>::min() : 0;
    int real = 0;
    for (const int port : layer_.inputs) {
      real = 0;
      for (int tap = 0; tap < window_.taps(); ++tap) {
        const int y = top * rows.stride + tap / columns.kernel * rows.dilation - rows.pad_before;
        const int x =
            left * columns.stride + tap % columns.kernel * columns.dilation - columns.pad_before;
        const bool inside = y >= 0 && y < input_.height && x >= 0 && x < input_.width;
        real += inside ? 1 : 0;
        for (int channel = 0; channel < input_.channels; ++channel) {
          const int at = (y * input_.width + x) * input_.channels + channel;
          windows_.push_back(inside ? run_.layers[port][at] : padding);
        }
      }
    }
    cells_.push_back(real);
    corners_.emplace_back(top, left);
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

  const Layer& layer_;
  const Shape& input_;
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
    const ReferenceRun run = fixed_reference(network, made.formats, image_of(made.images, 0));
    RC_ASSERT(to_raw(image_of(made.images, 0), arithmetic.output_format(0)) == run.layers[0] ||
              network.layers[0].activation == Activation::Relu);
    const std::vector<Datapath> datapaths = winograd_where_possible(arithmetic);
    for (int layer = 1; layer < network.size(); ++layer) {
      if (network.layers[layer].kind == LayerKind::Rearrange) continue;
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
void check_float_bits(const RandomCase& made) {
  const Format format = FloatFormat{8 * sizeof(Real)};
  const auto arithmetic = settle_arithmetic(
      made.network, std::vector(made.formats.size(), LayerFormats{format, format, format}));
  Reals expected;
  for (int image = 0; image < made.images.count; ++image) {
    const auto layers = float_reference<Real>(*made.network, image_of(made.images, image));
    expected.insert(expected.end(), layers.back().begin(), layers.back().end());
  }
  on_every_target([&] { RC_ASSERT(infer(*arithmetic, made.images).outputs.values == expected); });
}

TEST_CASE("float inference has the reference's bits on every instruction set") {
  CHECK(for_random_cases([](const RandomCase& made, const Arithmetic& /*fixed*/) {
    check_float_bits<float>(made);
    check_float_bits<double>(made);
  }));
}

TEST_CASE("measured ranges are each layer's least and greatest value") {
  CHECK(for_random_cases([](const RandomCase& made, const Arithmetic& /*fixed*/) {
    const auto single = settle_arithmetic(made.network, float_formats(*made.network));
    const Inference kept = infer(*single, made.images, {.keep_layers = true});
    on_every_target([&] {
      const FloatRun run = measure_ranges(made.network, made.images);
      RC_ASSERT(run.outputs.values == kept.outputs.values);
      for (int layer = 0; layer < made.network->size(); ++layer) {
        RC_ASSERT(run.ranges[layer].low == std::ranges::min(kept.layers[layer].values));
        RC_ASSERT(run.ranges[layer].high == std::ranges::max(kept.layers[layer].values));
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
          const ReferenceRun run = fixed_reference(*arithmetic->network, formats, image);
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
  builder.pool(LayerKind::AveragePool, square(3, 1, 1));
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
