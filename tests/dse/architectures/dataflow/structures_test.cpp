// The structures that save memory and logic. Each must keep the reference's bits, in SystemC and in
// the Verilog, and the two must agree to the cycle.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "dse/architectures/dataflow/any_design.hpp"
#include "dse/architectures/dataflow/verification.hpp"
#include "models/dataflow/estimate.hpp"
#include "models/dataflow/folding.hpp"
#include "models/network/passes.hpp"
#include "sim/dataflow/simulation.hpp"
#include "tests/support/rtl_project.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;

constexpr Quantiser with_zero_point{.step = 0.01, .low = -138, .high = 117};

void check_systemc(const Design& design) {
  const Verification run =
      verify_systemc(design, golden_values(design, random_images(design.network(), 3)));
  CHECK(run.passed());
  const Timing estimated = estimate(design).timing;
  CHECK(estimated.interval == doctest::Approx(run.interval).epsilon(0.1));
  CHECK(estimated.latency == doctest::Approx(run.latency).epsilon(0.1));
}

void check_hardware(const Design& design) {
  check_systemc(design);
  const TestProject project(design);
  CHECK(project.shell("verilator --lint-only -Wall *.v").output == "");
  const std::vector<Cycles> out =
      run_dataflow(design, build_pipeline(design), {.frames = 2}).completions;
  const std::string expected =
      fmt::format("frame 0 out at {}\nframe 1 out at {}\nPASS", out[0], out[1]);
  CHECK(project.icarus("+frames=2").output.substr(0, expected.size()) == expected);
  CHECK(run_program({"vvp", "../run", "+stalls=1"}, project.folder.path() / "rtl").succeeded);
}

/// Checks many foldings of a network in SystemC, and the first few quick ones in Icarus.
void check_foldings(const Design& plain, int in_icarus) {
  constexpr Cycles quick_cycles = 500;
  for (int seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Design design = with_random_hardware(plain, random, 48);
    design.clock_mhz = seed % 2 == 0 ? 100 : 300;
    design.dma.packs_values = plain.dma.packs_values;
    const bool is_quick = design.io == Io::Stream && estimate(design).timing.latency < quick_cycles;
    is_quick&& in_icarus-- > 0 ? check_hardware(design) : check_systemc(design);
  }
  CHECK(in_icarus <= 0);
}

/// The input's convolution, then a block of two more, a lone activation and an add.
std::shared_ptr<const Network> residual_block(const Shape& shape,
                                              std::optional<Quantiser> quantiser = {}) {
  NetworkBuilder builder({shape.height, shape.width, 1});
  const int fork = builder.conv(shape.channels, square(1), Activation::None);
  builder.layer(fork).quantiser = quantiser;
  builder.conv(shape.channels, square(3, 1, 1));
  builder.conv(shape.channels, {{3, 1, 1, 2, 0}, {1}}, Activation::None);
  builder.add(fork, builder.pixelwise(op::Activation{}, Activation::Relu));
  return builder.build();
}

TEST_CASE("a residual block's first convolution carries the skip, and its last takes the add") {
  const Design design = plain_design(residual_block({4, 5, 3}));
  const Pipeline pipeline = build_pipeline(design);
  const std::vector<Link>& add = pipeline.nodes[5].inputs;
  CHECK(std::tuple(add[0].source, add[0].is_carried, add[1].is_direct) ==
        std::tuple(2, true, true));
  CHECK(pipeline.nodes[4].inputs[0].is_direct);
  check_foldings(design, 5);
  check_foldings(plain_design(residual_block({4, 4, 2}, with_zero_point)), 3);
}

TEST_CASE("a carried skip needs a shorter FIFO, and a pinned add keeps both of its own") {
  Design design = plain_design(residual_block({16, 16, 2}));
  const auto skip_pixels = [&] {
    return std::get<Simulation>(simulate(design)).design.layers[5].fifo_depths[0];
  };
  const int carried = skip_pixels();
  design.layers[5].fifo_depths = {0, 2};
  CHECK_FALSE(build_pipeline(design).nodes[5].inputs[0].is_carried);
  CHECK(carried + 8 < skip_pixels());
}

TEST_CASE("unrolled layers join without FIFOs") {
  NetworkBuilder builder({1, 1, 6});
  builder.dense(7, Activation::Relu);
  builder.dense(4);
  builder.pixelwise(op::Softmax{});
  Design design = plain_design(builder.build());
  design.layers[1] = {.pe = 7, .simd = 6, .core = CoreKind::Graph};
  design.layers[2] = {.pe = 4, .simd = 7};
  const std::string top = TestProject(design).files.at("rtl/dse_top.v");
  CHECK(top.find("l1_dense1_fifo0") != std::string::npos);
  CHECK(top.find("l2_dense2_fifo0") == std::string::npos);
  CHECK(top.find("l3_softmax3_fifo0") == std::string::npos);
  CHECK(estimate(design).timing.interval == 1);
  check_hardware(design);
}

