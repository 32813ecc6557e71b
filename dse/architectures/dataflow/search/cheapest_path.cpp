#include "dse/architectures/dataflow/search/cheapest_path.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "dse/architectures/dataflow/search/aims.hpp"
#include "dse/architectures/dataflow/search/beam_search.hpp"
#include "dse/architectures/dataflow/search/knapsack.hpp"
#include "dse/architectures/dataflow/search/prices.hpp"

namespace dse::dataflow {
namespace {

/// Keeps floating-point rounding from making a known design look like a better one.
constexpr double rounding_margin = 1e-12;
constexpr Cycles most_fill_cycles = std::numeric_limits<Cycles>::max();
constexpr int most_pricing_rounds = 40;
/// Prices are good enough once no others promise to raise the bound by this share.
constexpr double pricing_tolerance = 1e-3;
/// The first search looks for a design within this fraction above the lower bound.
constexpr double first_gap = 2e-3;
/// A choice is coarse or fine by its share of a resource's budget.
constexpr double coarse_share = 0.05;
constexpr double fine_share = 0.015;

/// How often a graph is split in two, one cut within the other, and at how fine a choice.
struct Cutting {
  int depth = 0;
  double least_share = 0;
};
constexpr Cutting rough_cutting{4, coarse_share};
constexpr Cutting exact_cutting{8, coarse_share};
constexpr Cutting thorough_cutting{30, fine_share};
/// A heuristic leaves out the arcs of designs that are this share above the best at its prices.
constexpr double near_share = 0.02;

/// Narrows the gap between a lower bound and the best known design within a budget.
class Bracket {
 public:
  Bracket(const Subgraph& whole, const Quest& quest, Effort& effort)
      : whole_(whole), quest_(quest), effort_(effort) {}

  const ResourceWeights& prices() const { return quest_.prices; }

  /// Improves the quest's prices round by round, and drops the arcs that each round rules out.
  void raise_bound() {
    ResourceWeights prices = quest_.prices;
    for (int round = 0; round < most_pricing_rounds; ++round) {
      effort_.spent += 3 * graph().arc_count();
      const Valuation valuation = graph().value(quest_.objective.priced(prices));
      const double refund = weighted_sum(prices, quest_.budget);
      if (valuation.least() - refund > bound_) {
        bound_ = valuation.least() - refund;
        quest_.prices = prices;
      }
      if (is_closed_to(0)) break;
      consider(known_.emplace_back(graph().cheapest(valuation)));
      if (is_closed_to(0)) break;
      narrowed_ = graph().below(valuation, quest_.to_beat + refund);

      const Pricing next = best_prices(known_, quest_.objective, quest_.budget, 2 * quest_.to_beat);
      if (next.promise < bound_ * (1 + pricing_tolerance)) break;
      prices = next.prices;
    }
  }

  /// Fills the budget for one resource at a time, while the others only have their prices, and
  /// settles each step's use of it. DSPs come first, since they go in the largest lumps. Returns
  /// the best design.
  const std::optional<Path>& fill_budget() {
    constexpr std::size_t narrow_beam = 8;
    constexpr std::size_t most_tries = 3;
    if (is_closed_to(quest_.tolerance)) return best_;
    const Valuation valuation = graph().value(quest_.objective.priced(quest_.prices));
    narrowed_ = graph().below(valuation, valuation.least() * (1 + near_share));
    if (const std::optional<Path> path = search_beam(graph(), quest_, narrow_beam)) consider(*path);

    for (const Resource resource : {Resource::Dsp, Resource::Uram, Resource::Bram, Resource::Lut}) {
      if (is_closed_to(quest_.tolerance) || !coarsest_choice(fine_share, {resource})) continue;
      const auto leeway =
          std::llround(fine_share / 2 * static_cast<double>(quest_.budget[resource]));
      for (const Path& path : best_spendings(graph(), quest_, resource, most_tries)) {
        consider(path);
        const Subgraph settled = graph().like(path, resource, leeway);
        Bracket rest(settled, quest_, effort_);
        rest.raise_bound();
        if (const std::optional<Path>& better = rest.fill_budget()) return consider(*better), best_;
      }
      break;
    }
    return best_;
  }

