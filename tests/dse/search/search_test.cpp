#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <set>

#include "dse/architectures/dataflow/any_design.hpp"
#include "dse/architectures/dataflow/search/aims.hpp"
#include "dse/architectures/dataflow/search/explore.hpp"
#include "dse/architectures/dataflow/search/findings.hpp"
#include "dse/architectures/dataflow/search/prices.hpp"
#include "dse/architectures/dataflow/search/stage_table.hpp"
#include "dse/architectures/dataflow/search/subgraph.hpp"
#include "dse/architectures/hls4ml/search.hpp"
#include "dse/search/sweep.hpp"
#include "dse/search/verdict.hpp"
#include "models/hls4ml/estimate.hpp"
#include "tests/dse/search/small_spaces.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/plans.hpp"
#include "tests/support/unwrapping.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;
using doctest::Contains;

/// How many resources' limits change a front.
int binding_limits(const Candidates& all, const Resources& available) {
  const Candidates within = fitting(all, available);
  return static_cast<int>(std::ranges::count_if(all_resources, [&](Resource lifted) {
    Resources looser = available;
    looser[lifted] = 1 << 30;
    const Candidates more = fitting(all, looser);
    return std::ranges::any_of(all_resources, [&](Resource resource) {
      return front_of(more, resource) != front_of(within, resource);
    });
  }));
}

TEST_CASE("the front of interval against each resource equals brute force") {
  std::map<int, int> boards_by_binding_limits;
  int parallel_spaces = 0;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto network = seed % 3 == 0   ? chain()
                         : seed % 3 == 1 ? residual()
                                         : random_network(random);
    DesignSpace space = random_space(network, random, 600);
    tighten(space, random);
    const Candidates all = every_design(space);
    const Candidates within = fitting(all, budget(space.base));

    const SearchResult found = explore(space);
    const auto is_too_slow = [&](const Candidate& one) {
      return !meets_clock(space.base, one.fmax_mhz);
    };
    CHECK((found.bounds.share == 0 || std::ranges::any_of(found.candidates, is_too_slow)));
    CHECK(found.nearest_miss.has_value() == within.empty());
    CHECK(fitting(found.candidates, budget(space.base)).size() == found.candidates.size());
    for (const Resource resource : all_resources)
      CHECK(front_of(found.candidates, resource) == front_of(within, resource));
    ++boards_by_binding_limits[binding_limits(all, budget(space.base))];
    parallel_spaces += space.base.io == Io::Parallel ? 1 : 0;
  }
  CHECK(boards_by_binding_limits[2] >= 5);
  CHECK(boards_by_binding_limits[3] >= 1);
  CHECK(parallel_spaces >= 10);
}

void check_cheapest_paths(const DesignSpace& space) {
  const LayerMoves moves(space);
  MoveBook book(moves);
  const Shortlist all = all_options(tabulate_stages(moves));
  const Trellis trellis =
      build_trellis(book, all, Paces(all.size(), any_interval), 5'000'000).value();
  const Subgraph graph(trellis);
  for (const Resource resource : {Resource::Lut, Resource::Dsp, Resource::Bram}) {
    const Find find =
        find_of(graph.cheapest(graph.value(resource_objective(*space.base.board, resource))),
                trellis.layers);
    const Candidate estimated = evaluate(space, find.options);
    CHECK(estimated.resources == find.cost);
    CHECK(estimated.timing.interval == find.interval);
  }
}

