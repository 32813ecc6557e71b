#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <set>

#include "dse/architectures/dataflow/any_design.hpp"
#include "dse/architectures/dataflow/search/cheapest_path.hpp"
#include "dse/architectures/dataflow/search/explore.hpp"
#include "dse/architectures/dataflow/search/prices.hpp"
#include "dse/architectures/hls4ml/any_design.hpp"
#include "dse/architectures/hls4ml/search.hpp"
#include "dse/search/sweep.hpp"
#include "dse/search/verdict.hpp"
#include "models/hls4ml/estimate.hpp"
#include "tests/support/designs.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/plans.hpp"
#include "tests/support/unwrapping.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;
using doctest::Contains;
using Candidates = std::vector<Candidate>;
/// The intervals at which the least of a resource falls, and what it falls to.
using Front = std::map<Cycles, std::int64_t>;

std::shared_ptr<const Network> chain() {
  NetworkBuilder builder({8, 8, 2});
  builder.conv(4, square(3, 1, 1));
  builder.pool(op::MaxPool{}, square(2, 2));
  builder.conv(8, square(3, 1, 1));
  builder.conv(4, square(1));
  builder.dense(6);
  return builder.build();
}

std::shared_ptr<const Network> residual() {
  NetworkBuilder builder({8, 8, 2});
  const int fork = builder.conv(4, square(3, 1, 1));
  builder.conv(4, square(3, 1, 1));
  const int branch = builder.conv(4, square(3, 1, 1), Activation::None);
  builder.add(builder.conv(4, square(1), Activation::None, fork), branch);
  return builder.build();
}

/// Up to about `designs` designs, whose layers' options are drawn at random.
DesignSpace random_space(const std::shared_ptr<const Network>& network, Random& random,
                         std::size_t designs) {
  const Design plain = plain_design(network);
  DesignSpace space{{with_random_hardware(plain, random)}};
  for (const LayerHardware& layer : space.base.layers) space.options.push_back({layer});
  const bool pins_fifos = random.below(3) == 0;
  for (std::size_t size = 1, draws = 0; draws < 400; ++draws) {
    const Design drawn = with_random_hardware(plain, random);
    const int layer = 1 + random.below(network->size() - 1);
    LayerHardware option = drawn.layers[layer];
    if (pins_fifos) {
      option.fifo_depths.resize(network->layers[layer].inputs.size());
      for (int& depth : option.fifo_depths) depth = random.pick(std::array{0, 1, 2, 5, 600});
    }
    std::vector<LayerHardware>& options = space.options[layer];
    const std::size_t grown = size / options.size() * (options.size() + 1);
    if (drawn.io != space.base.io || grown > designs || std::ranges::count(options, option) > 0)
      continue;
    options.push_back(option);
    size = grown;
  }
  for (std::vector<LayerHardware>& options : space.options) {
    const bool is_mixed = std::ranges::count(options, options.front().fifo_depths,
                                             &LayerHardware::fifo_depths) < std::ssize(options);
    for (LayerHardware& option : options) option.keeps_fifos = is_mixed;
  }
  return space;
}

template <typename Own>
Candidates every_design(const LayerSpace<Own>& space) {
  Candidates all;
  std::vector<int> options(space.options.size());
  for (std::size_t layer = 0; layer < options.size();) {
    const Figures figures = any_design(space.design_of(options))->estimate();
    all.push_back({options, figures.timing, figures.resources});
    for (layer = 0; layer < options.size() && ++options[layer] == std::ssize(space.options[layer]);)
      options[layer++] = 0;
  }
  return all;
}

void set_capacity(Platform& platform, const Resources& capacity) {
  Board board = *platform.board;
  board.capacity = capacity;
  platform.board = std::make_shared<Board>(board);
}

/// A board with a middling amount of each resource, so that any of them can bind.
template <typename Own>
void tighten(LayerSpace<Own>& space, Random& random) {
  Candidates all = every_design(space);
  Resources capacity;
  for (const Resource resource : all_resources) {
    std::ranges::sort(all, {}, [&](const Candidate& one) { return one.resources[resource]; });
    capacity[resource] = all[all.size() * (2 + random.below(6)) / 10].resources[resource];
  }
  set_capacity(space.base, capacity);
}

Front front_of(const Candidates& designs, Resource resource) {
  std::multimap<Cycles, std::int64_t> points;
  for (const Candidate& one : designs) points.emplace(one.timing.interval, one.resources[resource]);
  Front front;
  for (const auto& [interval, amount] : points) {
    if (front.empty() || amount < front.rbegin()->second) front[interval] = amount;
  }
  return front;
}

Candidates fitting(Candidates designs, const Resources& available) {
  std::erase_if(designs, [&](const Candidate& one) {
    return worst_excess(one.resources, available).has_value();
  });
  return designs;
}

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
    CHECK(found.bound == 0);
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

  const Trellis trellis = build_trellis(space, 1'000'000).value();
  const PathFinder finder(trellis, std::numeric_limits<Cycles>::max());
  for (const Resource resource : {Resource::Lut, Resource::Bram}) {
    const Path path = finder.cheapest(resource_objective(*space.base.board, resource));
    CHECK(evaluate(space, path.options).resources == path.cost);
  }
}

TEST_CASE("a thinned search stays within the bound that it gives") {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    DesignSpace space = random_space(residual(), random, 3000);
    set_capacity(space.base, 100 * space.base.board->capacity);
    const SearchResult thinned = explore(space, {}, {.arcs = 100});
    REQUIRE(thinned.bound > 0);
    const Candidates exact = explore(space).candidates;
    for (const Resource resource : all_resources) {
      const Front front = front_of(thinned.candidates, resource);
      for (const auto& [interval, least] : front_of(exact, resource)) {
        if (interval < front.begin()->first) continue;
        const std::int64_t found = std::prev(front.upper_bound(interval))->second;
        CHECK(found - least <= thinned.bound * std::max<std::int64_t>(least, 1) + 1e-6);
      }
    }
  }
}

TEST_CASE("a search with no work to spare finds a design, within the bound that it gives") {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    DesignSpace space = random_space(residual(), random, 600);
    tighten(space, random);
    const Candidates within = fitting(every_design(space), budget(space.base));
    const SearchResult hurried = explore(space, {}, {.work = 0});
    REQUIRE(hurried.candidates.empty() == within.empty());
    for (const Resource resource : all_resources) {
      const Front front = front_of(hurried.candidates, resource);
      for (const auto& [interval, least] : front_of(within, resource)) {
        if (interval < front.begin()->first) continue;
        CHECK(std::prev(front.upper_bound(interval))->second - least <=
              hurried.board_bound * space.base.board->capacity[resource] + 1e-6);
      }
    }
  }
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
      CHECK(found.bound == 0);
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
