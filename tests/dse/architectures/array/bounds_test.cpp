#include "dse/architectures/array/bounds.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "dse/architectures/array/any_design.hpp"
#include "dse/architectures/array/search.hpp"
#include "models/array/least_cycles.hpp"
#include "tests/support/designs.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/unwrapping.hpp"

namespace dse::testing {
namespace {

using namespace array;

TEST_CASE("no array takes fewer cycles than its grid and ports allow") {
  int arrays = 0;
  double closest = 0;
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    CAPTURE(seed);
    const std::optional<array::Design> design = seeded_array(seed, 8);
    if (!design) continue;
    const auto lowerings = lower(*design);
    const Cycles least =
        least_cycles({*design, design->hardware, lowerings->widths}, lowerings->networks.front());
    const Cycles taken = any_design(*design)->estimate().timing.latency;
    CHECK(least <= taken);
    closest = std::max(closest, static_cast<double>(least) / static_cast<double>(taken));
    ++arrays;
  }
  CHECK(arrays > 200);
  CHECK(closest > 0.5);
}

std::vector<Point> every_array(const Variant& variant, const ArraySpace& space) {
  std::vector<Point> all;
  Picks picks(space.knobs().size());
  for (std::size_t knob = 0; knob < picks.size();) {
    all.push_back(compiled_point(variant, space, space.design_at(picks)));
    for (knob = 0; knob < picks.size() && ++picks[knob] == std::ssize(space.knobs()[knob].values);)
      picks[knob++] = 0;
  }
  return all;
}

double least_of(const std::vector<Point>& points, Resource resource, Cycles cycles) {
  double least = HUGE_VAL;
  for (const Point& point : points) {
    if (point.figures.timing.latency <= cycles)
      least = std::min(least, static_cast<double>(point.figures.resources[resource]));
  }
  return least;
}

TEST_CASE("no array that brute force finds beats the bounds") {
  const ScratchDir folder;
  std::string layers =
      "[12, 12, 8]\nlayers: [conv: {filters: 16, kernel: 3}, relu, maxpool: 2, dense: 6]";
  std::string sizes =
      "rows: [2, 8], columns: [4, 16], lanes: [1, 4], banks: [4, 16], ports: [1, 2]";
  SUBCASE("with numbers") {}
  SUBCASE("with auto as the greatest of a list") {
    layers = "256\nlayers: [dense: 256, dense: 128]";
    sizes = "rows: 8, columns: 32, lanes: [auto, 1], banks: [auto, 4], ports: [auto, 1]";
  }
  folder.write("net.yaml", "input: " + layers);
  const Plan plan = load_plan(
      folder.write(
          "study.yaml",
          "model: net.yaml\narchitecture: array\nboard: zcu104\nclock_mhz: 50\n"
          "dma: {bus_bits: 64}\narray: {" +
              sizes +
              ", tables: 1, input_kb: 4, weight_kb: [4, 16], accumulator_kb: 8, map_kb: 0}\n"),
      {});
  const Variant& variant = plan.variants.at(0);
  const auto& space = unwrapped_space<ArraySpace>(variant);
  REQUIRE(space.size() < 5000);
  const std::vector<Point> all = every_array(variant, space);
  const std::vector<Point> found = compiled_points(variant, space, promising_arrays(space));
  const Bounds bounds = bounds_of(space, found);
  const Cycles fastest = std::ranges::min(found, {}, &Point::latency_us).figures.timing.latency;
  CHECK(bounds.latency_us > 0);
  for (const Point& point : all) {
    CHECK(bounds.latency_us <= point.latency_us());
    for (const Resource resource : all_resources) {
      const double excess =
          least_of(found, resource, std::max(point.figures.timing.latency, fastest)) -
          static_cast<double>(point.figures.resources[resource]);
      CHECK(excess <=
            bounds.board_share * static_cast<double>(space.base().board->capacity[resource]) +
                1e-6);
    }
  }
}

}  // namespace
}  // namespace dse::testing
