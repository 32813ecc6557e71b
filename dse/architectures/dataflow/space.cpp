#include "dse/architectures/dataflow/space.hpp"

#include <algorithm>
#include <tuple>

#include "dse/architectures/dataflow/any_design.hpp"
#include "dse/architectures/dataflow/search/explore.hpp"
#include "dse/architectures/dataflow/search/ram_choice.hpp"
#include "dse/architectures/own_space.hpp"
#include "dse/search/exploration.hpp"
#include "dse/search/uniform.hpp"
#include "models/dataflow/cost.hpp"
#include "models/dataflow/folding.hpp"
#include "models/device/primitives.hpp"

namespace dse::dataflow {
namespace {

class Pipelines : public SpaceOf<DesignSpace> {
 public:
  Pipelines(DesignSpace space, bool chooses_frames)
      : SpaceOf(std::move(space)), chooses_frames_(chooses_frames) {}

  DesignPtr first() const override { return any_design(own().base); }
  double size() const override { return own().size(); }

  Exploration explore(const Variant& variant, const Limits& limits,
                      const ReportFraction& report) const override {
    // A stage that only just meets the clock may miss it once routed.
    constexpr double least_margin = 1.08;
    const DesignSpace& space = own();
    SearchResult found = dataflow::explore(
        space, report,
        {.least_mhz = space.base.clock_mhz * (space.base.seeks_clock ? 1 : least_margin)});
    return pipeline_fronts(variant, std::move(found), limits, [&](const Candidate& candidate) {
      const DesignPtr design = any_design(space.design_of(candidate.options), chooses_frames_);
      return point_of(variant, design, design->estimate());
    });
  }

  std::vector<DesignPtr> uniform_designs() const override {
    std::vector<DesignPtr> designs;
    for (Design& design :
         uniform_reuse_designs(own(), std::bind_front(&Pipelines::is_plainer, this)))
      designs.push_back(any_design(std::move(design)));
    return designs;
  }

 private:
  bool is_plainer(int layer, const LayerHardware& a, const LayerHardware& b,
                  std::int64_t wanted_reuse) const {
    const Design& base = own().base;
    const auto rank = [&](const LayerHardware& option) {
      const std::int64_t reuse =
          workload(base.network(), layer, option.datapath).reuse(option.pe, option.simd);
      return std::tuple(option.planes, option.lut_filters, option.whole_input, option.datapath,
                        option.parallel, std::abs(reuse - wanted_reuse), reuse, option.multiplier,
                        option.core, -option.simd);
    };
    const auto share = [&](const LayerHardware& option) {
      return board_share(*base.board, stage_cost(base, make_matrix_stage(base, layer, option)));
    };
    return rank(a) != rank(b) ? rank(a) < rank(b) : share(a) < share(b);
  }

  bool chooses_frames_;
};

}  // namespace

Design DesignSpace::design_of(const std::vector<int>& chosen) const {
  const auto codes = chosen.begin() + std::ssize(options);
  Design design = LayerSpace::design_of({chosen.begin(), codes});
  for (auto code = codes; chooses_rams && code != chosen.end(); ++code)
    settle_rams(design.layers[code - codes].rams, *code);
  return design;
}

SpacePtr any_space(DesignSpace space, bool chooses_frames) {
  return std::make_shared<Pipelines>(std::move(space), chooses_frames);
}

}  // namespace dse::dataflow