TEST_CASE("the search chooses each kind of RAM apart, and costs it as the estimate does") {
  NetworkBuilder builder({12, 40, 8});
  const int fork = builder.conv(8, square(1));
  builder.conv(8, square(3, 1, 1), Activation::Tanh);
  builder.add(fork, builder.conv(8, square(3, 1, 1)));
  DesignSpace space{{plain_design(builder.build())}, true};
  space.options.assign(space.base.layers.size(), {{}});
  space.options[2] = {{.pe = 2, .simd = 4}, {.parallel = 2, .pe = 8, .simd = 24}};

  const SearchResult found = explore(space);
  std::set<MemoryKind> buffers;
  for (const Candidate& candidate : found.candidates) {
    Design design = space.design_of(candidate.options);
    buffers.insert(design.layers[3].rams.buffers);
    for (LayerHardware& layer : design.layers) layer.memory = MemoryKind::Bram;
    const Resources here = estimate(design).resources;
    set_capacity(design, {.lut = 10'000'000, .ff = 10'000'000, .dsp = 220, .bram = 20});
    CHECK(estimate(design).resources == here);
  }
  CHECK(buffers == std::set{MemoryKind::Bram, MemoryKind::Lutram});

  check_cheapest_paths(space);
}

TEST_CASE("repeated blocks share their moves, and are still costed as the estimate does") {
  const ScratchDir folder;
  const std::string block = "conv: {filters: 4, kernel: 3, padding: 1}, relu, ";
  folder.write("net.yaml",
               "input: [6, 6, 4]\nlayers: [" + block + block + block + block + block + "dense: 4]");
  const Plan plan =
      load_plan(folder.write("study.yaml",
                             "model: net.yaml\narchitecture: dataflow\ndataflow: {parallel: 1}\n"),
                {});
  const auto& space = unwrapped_space<DesignSpace>(plan.variants.at(0));
  const LayerMoves moves(space);
  CHECK(moves.twin_of(4) < 4);
  CHECK(moves.twin_of(6) == 6);
  check_cheapest_paths(space);
}

TEST_CASE("for hls4ml too, each resource's front equals brute force") {
  const ScratchDir folder;
  folder.write("net.yaml",
               "input: [6, 6, 2]\nlayers: [conv: {filters: 4, kernel: 3}, relu, dense: 6]");
  for (const std::string io : {"stream", "parallel"}) {
    const Plan plan = load_plan(
        folder.write("study.yaml", "model: net.yaml\ntarget: hls4ml\nprecision: {weights: 14}\n"),
        {"dataflow.io=" + io});
    for (std::uint64_t seed = 0; seed <= 10; ++seed) {
      CAPTURE(io);
      CAPTURE(seed);
      auto space = unwrapped_space<hls4ml::DesignSpace>(plan.variants.at(0));
      Random random(seed);
      set_capacity(space.base, 1000 * space.base.board->capacity);
      if (seed > 0) tighten(space, random);
      Candidates within = fitting(every_design(space), budget(space.base));
      // The search does not count on synthesis to move multipliers into LUTs.
      std::erase_if(within, [&](const Candidate& one) {
        return estimate_design(space.design_of(one.options)).spilled_dsps > 0;
      });
      const SearchResult found = explore(space);
      REQUIRE(found.candidates.empty() == within.empty());
      CHECK(found.bounds.share == 0);
      for (const Resource resource : all_resources)
        CHECK(front_of(found.candidates, resource) == front_of(within, resource));
    }
  }
}

TEST_CASE("a resource's price is what it saves of the objective") {
  // 10 DSPs stand in for 400 LUTs. With 5 to spend, no design can take under 300.
  const std::vector<Path> known{{.cost = {.lut = 100, .dsp = 10}}, {.cost = {.lut = 500}}};
  const Pricing pricing = best_prices(known, {{1}}, {.lut = 1000, .dsp = 5}, 2000);
  CHECK(pricing.prices[index_of(Resource::Dsp)] == doctest::Approx(40));
  CHECK(pricing.promise == doctest::Approx(300));
}

DesignSpace small_space() {
  Random random(3);
  DesignSpace space = random_space(chain(), random, 600);
  set_capacity(space.base, 100 * space.base.board->capacity);
  return space;
}

Plan plan_of(DesignSpace space) { return {.variants = {variant_of("w8 a8", std::move(space))}}; }

