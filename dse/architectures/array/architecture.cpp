#include "dse/architectures/array/architecture.hpp"

#include <cmath>

#include "dse/architectures/array/any_design.hpp"
#include "dse/architectures/array/bounds.hpp"
#include "dse/architectures/array/calibration_designs.hpp"
#include "dse/architectures/array/search.hpp"
#include "dse/architectures/array/space.hpp"
#include "dse/architectures/own_space.hpp"
#include "dse/precision/precision_search.hpp"
#include "dse/search/exploration.hpp"
#include "dse/study/platform_keys.hpp"

namespace dse::array {
namespace {

class Arrays : public SpaceOf<ArraySpace> {
 public:
  Arrays(ArraySpace space, bool sweeps) : SpaceOf(std::move(space)), sweeps_(sweeps) {}

  DesignPtr first() const override {
    return any_design(sweeps_ ? own().design_at(Picks(own().knobs().size())) : own().only_design());
  }
  double size() const override { return sweeps_ ? own().size() : 1; }
  Exploration explore(const Variant& variant, const Limits& limits,
                      const ReportFraction& report) const override {
    const std::vector<Point> arrays =
        compiled_points(variant, own(), promising_arrays(own(), report));
    Exploration found = engine_fronts(arrays, limits);
    found.bounds = bounds_of(own(), arrays);
    return found;
  }
  std::optional<double> quick_latency_us(const Variant& variant,
                                         const Limits& limits) const override {
    // The quick estimate ranks the arrays only roughly, so as many are compiled as is quick.
    constexpr std::int64_t macs_for_a_batch = 4'000'000'000;
    const auto batch = static_cast<std::size_t>(
        std::max<std::int64_t>(macs_for_a_batch / (own().base().network().total_macs() + 1), 16));
    const std::vector<Picks> all = promising_arrays(own());
    std::optional<double> least;
    for (std::size_t first = 0; first < all.size() && !least; first += batch) {
      const auto some = std::span(all).subspan(first, std::min(batch, all.size() - first));
      for (const Point& point : compiled_points(variant, own(), some)) {
        if (!point.lacks_verilog && !misses(point, limits))
          least = std::min(least.value_or(HUGE_VAL), point.latency_us());
      }
    }
    return least;
  }

 private:
  bool sweeps_;
};

/// Stands in where a command only runs the network in software, and so needs no array that can run
/// it.
class NoArray : public SpaceOf<Design> {
 public:
  using SpaceOf::SpaceOf;

  DesignPtr first() const override { return any_design(own()); }
  double size() const override { return 1; }
  Exploration explore(const Variant& /*variant*/, const Limits& /*limits*/,
                      const ReportFraction& /*report*/) const override {
    return {};
  }
};

class ArrayDesigner : public Designer {
 public:
  explicit ArrayDesigner(Study& study)
      : keys_(read_keys(study)), platforms_(read_engine_platforms(study)) {}

  bool has_given_widths() const override { return keys_.purpose.scope == Scope::Built; }
  std::size_t setting_count() const override { return platforms_.size(); }

  std::vector<SpacePtr> spaces(const Brief& brief, const Precision& precision,
                               std::size_t /*variant_count*/) const override {
    std::vector<SpacePtr> all;
    for (const Platform& platform : platforms_) {
      const DesignBase base{platform, precision.arithmetic};
      try {
        all.push_back(std::make_shared<Arrays>(ArraySpace(keys_, base, brief.sweeps),
                                               brief.sweeps || brief.takes_float));
      } catch (const InputError& error) {
        if (!brief.takes_float || !error.location().file.empty()) throw;
        all.push_back(std::make_shared<NoArray>(Design{base}));
      }
    }
    return all;
  }

 private:
  ArrayKeys keys_;
  std::vector<Platform> platforms_;
};

}  // namespace

const Architecture& architecture() {
  static const Architecture row{.name = "array",
                                .keys = keys(),
                                .read = make_designer<ArrayDesigner>,
                                .adjust = adjust_study,
                                .has_verilog = true,
                                .runs_from_dram = true,
                                .weightless_project = "engine's files",
                                .last_resort = "An array, which runs the network from DRAM,",
                                .calibration_designs = calibration_designs};
  return row;
}

}  // namespace dse::array