  /// Where a layer's weights go to one kind of RAM or another in a large lump, this tries both
  /// before it fills the budget. Returns the best design.
  const std::optional<Path>& try_lumps(int cuts_left) {
    const std::optional<Cut> cut =
        cuts_left > 0 && !is_closed_to(quest_.tolerance)
            ? coarsest_choice(coarse_share, {Resource::Bram, Resource::Uram})
            : std::nullopt;
    if (!cut) return fill_budget();
    for (const bool above : {false, true}) {
      const Subgraph side = graph().side(*cut, above);
      Bracket half(side, quest_, effort_);
      half.raise_bound();
      if (const std::optional<Path>& path = half.try_lumps(cuts_left - 1)) consider(*path);
    }
    return best_;
  }

  /// Searches for designs just above the bound, and then within an ever wider gap.
  PathResult close() {
    if (is_closed_to(0)) return {best_};
    if (is_closed_to(quest_.tolerance)) return {best_, bound_};
    const Valuation valuation = graph().value(quest_.objective.priced(quest_.prices));
    const double refund = weighted_sum(quest_.prices, quest_.budget);
    for (double gap = std::max(first_gap, quest_.tolerance) * bound_;;) {
      if (effort_.left() <= 0) return {best_, bound_};
      effort_.spent += graph().arc_count();
      Quest trial = quest_;
      trial.to_beat = std::min(quest_.to_beat, bound_ + gap);
      const Subgraph part = graph().below(valuation, trial.to_beat + refund);
      const auto [path, least_missed, prices] =
          Bracket(part, trial, effort_)
              .list_designs(quest_.tolerance > 0 ? rough_cutting : exact_cutting);
      if (path || trial.to_beat == quest_.to_beat)
        return {path ? path : best_, std::max(least_missed, bound_)};
      // If the search had to skip much of this gap, a slightly wider one would prove no more.
      gap *= least_missed < trial.to_beat - gap / 2 ? 8 : 2;
      bound_ = std::max(bound_, std::min(least_missed, trial.to_beat));
    }
  }

  /// A small subgraph gets its own prices, which often rule out all of it.
  PathResult list_designs(Cutting cutting) {
    raise_bound();
    if (is_closed_to(0)) return {best_};
    const std::optional<Cut> cut = cutting.depth-- > 0 && effort_.left() > effort_.spent
                                       ? coarsest_choice(cutting.least_share)
                                       : std::nullopt;
    const PathResult result =
        cut ? list_both_sides(*cut, cutting) : search_labels(graph(), quest_, effort_);
    return {result.path ? result.path : best_, std::max(result.least_missed, bound_)};
  }

 private:
  PathResult list_both_sides(const Cut& cut, Cutting cutting) {
    PathResult both;
    for (const bool above : {false, true}) {
      const Subgraph side = graph().side(cut, above);
      const PathResult result = Bracket(side, quest_, effort_).list_designs(cutting);
      if (result.path) consider(*result.path);
      both.least_missed = std::min(both.least_missed, result.least_missed);
    }
    return both;
  }

