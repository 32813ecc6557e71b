#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "dse/architectures/array/search.hpp"
#include "dse/search/sweep.hpp"
#include "dse/study/boards.hpp"
#include "dse/study/shipped.hpp"
#include "models/data/data_set.hpp"
#include "models/import/model_file.hpp"
#include "models/layers/inference.hpp"
#include "models/network/passes.hpp"
#include "models/support/error.hpp"
#include "sim/array/system.hpp"
#include "tests/support/designs.hpp"
#include "tests/support/unwrapping.hpp"
#include "tests/validate/errors.hpp"
#include "tests/validate/public_models.hpp"
#include "tests/validate/sections.hpp"

namespace dse::testing {
namespace {

/// The most by which the search's fastest design within a size is slower than any of 3,000 random
/// arrays.
double search_loss(const Variant& variant) {
  const auto& space = unwrapped_space<array::ArraySpace>(variant);
  const std::vector<Point> found =
      array::compiled_points(variant, space, array::promising_arrays(space));
  Random random(1);
  double loss = 0;
  for (int tried = 0; tried < 3000;) {
    array::Picks picks;
    for (const array::Knob& knob : space.knobs())
      picks.push_back(static_cast<int>(random.below(knob.values.size())));
    const array::Design design = space.design_at(picks);
    if (worst_excess(space.resources_of(design), budget(design)) || space.rough_cycles(design) == 0)
      continue;
    ++tried;
    const Point rival = array::compiled_point(variant, space, design);
    double best = HUGE_VAL;
    for (const Point& point : found) {
      if (point.size() <= rival.size() * 1.001) best = std::min(best, point.latency_us());
    }
    loss = std::max(loss, best / rival.latency_us() - 1);
  }
  return loss;
}

}  // namespace

bool validate_array_estimates() {
  using namespace array;
  std::vector<PublicModel> models = public_models();
  models.push_back({"cifar10", shipped_configs() / "networks/cifar10.onnx"});
  std::vector<DesignBase> bases;
  for (const PublicModel& model : models) {
    const DesignBase base = plain_design(std::make_shared<Network>(with_outputs_joined(
        with_softmax_mode(load_network(model.file, model.weights), SoftmaxMode::None))));
    if (has_array(with_array(base, {}))) bases.push_back(base);
  }

  constexpr int designs = 300;
  Random random(2);
  Errors all;
  Errors memory_bound;
  int bound_count = 0;
  int wrong = 0;
  for (int index = 0; index < designs; ++index) {
    Design design = with_random_array(bases[index % bases.size()], random, 32);
    design.hardware.weight_kb *= 8;
    const Program plan = compile(design);
    const Cycles estimated = estimate_array(design, plan).total().total();
    const ArrayActivity simulated = simulate_array(design, plan).total();
    all.add(estimated, simulated.total());
    if (2 * simulated.memory > simulated.total()) {
      memory_bound.add(estimated, simulated.total());
      ++bound_count;
    }
    const Vectors vectors = reference_vectors(design, 1);
    wrong +=
        run_array(design, plan, {.images = vectors.images, .stall_seed = index}).layers.back() !=
                vectors.outputs
            ? 1
            : 0;
  }

  start_report(
      fmt::format("The array's estimate against SystemC, on {} random designs of {} networks",
                  designs, bases.size()));
  const std::string target = "worst 3%";
  bool met = report("latency", all.text(), target, all.worst() <= 0.03);
  met &= report(fmt::format("of the {} that wait for DRAM over half of the time", bound_count),
                memory_bound.text(), target, memory_bound.worst() <= 0.03);
  met &= report("SystemC's outputs against `dse infer`, under random stalls",
                fmt::format("{} designs differ", wrong), "none", wrong == 0);
  const Plan example =
      load_plan(shipped_configs() / "cifar10.yaml", {"architecture=array", "precision.weights=8"});
  report("the example's front against 3,000 random arrays, at equal size",
         fmt::format("at most {:.1f}% slower", 100 * search_loss(example.variants.front())), "",
         true);
  return met;
}

}  // namespace dse::testing