TEST_CASE("dense layers and global pools accumulate their input as it arrives") {
  for (int kind = 0; kind < 3; ++kind) {
    CAPTURE(kind);
    NetworkBuilder builder({3, 4, 1});
    builder.conv(kind == 0 ? 2 : 7, square(1));
    if (kind == 0) builder.dense(7);
    if (kind == 1) builder.pool(op::AveragePool{}, {{3}, {4}});
    if (kind == 2) builder.pool(op::MaxPool{}, {{3}, {4}});
    builder.pixelwise(op::Activation{}, Activation::Relu);
    const Design design = plain_design(builder.build());
    CHECK(build_pipeline(design).nodes[2].stage.pieces == 12);
    check_hardware(design);
    check_foldings(design, 3);
  }
}

TEST_CASE("a global pool of 64 x 64 x 64 values holds no frame") {
  NetworkBuilder builder({64, 64, 64});
  builder.pool(op::AveragePool{}, square(64));
  CHECK(estimate(plain_design(builder.build())).resources.bram == 0);
}

TEST_CASE("constant weights take their values in planes, on each core") {
  for (int index = 0;
       const std::optional<Quantiser> quantiser : {std::optional<Quantiser>(), {with_zero_point}}) {
    Design design = plain_design(residual_block({3, 4, 2}, quantiser));
    CHECK(legal_planes(design, 2) == std::vector{1, 2, 3, 4, 8});
    design.layers[3] = {.pe = 2, .simd = 6, .core = CoreKind::Digits, .planes = 4};
    for (const auto& [core, planes] : {std::pair{CoreKind::Digits, 8},
                                       {CoreKind::Digits, 3},
                                       {CoreKind::Graph, 2},
                                       {CoreKind::Plain, 4}}) {
      CAPTURE(index);
      design.layers[1].pe = 1 + index % 2;
      design.layers[2] = {
          .parallel = 1 + index / 2 % 2, .pe = 2, .simd = 18, .core = core, .planes = planes};
      design.clock_mhz = index++ % 3 == 0 ? 300 : 100;
      CHECK(build_pipeline(design).nodes[2].stage.frame_cycles() ==
            12 / design.layers[2].parallel * planes);
      check_hardware(design);
    }
  }
}

TEST_CASE("the FIFO before a layer with planes keeps a sender of the same pace busy") {
  NetworkBuilder builder({8, 8, 9});
  builder.conv(2, square(1));
  builder.conv(1, square(1));
  Design design = plain_design(builder.build());
  design.arithmetic = quantised(design.arithmetic->network, 16);
  design.layers[2] = {.simd = 2, .core = CoreKind::Digits, .planes = 16};
  // Two filters take 9 steps each, for each of 64 pixels.
  CHECK(std::get<Simulation>(simulate(design)).figures.timing.interval == 2 * 9 * 64);
}

TEST_CASE("a layer builds some filters from LUTs, and the others from DSPs") {
  NetworkBuilder builder({2, 4, 3});
  builder.conv(5, square(3, 1, 1));
  Design design = plain_design(builder.build());
  design.layers[1] = {.parallel = 2, .pe = 5, .simd = 3, .core = CoreKind::Plain, .lut_filters = 2};
  CHECK(estimate(design).resources.dsp == 2 * 3 * 3);
  check_hardware(design);
  design.arithmetic = quantised(design.arithmetic->network, 4);
  design.layers[1].core = CoreKind::Packed;
  design.layers[1].datapath = Datapath::Winograd;
  design.layers[1].simd = 2;
  design.clock_mhz = 300;
  check_hardware(design);
}

TEST_CASE("DSPs hold the bias and the whole sum, also as the 7 series' own blocks") {
  NetworkBuilder builder({2, 3, 4});
  builder.layer(0).quantiser = with_zero_point;
  Layer& layer = builder.layer(builder.conv(6, square(2)));
  std::ranges::fill(layer.bias, 0.5);
  Design design = plain_design(builder.build());
  for (const int simd : {1, 16}) {
    CAPTURE(simd);
    design.clock_mhz = 20;
    design.layers[1] = {.parallel = 2, .pe = 2, .simd = simd};
    const Resources plain = estimate(design).resources;
    design.layers[1].core = CoreKind::Accumulating;
    CHECK(estimate(design).resources.lut < plain.lut);
    check_hardware(design);
    CHECK(TestProject(design)
              .shell("iverilog -g2012 -DSYNTHESIS -s dse_testbench -o ../run *.v ../tb/*.v "
                     "/usr/share/yosys/xilinx/cells_sim.v && vvp ../run")
              .succeeded);
  }
}

