#include "dse/architectures/array/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <tbb/parallel_for.h>
#include "dse/architectures/array/any_design.hpp"
#include "dse/search/candidate.hpp"
#include "models/array/array_cost.hpp"
#include "models/array/estimate.hpp"

namespace dse::array {

namespace {

/// A space of at most this many arrays is tried whole.
constexpr double few_arrays = 400;
/// The quick estimate can be a few percent out, so the front of the other arrays counts too.
constexpr int kept_fronts = 2;
/// Along a front, an array that saves less than this share of a resource is passed over.
constexpr double front_spacing = 0.02;

class ArraySearch {
 public:
  ArraySearch(const ArraySpace& space, const ReportFraction& report)
      : space_(space), knobs_(space.knobs()), report_(report) {}

  std::vector<Picks> run() && {
    visit(seeds());
    std::set<Picks> expanded;
    for (double left = 1;; left *= 0.8) {
      std::vector<Picks> next;
      for (const Picks& picks : fronts(1)) {
        if (expanded.insert(picks).second) add_neighbours(picks, next);
      }
      if (next.empty()) break;
      visit(next);
      if (report_) report_((1 - left) / 2);
    }
    return feasible_.empty() ? std::vector<Picks>{nearest_miss()} : fronts(kept_fronts);
  }

 private:
  /// Every grid, both with the least of everything else and in good proportions.
  std::vector<Picks> seeds() const {
    const bool takes_all = space_.size() <= few_arrays;
    std::vector<Picks> all{{}};
    for (const Knob& knob : knobs_) {
      std::vector<Picks> longer;
      for (const Picks& picks : all) {
        for (int pick = 0; pick < (takes_all || !knob.suits ? std::ssize(knob.values) : 1); ++pick)
          longer.emplace_back(picks).push_back(pick);
      }
      all = std::move(longer);
    }
    for (std::size_t seed = 0, count = takes_all ? 0 : all.size(); seed < count; ++seed)
      all.push_back(proportioned(all[seed]));
    return all;
  }

  Picks proportioned(Picks picks) const {
    Design design = space_.base();
    for (int* pick = picks.data(); const Knob& knob : knobs_) {
      if (knob.suits)
        *pick = static_cast<int>(
            std::lower_bound(knob.values.begin(), knob.values.end() - 1, knob.suits(design)) -
            knob.values.begin());
      knob.set(design, knob.values[*pick++]);
    }
    return picks;
  }

  /// A second step gets past a size that gains nothing by itself.
  void add_neighbours(const Picks& picks, std::vector<Picks>& all) const {
    for (std::size_t knob = 0; knob < picks.size(); ++knob) {
      for (const int pick : {picks[knob] - 1, picks[knob] + 1, picks[knob] + 2}) {
        if (pick >= 0 && pick < std::ssize(knobs_[knob].values))
          all.emplace_back(picks)[knob] = pick;
      }
    }
  }

  void visit(const std::vector<Picks>& all) {
    std::vector<Candidate> fresh;
    std::vector<Design> designs;
    for (const Picks& picks : all) {
      if (!seen_picks_.insert(picks).second) continue;
      Design design = space_.design_at(picks);
      if (!seen_arrays_.emplace(design.dma.bus_bits, design.hardware).second) continue;
      fresh.push_back({picks});
      designs.push_back(std::move(design));
    }
    tbb::parallel_for(std::size_t{0}, fresh.size(), [&](std::size_t index) {
      const Design& design = designs[index];
      fresh[index].resources = space_.resources_of(design);
      if (!worst_excess(fresh[index].resources, budget(design)) &&
          meets_clock(design, critical_path(*design.board, space_.engine_of(design)).fmax_mhz()))
        fresh[index].timing.interval = space_.rough_cycles(design);
    });
    for (Candidate& found : fresh)
      (found.timing.interval > 0 ? feasible_ : infeasible_).push_back(std::move(found));
  }

  std::vector<Picks> fronts(int count) const {
    std::vector<Candidate> chosen;
    std::vector<Candidate> left = feasible_;
    for (int front = 0; front < count && !left.empty(); ++front) {
      std::vector<bool> marks(left.size());
      mark_fronts(left, *space_.base().board, &Timing::interval, front_spacing, marks);
      std::vector<Candidate> rest;
      for (std::size_t index = 0; index < left.size(); ++index)
        (marks[index] ? chosen : rest).push_back(std::move(left[index]));
      left = std::move(rest);
    }
    std::ranges::stable_sort(chosen, {}, [](const Candidate& one) { return one.timing.interval; });
    std::vector<Picks> picks(chosen.size());
    std::ranges::transform(chosen, picks.begin(), &Candidate::options);
    return picks;
  }

  /// Picks the smallest array that has tilings, or else the largest, whose error then says why.
  Picks nearest_miss() {
    std::ranges::stable_sort(infeasible_, {}, [&](const Candidate& rough) {
      return design_size(*space_.base().board, rough.resources);
    });
    const auto runs = std::ranges::find_if(infeasible_, [&](const Candidate& rough) {
      return space_.rough_cycles(space_.design_at(rough.options)) > 0;
    });
    return (runs == infeasible_.end() ? infeasible_.back() : *runs).options;
  }

  const ArraySpace& space_;
  const std::vector<Knob>& knobs_;
  const ReportFraction& report_;
  std::set<Picks> seen_picks_;
  std::set<std::pair<int, ArrayHardware>> seen_arrays_;  ///< with the bits of their bus
  std::vector<Candidate> feasible_;
  std::vector<Candidate> infeasible_;
};

}  // namespace

std::vector<Picks> promising_arrays(const ArraySpace& space, const ReportFraction& report) {
  return ArraySearch(space, report).run();
}

Point compiled_point(const Variant& variant, const ArraySpace& space, const Design& design) {
  const Program program = compile(design, space.lowerings(design));
  return point_of(variant, any_design(with_choices(design, program)),
                  estimate_array(design, program).figures);
}

std::vector<Point> compiled_points(const Variant& variant, const ArraySpace& space,
                                   std::span<const Picks> chosen) {
  std::vector<Point> points(chosen.size());
  tbb::parallel_for(std::size_t{0}, points.size(), [&](std::size_t index) {
    points[index] = compiled_point(variant, space, space.design_at(chosen[index]));
  });
  return points;
}

}  // namespace dse::array
