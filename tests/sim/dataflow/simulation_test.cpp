#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "models/support/files.hpp"
#include "sim/dataflow/simulation.hpp"
#include "tests/support/designs.hpp"
#include "tests/support/paths.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;

Simulation simulated(const Design& design) { return std::get<Simulation>(simulate(design)); }

Run run(const Design& design, const RunOptions& options) {
  return run_dataflow(design, build_pipeline(design), options);
}

Design one_dense(int inputs, int outputs, const LayerHardware& choice) {
  NetworkBuilder builder({1, 1, inputs});
  builder.dense(outputs);
  Design design = plain_design(builder.build());
  design.layers[1] = choice;
  return design;
}

/// 8x8x8 forks into a 3x3 convolution and a bypass, which an add joins.
Design residual(int bypass_pixels) {
  NetworkBuilder builder({8, 8, 8});
  builder.add(0, builder.conv(8, square(3, 1, 1)));
  Design design = plain_design(builder.build());
  design.layers[1] = {.pe = 4, .simd = 8};
  design.layers[2].fifo_depths = {bypass_pixels, 0};
  return design;
}

Cycles pipeline_depth(const Design& design) {
  return build_pipeline(design).nodes[1].stage.output.pipeline_cycles;
}

TEST_CASE("a dense layer takes the cycles that a count by hand gives") {
  // A cycle each to take the word, to multiply, to pack and to send.
  const Design unrolled = one_dense(8, 4, {.pe = 4, .simd = 8});
  CHECK(simulated(unrolled).figures.timing.latency == 4 + pipeline_depth(unrolled));
  CHECK(simulated(unrolled).figures.timing.interval == 1);

  // The word is loaded in 4 slices, and then 2 multipliers take 16 steps.
  const Design folded = one_dense(8, 4, {.simd = 2});
  CHECK(simulated(folded).figures.timing.latency == 3 + 4 + 16 + pipeline_depth(folded));
  CHECK(simulated(folded).figures.timing.interval == 16);
}

TEST_CASE("a fully unrolled convolution takes a handful of cycles") {
  NetworkBuilder builder({4, 4, 1});
  builder.conv(2, square(3));
  Design design = plain_design(builder.build());
  design.io = Io::Parallel;
  design.layers[1] = {.parallel = 4, .pe = 2, .simd = 9};
  const Timing timing = simulated(design).figures.timing;
  CHECK(timing.interval == 1);
  CHECK(timing.latency <= 12);
}

TEST_CASE("too few ports and a block partition cost simulated cycles") {
  const auto interval = [](const LayerHardware& choice) {
    return simulated(one_dense(16, 8, choice)).figures.timing.interval;
  };
  CHECK(interval({.simd = 8}) == 16);
  CHECK(interval({.simd = 8, .banks = 2, .ports = 2}) == 32);
  CHECK(interval({.simd = 8, .banks = 2}) == 64);
  CHECK(interval({.simd = 8, .partition = Partition::Block, .banks = 8}) == 128);
}

TEST_CASE("a 20-bit value passes a multiplier whole") {
  NetworkBuilder builder({1, 1, 1});
  Layer& dense = builder.layer(builder.dense(1));
  dense.weights = {1};
  dense.bias = {0};
  Design design = plain_design(builder.build());
  const LayerFormats formats{FixedFormat{20, 20}, FixedFormat{8, 8}, FixedFormat{8, 8}};
  design.arithmetic = settle_arithmetic(design.arithmetic->network, {formats, formats});
  const std::vector<Raw> image{1 << 18};
  CHECK(run(design, {.images = image}).outputs == image);
}

TEST_CASE("frames that end in half a word stay aligned") {
  Design design = one_dense(25, 25, {.pe = 5, .simd = 5});
  design.arithmetic = quantised(design.arithmetic->network, 24);
  design.dma.frames_per_transfer = 3;
  const Vectors vectors = reference_vectors(design, 3);
  CHECK(run(design, {.frames = 3, .images = vectors.images, .through_dma = true}).outputs ==
        vectors.outputs);
}

TEST_CASE("a batch shares the DMA's start, and leaves the first frame's latency alone") {
  Design design = one_dense(8, 4, {.simd = 8});
  const Timing single = simulated(design).figures.timing;
  design.dma.frames_per_transfer = 8;
  const Timing batched = simulated(design).figures.timing;
  CHECK(batched.latency == single.latency);
  CHECK(batched.interval == single.interval);
  CHECK(batched.system_latency == single.system_latency);
  CHECK(batched.system_interval < single.system_interval / 4);
  CHECK(run(design, {.frames = 8}).completions.front() == run(design, {}).completions.front());
}

TEST_CASE("a bus that is wider than the board's port moves words at the port's rate") {
  NetworkBuilder builder({8, 8, 32});
  builder.conv(2, square(1));
  Design design = plain_design(builder.build());
  design.layers[1] = {.pe = 2, .simd = 32};
  design.dma.bus_bits = 256;
  const Timing wide = simulated(design).figures.timing;
  Board board = small_board();
  board.port_bits = 64;
  design.board = std::make_shared<Board>(board);

  // The 2,048 bytes pass the port 8 at a time, after the 46 cycles of a read's start.
  const Timing narrow = simulated(design).figures.timing;
  CHECK(wide.system_interval == 46 + 2048 / 32);
  CHECK(narrow.system_interval == 46 + 2048 / 8);
  CHECK(narrow.interval == wide.interval);
  // The last of the 4 output words also takes 3 cycles more.
  CHECK(narrow.system_latency == wide.system_latency + (2048 / 8 - 2048 / 32) + 3);
  CHECK(estimate(design).timing.system_interval == narrow.system_interval);
  CHECK(estimate(design).timing.system_latency == narrow.system_latency);
}