TEST_CASE("a zero point costs no bit in FIFOs, line buffers and weights") {
  NetworkBuilder builder({4, 4, 2});
  builder.layer(0).quantiser = with_zero_point;
  Layer& layer = builder.layer(builder.conv(8, square(3, 1, 1), Activation::None));
  for (int index = 0; double& weight : layer.weights) weight = (index++ * 37 % 256 - 100) / 256.0;
  quantise_weights(layer, std::vector(8, 1 / 256.0));
  layer.quantiser = with_zero_point;
  builder.pool(op::MaxPool{}, square(3, 2, 1));
  builder.pool(op::AveragePool{}, square(2, 1, 1));
  Design design = plain_design(builder.build());
  design.layers[1].memory = MemoryKind::Lutram;

  const Pipeline pipeline = build_pipeline(design);
  for (int index = 0; index < 3; ++index) {
    CHECK(design.arithmetic->output_format(index).width == 9);
    CHECK(pipeline.nodes[index + 1].inputs[0].buffer.stream.value_bits == 8);
  }
  CHECK(design.arithmetic->layers[1].weights.bits == 9);
  CHECK(pipeline.nodes[1].stage.weights->weight_bits == 8);
  check_hardware(design);
  check_foldings(design, 2);
}

TEST_CASE("thresholds take the place of a multiplier, in rising and falling channels") {
  for (const Quantiser& levels : {Quantiser{0.3, 0, 3}, Quantiser{0.21, -3, 2}}) {
    NetworkBuilder builder({3, 3, 2});
    Layer& layer = builder.layer(builder.conv(4, square(2), Activation::None));
    layer.scale = {0.7, -1.3, 0.001, 2.1};
    layer.shift = {0.1, 0.4, 0.5, -0.2};
    layer.quantiser = levels;
    Design design = plain_design(builder.build());
    for (const int pe : {1, 2, 4}) {
      design.layers[1] = {.pe = pe, .simd = 4, .multiplier = MultiplierKind::Lut};
      design.clock_mhz = pe == 2 ? 400 : 100;
      CHECK(build_pipeline(design).nodes[1].stage.thresholds == levels.high - levels.low);
      check_hardware(design);
    }
  }
}

TEST_CASE("packed ports carry each value in its own bits") {
  const auto packed = [](const Quantiser& quantiser) {
    NetworkBuilder builder({3, 5, 3});
    builder.layer(0).quantiser = quantiser;
    builder.layer(builder.conv(3, square(2), Activation::None)).quantiser = quantiser;
    Design design = plain_design(builder.build());
    design.dma.packs_values = true;
    return design;
  };
  for (const auto& [quantiser, bits] :
       {std::pair{Quantiser{.low = -1, .high = 1, .is_bipolar = true}, 1},
        {Quantiser{0.3, -2, 1}, 2},
        {Quantiser{0.2, 0, 7}, 4},
        {Quantiser{0.1, -5, 10}, 4},
        {with_zero_point, 8}}) {
    CAPTURE(bits);
    const Design design = packed(quantiser);
    CHECK(plan_transfers(design, design.io).input.words() == ceil_div(45 * bits, 64));
    check_hardware(design);
  }

  const PortLayout nibbles = memory_layout(packed({0.1, -5, 10}), 1);
  std::vector<Raw> values(nibbles.values);
  std::ranges::copy(std::array{-5, 10, -1}, values.begin());
  const Bytes bytes = pack_frames(nibbles, values);
  CHECK(std::pair(bytes[0], bytes[1]) == std::pair<std::uint8_t, std::uint8_t>(0xab, 0x0f));
  CHECK(unpack_frames(nibbles, bytes) == values);
}

std::shared_ptr<const Network> detector(int side) {
  NetworkBuilder builder({side, side, 2});
  const int trunk = builder.conv(3, square(3, 1, 1));
  const int fine = builder.conv(4, square(1), Activation::None);
  const int coarse = builder.conv(2, square(2, 2), Activation::None, trunk);
  const int score = builder.dense(6);
  Network network = *builder.build();
  network.outputs = {{"fine", fine}, {"score", score}, {"coarse", coarse}};
  return std::make_shared<Network>(with_outputs_joined(network));
}

TEST_CASE("outputs of unlike sizes leave in turn, and are not put together first") {
  check_foldings(plain_design(detector(4)), 4);

  Design design = plain_design(detector(96));
  design.layers[1].simd = 18;
  const auto joining_blocks = [&] {
    const Figures figures = std::get<Simulation>(simulate(design)).figures;
    std::int64_t blocks = 0;
    for (const NodeFigures& node : std::span(figures.nodes).subspan(5))
      blocks += node.resources.bram;
    return blocks;
  };
  const std::int64_t streamed = joining_blocks();
  design.streams_outputs = false;
  CHECK(10 * streamed < joining_blocks());
}

}  // namespace
}  // namespace dse::testing