  /// The price bound acts as if a design over budget could be blended with one under it. This finds
  /// the step at which the best two such designs differ most, where the bound is weakest. They must
  /// differ by `least_share` of a resource's budget.
  std::optional<Cut> coarsest_choice(double least_share,
                                     const std::vector<Resource>& resources = {
                                         all_resources.begin(), all_resources.end()}) const {
    const Objective priced = quest_.objective.priced(quest_.prices);
    std::optional<Cut> coarsest;
    double widest = quest_.tolerance * bound_ / 4;
    for (const Resource resource : resources) {
      const auto best_on_side = [&](bool overruns) -> const Path& {
        return *std::ranges::min_element(known_, {}, [&](const Path& path) {
          return std::pair((path.cost[resource] > quest_.budget[resource]) != overruns,
                           priced.value(path.cost, path.fill_cycles));
        });
      };
      const Path& over = best_on_side(true);
      const Path& under = best_on_side(false);
      for (std::size_t step = 0; step < graph().steps(); ++step) {
        const std::int64_t more = over.moves[step]->cost[resource];
        const std::int64_t less = under.moves[step]->cost[resource];
        const double worth = quest_.prices[index_of(resource)] * static_cast<double>(more - less);
        if (worth <= widest || static_cast<double>(more - less) <=
                                   least_share * static_cast<double>(quest_.budget[resource]))
          continue;
        widest = worth;
        coarsest = Cut{step, resource, (more + less) / 2};
      }
    }
    return coarsest;
  }

  const Subgraph& graph() const { return narrowed_ ? *narrowed_ : whole_; }

  bool is_closed_to(double share) const { return !(bound_ * (1 + share) < quest_.to_beat); }

  void consider(const Path& path) {
    const double value = quest_.objective.value(path.cost, path.fill_cycles);
    if (!is_within(path.cost, quest_.budget) || !(value < quest_.to_beat)) return;
    best_ = path;
    quest_.to_beat = value * (1 - rounding_margin);
  }

  const Subgraph& whole_;
  std::optional<Subgraph> narrowed_;
  Quest quest_;
  Effort& effort_;
  double bound_ = 0;  ///< no design that fits, and is better than `best_`, has a lower value
  std::optional<Path> best_;
  std::vector<Path> known_;  ///< the cheapest paths at the prices so far
};

}  // namespace

double value_to_beat(const Quest& quest) {
  const double above_all_that_fit = 1.01 * quest.objective.value(quest.budget, most_fill_cycles);
  return std::min(quest.to_beat * (1 - rounding_margin), above_all_that_fit);
}

PathResult cheapest_within(const Subgraph& graph, Quest quest, Effort& effort) {
  quest.to_beat = value_to_beat(quest);
  Bracket bracket(graph, quest, effort);
  bracket.raise_bound();
  PathResult result = bracket.close();
  result.prices = bracket.prices();
  return result;
}

std::optional<Path> good_within(const Subgraph& graph, Quest quest, int cuts) {
  quest.to_beat = value_to_beat(quest);
  Effort uncounted;
  Bracket bracket(graph, quest, uncounted);
  bracket.raise_bound();
  return bracket.try_lumps(cuts);
}

PathResult refute(const Subgraph& graph, Quest quest, Effort& effort) {
  return Bracket(graph, quest, effort).list_designs(thorough_cutting);
}

double proven_least(const Quest& quest, const PathResult& result) {
  const double best = result.path
                          ? quest.objective.value(result.path->cost, result.path->fill_cycles)
                          : quest.to_beat;
  return std::min(best, result.least_missed);
}

bool proves_that_none_fits(const Quest& quest, const PathResult& result) {
  return proven_least(quest, result) > quest.objective.value(quest.budget, most_fill_cycles);
}

Path nearest_miss(const Subgraph& graph, const Board& board, const Resources& budget) {
  constexpr int rounds = 32;
  Objective objective = share_objective(board);
  Path nearest;
  double least_overrun = no_rival;
  for (int round = 0; round < rounds; ++round) {
    Path path = graph.cheapest(graph.value(objective));
    const Resource worst = most_loaded(path.cost, budget);
    const double overrun = load(path.cost, budget, worst);
    if (overrun < least_overrun) {
      least_overrun = overrun;
      nearest = std::move(path);
    }
    objective.resource_weights[index_of(worst)] *= 1.5;
  }
  return nearest;
}

}  // namespace dse::dataflow