TEST_CASE("the fastest design of a small space is found") {
  const Plan plan = plan_of(small_space());
  const auto latency = [](const Candidate& one) { return one.timing.system_latency; };
  const Sweep result = estimated_sweep(plan);
  CHECK(result.front[result.highlights.fastest].figures.timing.system_latency ==
        latency(std::ranges::min(every_design(small_space()), {}, latency)));
}

TEST_CASE("with a speed limit, the smallest design that meets it is recommended") {
  DesignSpace space = small_space();
  space.base.dma.host_call_us = 0;
  Plan plan = plan_of(space);
  const Sweep unlimited = estimated_sweep(plan);
  plan.limits.fps = unlimited.front[unlimited.highlights.fastest].fps();
  const Sweep limited = estimated_sweep(plan);
  CHECK(limited.front.size() < unlimited.front.size());
  for (const Point& point : limited.front) {
    CHECK(point.fps() >= *plan.limits.fps);
    CHECK(point.size() >= limited.front.at(limited.highlights.recommended.value()).size());
  }
}

TEST_CASE(
    "a confirmed precision is recommended before a smaller one that only just meets the limit") {
  const Plan plan = plan_of(small_space());
  const Sweep found = estimated_sweep(plan);
  const auto with_drop_up_to = [](double drop) {
    return Variant{
        .fidelity = Fidelity{.accuracy = Accuracy{}, .held_out = Accuracy{.drop_high = drop}},
        .verdict = Verdict::Faithful};
  };
  const Variant lucky = with_drop_up_to(0.012);
  const Variant sure = with_drop_up_to(0.008);
  std::vector front{found.front[found.highlights.smallest], found.front[found.highlights.fastest]};
  front[0].variant = &lucky;
  front[1].variant = &sure;
  CHECK(find_highlights(front, {.fps = 1, .accuracy_drop = 0.01}).recommended == 1);
  CHECK(find_highlights(front, {.fps = 1, .accuracy_drop = 0.02}).recommended == 0);
  CHECK(find_highlights(front, {.fps = 1, .accuracy_drop = 0.005}).recommended == 0);
}

TEST_CASE("a limit that nothing meets is named, with the nearest miss") {
  Plan plan = plan_of(small_space());
  plan.limits = {.fps = 1e9};
  CHECK(estimated_sweep(plan).failure.c_str() ==
        Contains("and limits.fps is 1000000000; its slowest part is "));
  plan.limits = {.latency_us = 0.01};
  CHECK(estimated_sweep(plan).failure.c_str() == Contains("us, and limits.latency_us is 0.01"));
  plan.limits = {.accuracy_drop = 0.01};
  plan.variants[0].fidelity = {.accuracy = Accuracy{.top1 = 0.5, .float_top1 = 0.75}};
  CHECK(estimated_sweep(plan).failure.c_str() == Contains("at w8 a8: it loses 0.25 of top-1"));
}

TEST_CASE("when nothing fits, the resource, the layer and the nearest miss are named") {
  DesignSpace space{plain_design(chain())};
  space.options.assign(space.base.layers.size(), {{}});
  space.options[3] = {{.pe = 8, .simd = 36}, {.pe = 2, .simd = 4}, {.pe = 4, .simd = 4}};
  set_capacity(space.base, {.lut = 1 << 20, .ff = 1 << 20, .dsp = 10, .bram = 100});
  const Sweep result = estimated_sweep(plan_of(space));
  CHECK(result.front.empty());
  CHECK(result.failure ==
        "no design fits. The nearest miss is at w8 a8: it needs 11 DSP of the 10 that small has "
        "(110.0%); conv3 takes the most, 8");
}

TEST_CASE("141 block RAMs of 140 are 100.7%") {
  dataflow::Design without_dma = plain_design(chain());
  without_dma.dma.is_absent = true;
  const DesignPtr design = any_design(without_dma);
  Figures figures = design->estimate();
  figures.resources.bram = 280;
  CHECK_FALSE(explain_excess(*design, figures));
  figures.resources.bram = 282;
  CHECK(explain_excess(*design, figures).value().c_str() == Contains("(100.7%)"));
}

}  // namespace
}  // namespace dse::testing
