#include "dse/search/sweep.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <set>

#include "dse/search/point_jobs.hpp"
#include "dse/search/rescoring.hpp"
#include "dse/search/verdict.hpp"

namespace dse {
namespace {

/// Adds up the progress of jobs that run side by side.
class Phase {
 public:
  Phase(std::string_view name, std::size_t jobs, const ReportProgress& report)
      : name_(name), fractions_(jobs), report_(report) {}

  void update(std::size_t job, double fraction) {
    const std::scoped_lock lock(mutex_);
    fractions_[job] = fraction;
    report_(name_, std::reduce(fractions_.begin(), fractions_.end()) /
                       static_cast<double>(fractions_.size()));
  }

 private:
  std::string_view name_;
  std::vector<double> fractions_;
  const ReportProgress& report_;
  std::mutex mutex_;
};

/// Returns the variants that are accurate enough, or else the nearest, to report how far off it is.
std::vector<const Variant*> worth_searching(const Plan& plan) {
  std::vector<const Variant*> variants;
  for (const Variant& variant : plan.variants) {
    if (!variant.fidelity || !missed_fidelity_limit(*variant.fidelity, plan.limits))
      variants.push_back(&variant);
  }
  if (variants.empty()) variants = {&*std::ranges::min_element(plan.variants, {}, loss_of)};
  return variants;
}

/// A long transfer delays its first frame, so each design gets the shortest that meets the limits.
void shorten_transfers(Point& point, const Limits& limits) {
  while (const DesignPtr design = point.design->with_shorter_transfers()) {
    Point shorter = point;
    shorter.set_design(design);
    shorter.figures = design->estimate();
    if (misses(shorter, limits)) return;
    point = std::move(shorter);
  }
}

/// Gives each design its own highest clock. A design that missed a limit may then meet it.
void raise_clocks(Exploration& found, const Limits& limits) {
  std::vector<Point> points = std::exchange(found.front, {});
  std::ranges::move(std::exchange(found.missed, {}), std::back_inserter(points));
  for (Point& point : points) {
    point.set_design(at_highest_clock(*point.design));
    point.figures = point.design->estimate();
    (misses(point, limits) ? found.missed : found.front).push_back(std::move(point));
  }
}

Point estimated(const Variant& variant, const DesignPtr& design) {
  Point point = point_of(variant, design, design->estimate());
  point.has_cliff = !design->cliffs().empty();
  return point;
}

bool might_deadlock(const Point& point) { return point.design->might_deadlock(); }

class Sweeper {
 public:
  Sweeper(const Plan& plan, const ReportProgress& report, Executor executor)
      : plan_(plan), report_(report), executor_(executor) {}

  Sweep run(std::optional<int> simulations) {
    const bool simulates = simulations && !plan_.variants.front().design->has_calibrated_cycles();
    const int count = simulations.value_or(0);
    if (simulations && !simulates)
      result_.notes.emplace_back(
          "nothing is simulated, because the calibration scales only estimated cycles");
    if (plan_.configured) add_configured(*plan_.configured, simulates && count > 0);
    search();
    rescore_front(plan_, result_, report_);
    std::erase_if(front(), [&](const Point& point) {
      if (missed_limit(point, plan_.limits)) missed_.push_back(point);
      return missed_limit(point, plan_.limits).has_value();
    });
    drop_dominated(front());
    for (Point& point : front()) shorten_transfers(point, plan_.limits);
    std::ranges::stable_sort(front(), {}, &Point::latency_us);
    if (simulates) count > 0 ? simulate_front(count) : simulate_recommended();
    if (front().empty()) {
      result_.nothing_fits =
          deadlocks_.empty() && std::ranges::all_of(missed_, [](const Point& point) {
            return worst_excess(point.figures.resources, budget(point.platform)).has_value();
          });
      result_.failure = !deadlocks_.empty()
                            ? "every design that was simulated deadlocks; " + deadlocks_.front()
                            : explain_failure(missed_, plan_.limits);
      return std::move(result_);
    }
    if (!deadlocks_.empty()) {
      result_.notes.push_back(
          fmt::format("designs that deadlock are left out, {} in all; in one, {}",
                      deadlocks_.size(), deadlocks_.front()));
    }
    widen_bounds();
    finish();
    return std::move(result_);
  }

 private:
  std::vector<Point>& front() { return result_.front; }

  void add_configured(const Variant& variant, bool simulates) {
    Point& point = result_.configured.emplace(estimated(variant, variant.design));
    point.id = "config";
    if (simulates) simulate_points(std::array{&point}, plan_.provenance, executor_, report_);
  }

  void search() {
    const std::vector<const Variant*> variants = worth_searching(plan_);
    std::vector<Exploration> found(variants.size());
    Phase phase("searching", variants.size(), report_);
    tbb::parallel_for(std::size_t{0}, variants.size(), [&](std::size_t index) {
      const Variant& variant = *variants[index];
      found[index] = variant.space->explore(variant, plan_.limits,
                                            [&](double done) { phase.update(index, done); });
      if (variant.design->seeks_clock) raise_clocks(found[index], plan_.limits);
    });
    for (std::size_t index = 0; Exploration & own : found) {
      const Variant& variant = *variants[index++];
      result_.space_size += variant.space->size();
      own.bounds.clock_mhz = variant.design->clock_mhz;
      // Each design then has a clock of its own, so its cycles say nothing of its time.
      if (variant.design->seeks_clock) own.bounds = {own.bounds.share, own.bounds.board_share};
      result_.bounds.try_emplace(&variant.design->architecture(), Bounds::of_nothing())
          .first->second.include(own.bounds);
      std::ranges::move(own.front, std::back_inserter(front()));
      std::ranges::move(own.missed, std::back_inserter(missed_));
    }
  }