TEST_CASE("a deadlock names its loop, and its advice cures it") {
  const auto deadlock = std::get<Deadlock>(simulate(residual(2)));
  CHECK(std::set(deadlock.loop.begin(), deadlock.loop.end()) ==
        std::set<std::string>{"input0 is blocked: the FIFO input0 -> add2 is full at 2 pixels",
                              "add2 waits to start together with conv1",
                              "conv1 is starved: the FIFO input0 -> conv1 is empty"});

  const std::string lead = "the FIFO input0 -> add2 needs ";
  REQUIRE(deadlock.advice.starts_with(lead));
  const int advised = std::stoi(deadlock.advice.substr(lead.size()));
  // The convolution's first result needs a row and two pixels.
  CHECK(advised >= 10);
  CHECK(advised <= 16);
  CHECK(simulated(residual(advised)).figures.timing.interval == 64 * 18);
}

TEST_CASE("sizing makes a bypass no deeper than it has to be") {
  const int sized = simulated(residual(0)).design.layers[2].fifo_depths[0];
  CHECK(sized <= 12);
  CHECK(std::holds_alternative<Deadlock>(simulate(residual(sized - 3))));
}

TEST_CASE("waveforms have each layer's states, and the same bytes every time") {
  const ScratchDir folder;
  const Run first = run(residual(0), {.vcd = folder.path() / "first.vcd"});
  run(residual(0), {.vcd = folder.path() / "second.vcd"});
  const std::string text = read_file(folder.path() / "first.vcd");
  CHECK(text == read_file(folder.path() / "second.vcd"));
  for (const char* part : {"$timescale", "$scope module conv1", " blocked ", " fifo1_tokens "})
    CHECK_MESSAGE(text.find(part) != std::string::npos, part);
  CHECK(text.find("$date") == std::string::npos);
  CHECK(std::stoll(text.substr(text.rfind("\n#") + 2)) == first.total_cycles * 10'000);
}

TEST_CASE("random designs give the reference's bits, under stalls and through the DMA") {
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    CAPTURE(seed);
    const Design design = seeded_design(seed);
    const Vectors vectors = reference_vectors(design, 4);
    for (const bool through_dma : {false, true}) {
      RunOptions options{.frames = 4, .images = vectors.images, .through_dma = through_dma};
      const Run steady = run(design, options);
      REQUIRE(steady.deadlock.empty());
      REQUIRE(steady.outputs == vectors.outputs);

      options.stall_seed = seed;
      const Run stalled = run(design, options);
      REQUIRE(stalled.outputs == vectors.outputs);
      REQUIRE(stalled.total_cycles >= steady.total_cycles);
    }
  }
}

TEST_CASE("the comparison can fail: outputs follow the pixels that went in") {
  const Design design = residual(0);
  Vectors vectors = reference_vectors(design, 1);
  vectors.images[100] ^= 64;
  CHECK(run(design, {.images = vectors.images}).outputs != vectors.outputs);
  CHECK(run(design, {.stall_seed = 1}).total_cycles > run(design, {}).total_cycles);
}

TEST_CASE("values change no cycle, and every cycle is accounted for") {
  for (std::uint64_t seed = 201; seed <= 260; ++seed) {
    CAPTURE(seed);
    const Design design = seeded_design(seed);
    const Vectors vectors = reference_vectors(design, 3);
    const Run with = run(design, {.frames = 3, .images = vectors.images});
    const Run without = run(design, {.frames = 3});
    REQUIRE(with.completions == without.completions);
    for (std::size_t node = 0; node < with.nodes.size(); ++node) {
      REQUIRE(with.nodes[node].activity == without.nodes[node].activity);
      REQUIRE(with.nodes[node].activity.total() == with.total_cycles);
      REQUIRE(std::ranges::min(with.nodes[node].activity.cycles) >= 0);
    }
  }
}

TEST_CASE("a sized design simulates to the same figures again") {
  for (std::uint64_t seed = 301; seed <= 450; ++seed) {
    CAPTURE(seed);
    const Simulation first = simulated(seeded_design(seed));
    const Simulation again = simulated(first.design);
    CHECK(again.figures.timing == first.figures.timing);
    CHECK(again.figures.resources == first.figures.resources);
    CHECK(estimate(first.design).resources == first.figures.resources);
  }
}

TEST_CASE("pinning the estimator's own FIFO depths changes no estimate") {
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    CAPTURE(seed);
    const Design open = seeded_design(seed);
    const Figures pinned = estimate(with_fifo_depths(open, build_pipeline(open)));
    CHECK(pinned.timing == estimate(open).timing);
    CHECK(pinned.resources == estimate(open).resources);
  }
}

TEST_CASE("estimates are within 2% of simulation in the median, and 10% at worst") {
  constexpr std::array measures{&Timing::latency, &Timing::interval};
  std::array<std::vector<double>, measures.size()> errors;
  for (std::uint64_t seed = 501; seed <= 700; ++seed) {
    const Design design = seeded_design(seed);
    const Timing estimated = estimate(design).timing;
    const Timing measured = simulated(design).figures.timing;
    for (std::size_t index = 0; index < measures.size(); ++index) {
      const auto real = [&](const Timing& timing) {
        return static_cast<double>(timing.*measures[index]);
      };
      errors[index].push_back(std::abs(real(estimated) / real(measured) - 1));
      CHECK_MESSAGE(errors[index].back() <= 0.10, "seed ", seed, ", measure ", index);
    }
  }
  for (std::vector<double>& measure : errors) {
    std::ranges::sort(measure);
    CHECK(measure[measure.size() / 2] <= 0.02);
  }
}

}  // namespace
}  // namespace dse::testing
