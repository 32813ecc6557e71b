#include "tests/validate/held_out.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "dse/search/sweep.hpp"
#include "dse/study/shipped.hpp"
#include "models/formats/data_set.hpp"
#include "tests/support/designs.hpp"
#include "tests/validate/sections.hpp"

namespace dse::testing {
namespace {

constexpr std::size_t least_designs = 30;
/// Larger points only take Yosys longer; the fastest CIFAR-10 point stands for them.
constexpr std::int64_t most_luts = 7000;

/// `count` points, evenly spaced, from the sweep of a public model.
struct Selection {
  std::string model;
  std::string board;
  int count = 1;
  std::vector<std::string> overrides;
};

const std::vector<Selection>& selections() {
  static const std::vector<Selection> all{
      {"resnet8", "pynq-z1", 1, {}},
      {"vgglike", "pynq-z1", 1, {}},
      {"lenet", "pynq-z1", 2, {}},
      {"mnist8", "pynq-z1", 3, {}},
      {"mnist8", "pynq-z1", 2, {"dataflow.parallel=2", "precision.weights=6"}},
      {"jet", "pynq-z1", 3, {}},
      {"jet",
       "pynq-z1",
       2,
       {"dataflow.io=parallel", "precision.weights=12", "precision.activations=12"}},
      {"conv1d", "pynq-z1", 3, {}},
      {"conv1d", "pynq-z1", 2, {"dataflow.io=parallel"}},
      {"mnist8", "ultra96-v2", 2, {}},
      {"jet", "kv260", 1, {"dataflow.memory=uram"}},
      {"conv1d", "ultra96-v2", 1, {}},
      {"mnist8", "de10-nano", 2, {}},
      {"jet", "de10-nano", 2, {}},
  };
  return all;
}

Sweep quiet_sweep(const Plan& plan, int simulations) {
  return sweep(plan, simulations, [](std::string_view, double) {});
}

HeldOut held_out(std::string name, const Plan& plan, const Point& point) {
  DataSource data = plan.provenance.data.value();
  data.limit = 3;
  return {std::move(name), point.design, load_data(data, point.design.network()).images};
}

void add_selection(const Selection& selection, const PublicModel& model,
                   std::vector<HeldOut>& designs) {
  std::vector<std::string> overrides{"board=" + selection.board,
                                     "data.images=" + (model.folder / "input.npy").string()};
  overrides.insert(overrides.end(), selection.overrides.begin(), selection.overrides.end());
  const Plan plan = load_plan(model.file, overrides);
  std::vector<Point> points = quiet_sweep(plan, 0).front;
  const auto luts = [](const Point& point) { return point.figures.resources.lut; };
  const std::int64_t limit = std::max(most_luts, luts(std::ranges::min(points, {}, luts)));
  std::erase_if(points, [&](const Point& point) { return luts(point) > limit; });
  for (int pick = 0; pick < selection.count; ++pick) {
    const Point& point =
        points[points.size() * (2 * pick + 1) / (2 * std::size_t(selection.count))];
    designs.push_back(held_out(fmt::format("{} {}", model.name, designs.size() + 1), plan, point));
  }
}

}  // namespace

std::vector<HeldOut> held_out_designs() {
  const Plan plan = load_plan(shipped_configs() / "cifar10.yaml", {});
  const Sweep example = quiet_sweep(plan, 48);
  std::vector<HeldOut> designs{
      held_out("cifar10 recommended", plan, example.front[example.highlights.recommended]),
      held_out("cifar10 fastest", plan, example.front[example.highlights.fastest]),
      held_out("cifar10 smallest", plan, example.front[example.highlights.smallest])};
  for (const PublicModel& model : public_models()) {
    for (const Selection& selection : selections()) {
      if (selection.model == model.name) add_selection(selection, model, designs);
    }
  }
  for (Random random(1); designs.size() < least_designs;) {
    const auto network = random_network(random);
    designs.push_back({fmt::format("seeded {}", designs.size() + 1),
                       with_random_hardware(plain_design(network), random, 32),
                       random_images(*network, 3)});
  }
  return designs;
}

}  // namespace dse::testing