  /// Simulates points spread evenly along the front, and then the highlights until they are stable.
  void simulate_front(std::size_t count) {
    const std::size_t searched = front().size();
    std::set<std::size_t> chosen;
    for (std::size_t pick = 0; pick < count && !front().empty(); ++pick)
      chosen.insert(pick * front().size() / count);
    simulate(chosen);
    const std::size_t untried = std::erase_if(front(), [&](const Point& point) {
      const bool is_at_risk = !point.is_simulated && might_deadlock(point);
      if (is_at_risk) left_out_.push_back(point);
      return is_at_risk;
    });
    if (untried > 0) {
      result_.notes.push_back(
          fmt::format("designs that might deadlock are left out unless they were simulated, {} in "
                      "all; --simulate {} tries every one",
                      untried, searched));
    }
    while (!front().empty()) {
      const Highlights highlights = find_highlights(front(), plan_.limits);
      chosen = {highlights.fastest, highlights.smallest, highlights.most_fps,
                highlights.recommended_or_fastest()};
      if (std::erase_if(chosen, [&](std::size_t index) { return front()[index].is_simulated; });
          chosen.empty())
        break;
      simulate(chosen);
    }
  }

  /// If designs may deadlock, the whole front is simulated as usual, which removes those that do.
  void simulate_recommended() {
    const bool is_at_risk = std::ranges::any_of(front(), might_deadlock);
    while (!is_at_risk && !front().empty() && deadlocks_.empty()) {
      const std::optional<std::size_t> index = find_highlights(front(), plan_.limits).recommended;
      if (!index || front()[*index].is_simulated) return;
      simulate({*index});
    }
    simulate_front(usual_simulations(plan_));
  }

  void simulate(const std::set<std::size_t>& chosen) {
    std::vector<Point*> points;
    points.reserve(chosen.size());
    for (const std::size_t index : chosen) points.push_back(&front()[index]);
    std::vector<std::optional<std::string>> deadlocks(front().size());
    for (auto index = chosen.begin();
         auto& advice : simulate_points(points, plan_.provenance, executor_, report_))
      deadlocks[*index++] = std::move(advice);

    std::vector<Point> kept;
    for (std::size_t index = 0; index < deadlocks.size(); ++index) {
      Point& point = front()[index];
      if (const auto& advice = deadlocks[index]) {
        deadlocks_.push_back(*advice);
        left_out_.push_back(std::move(point));
      } else {
        (misses(point, plan_.limits) ? missed_ : kept).push_back(std::move(point));
      }
    }
    front() = std::move(kept);
    drop_dominated(front());
  }

  void widen_bounds() {
    for (auto& [architecture, bounds] : result_.bounds) {
      Bounds loss;
      for (const Point& point : left_out_) {
        if (&point.design->architecture() == architecture)
          loss.include(loss_without(point, front()));
      }
      bounds.widen(loss);
    }
  }

  void finish() {
    const std::size_t digits = std::max<std::size_t>(std::to_string(front().size()).size(), 3);
    for (std::size_t index = 0; index < front().size(); ++index) {
      Point& point = front()[index];
      point.id = fmt::format("d{:0{}}", index + 1, digits);
      if (DesignPtr sized = point.design->with_sizes({})) point.set_design(std::move(sized));
    }
    result_.highlights = find_highlights(front(), plan_.limits);
    add_uniform(front()[result_.highlights.recommended_or_fastest()]);
  }

  void add_uniform(const Point& recommended) {
    std::vector<const Variant*> like{recommended.variant};
    for (const Variant& other : plan_.variants) {
      if (other.precision == recommended.variant->precision) like.push_back(&other);
    }
    for (auto variant = like.begin(); variant != like.end() && result_.uniform.empty(); ++variant) {
      for (const DesignPtr& design : (*variant)->space->uniform_designs())
        result_.uniform.push_back(
            estimated(**variant, design->seeks_clock ? at_highest_clock(*design) : design));
    }
  }

  const Plan& plan_;
  const ReportProgress& report_;
  Executor executor_;
  Sweep result_;
  std::vector<Point> missed_;    ///< too large, or short of a limit
  std::vector<Point> left_out_;  ///< they deadlock, or might
  std::vector<std::string> deadlocks_;
};

}  // namespace

int usual_simulations(const Plan& plan) {
  constexpr std::int64_t pixels_in_a_second = 200'000;
  // A design that might deadlock stays on the front only if it is simulated.
  const bool is_at_risk = std::ranges::any_of(
      plan.variants, [](const Variant& variant) { return variant.design->might_deadlock(); });
  const std::int64_t pixel_budget = pixels_in_a_second * (is_at_risk ? 13 : 1);
  const Network& network = plan.variants.front().design->network();
  std::int64_t pixels = 0;
  for (const Layer& layer : network.layers) pixels += layer.shape.pixels();
  return static_cast<int>(std::clamp<std::int64_t>(pixel_budget / pixels - 1, 1, 48));
}

Sweep sweep(const Plan& plan, std::optional<int> simulations, const ReportProgress& report,
            Executor executor) {
  return Sweeper(plan, report, executor).run(simulations);
}

}  // namespace dse
