#include "dse/architectures/dataflow/search/guided_search.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>

#include "dse/architectures/dataflow/search/aims.hpp"
#include "dse/architectures/dataflow/search/guide.hpp"
#include "dse/architectures/dataflow/search/proofs.hpp"
#include "models/device/primitives.hpp"

namespace dse::dataflow {
namespace {

// These three are shares of the board. A resource's search may lose the first, and tries harder
// where its design is the second above its bound. It is made again before that gap would pass
// widest_gap, but only once its bound has fallen by the third.
constexpr double search_loss = 0.002;
constexpr double gap_for_more_effort = 0.012;
constexpr double least_gain = 0.005;

/// The designs for each aim are about this fraction apart.
constexpr double front_spacing = 0.06;
constexpr double compromise_spacing = 0.15;

/// While a design lags behind its bound, the intervals are at most this ratio apart.
constexpr double lagging_step = 1.1;

using Place = std::vector<Cycles>::const_iterator;

/// Goes up through the intervals for one aim.
class Climb {
 public:
  Climb(const LayerMoves& moves, const SpaceFloors& floors, Place first, Place end)
      : board_(*moves.design().board),
        budget_(budget(moves.design())),
        guide_(moves, floors),
        place_(first),
        end_(end) {}

  Findings for_resource(Resource resource) && {
    const Objective objective = resource_objective(board_, resource);
    const auto capacity = static_cast<double>(board_.capacity[resource]);
    const auto found = [&] { return std::min(found_.best_value(objective), capacity); };
    while (place_ != end_) {
      const Cycles interval = *place_;
      const Quest quest{objective, budget_, no_rival,
                        std::min(search_loss * capacity / found(), rough_tolerance)};
      const double least = search(quest);
      if (found() - least > gap_for_more_effort * capacity) follow(quest, Guide::wide_breadth);

      // Small designs differ by little of the board, but users still want to see them.
      const double spacing = resource == Resource::Lut ? front_spacing : compromise_spacing;
      const double close =
          std::min(found() - widest_gap * capacity + 1, least - least_gain * capacity);
      // A bound that can fall no further says nothing of when the design can catch up with it.
      const bool lags = found() - least > widest_gap * capacity;
      const double later =
          advance(std::max(close, (1 - spacing) * least - 1), lags ? lagging_step : no_rival);
      found_.proofs.push_back(
          {resource, interval, place_ != end_ ? *place_ : any_interval, std::min(least, later)});
    }
    return std::move(found_);
  }

  Findings for_objective(const Objective& objective, double spacing) && {
    while (place_ != end_)
      advance((1 - spacing) * search({objective, budget_, no_rival, rough_tolerance}));
    return std::move(found_);
  }

  Findings for_latency() && {
    return std::move(*this).for_compromises([&](double share) {
      for (const double price : latency_prices) {
        const Objective objective = latency_objective(board_, share, *place_, price);
        // The smallest design's pipeline fills in at most a frame for each layer.
        const double plenty = objective.value(budget_, *place_ * std::ssize(guide_.paces_at(0)));
        search({objective, budget_, plenty, rough_tolerance});
      }
    });
  }

  Findings for_balance() && {
    const Objective luts = resource_objective(board_, Resource::Lut);
    return std::move(*this).for_compromises([&](double /*share*/) {
      const auto size = [&](const Find& find) { return design_size(board_, find.cost); };
      if (found_.finds.empty()) return;
      const double fewest =
          guide_.price({luts, budget_, no_rival, rough_tolerance}, guide_.paces_at(*place_));
      balance(board_, budget_, fewest / static_cast<double>(board_.capacity.lut),
              size(*std::ranges::min_element(found_.finds, {}, size)),
              [&](const Resources& part, double to_beat) {
                const std::size_t known = found_.finds.size();
                search({luts, part, to_beat, rough_tolerance});
                return found_.finds.size() > known ? std::optional(found_.finds.back().cost)
                                                   : std::nullopt;
              });
    });
  }

 private:
  /// Calls `visit(the least share of the board)` at intervals that lie further apart.
  Findings for_compromises(const auto& visit) && {
    const Quest smallest{share_objective(board_), budget_, no_rival, rough_tolerance};
    while (place_ != end_) {
      const Place here = place_;
      const double share = search(smallest);
      advance((1 - compromise_spacing) * share);
      const Place next = std::exchange(place_, here);
      if (std::isfinite(share)) visit(share);
      place_ = next;
    }
    return std::move(found_);
  }

  /// Returns the relaxation's bound.
  double search(const Quest& quest) {
    const double least = guide_.price(quest, guide_.paces_at(*place_));
    if (std::isfinite(least)) follow(quest, Guide::usual_breadth);
    return least;
  }

  void follow(const Quest& quest, std::size_t breadth) {
    double to_beat = quest.to_beat;
    for (const Find& find : found_.finds) {
      if (is_within(find.cost, quest.budget))
        to_beat = std::min(to_beat, quest.objective.value(find.cost, find.fill_cycles));
    }
    if (std::optional<Find> find = guide_.follow(to_beat, breadth))
      found_.finds.push_back(std::move(*find));
  }

  /// Moves on to about the first interval at which the relaxation's bound is below `enough`, but
  /// by a ratio of at most `longest_step`. Returns the bound at the last interval that it skipped.
  double advance(double enough, double longest_step = no_rival) {
    const Place here = place_++;
    if (place_ == end_) return no_rival;
    const auto place_at = [&](double step) {
      return std::upper_bound(place_, end_, static_cast<double>(*here) * step) - 1;
    };
    double least = no_rival;
    // Until a design is found, the steps are small.
    constexpr double least_step = 1.005;
    Place beyond = place_at(found_.finds.empty() ? least_step : longest_step) + 1;
    const auto try_place = [&](Place next) {
      const double bound = guide_.least_at(guide_.paces_at(*(next - 1)));
      if (bound >= enough) least = bound;
      (bound >= enough ? place_ : beyond) = next;
    };
    for (double step = step_; beyond == end_ && place_ + 1 < end_; step *= step) {
      if (place_at(step) > place_) try_place(place_at(step));
    }
    while (beyond != end_ && beyond - place_ > 1 + (place_ - here) / 4)
      try_place(place_ + (beyond - place_) / 2);
    step_ = std::clamp(static_cast<double>(*place_) / static_cast<double>(*here), least_step, 2.0);
    return least;
  }

  const Board& board_;
  Resources budget_;
  Guide guide_;
  Place place_;
  Place end_;
  double step_ = 1.02;  ///< the last ratio from one interval to the next
  Findings found_;
};

bool may_fit(Guide& guide, const Platform& platform, Cycles interval) {
  const Quest any{share_objective(*platform.board), budget(platform), no_rival, rough_tolerance};
  return std::isfinite(guide.price(any, guide.paces_at(interval)));
}

}  // namespace

bool may_fit(const LayerMoves& moves, const SpaceFloors& floors) {
  Guide guide(moves, floors);
  return may_fit(guide, moves.design(), any_interval);
}

Findings search_guided(const LayerMoves& moves, const SpaceFloors& floors,
                       const ReportFraction& report) {
  const Board& board = *moves.design().board;
  const std::vector<Cycles> intervals = intervals_of(floors);
  Guide guide(moves, floors);
  const auto first = std::ranges::partition_point(
      intervals, [&](Cycles interval) { return !may_fit(guide, moves.design(), interval); });
  if (first == intervals.end()) return {};

  std::vector<std::function<Findings(Climb)>> aims;
  for (const Resource resource : all_resources) {
    if (budget(moves.design())[resource] > 0)
      aims.emplace_back([=](Climb climb) { return std::move(climb).for_resource(resource); });
  }
  aims.emplace_back([&](Climb climb) {
    return std::move(climb).for_objective(share_objective(board), front_spacing);
  });
  aims.emplace_back([](Climb climb) { return std::move(climb).for_latency(); });
  aims.emplace_back([](Climb climb) { return std::move(climb).for_balance(); });
  if (board.power)
    aims.emplace_back([&](Climb climb) {
      return std::move(climb).for_objective(energy_objective(board.power->energies),
                                            compromise_spacing);
    });

  std::vector<Findings> of_aims(aims.size());
  std::atomic<int> done = 0;
  tbb::parallel_for(std::size_t{0}, aims.size(), [&](std::size_t aim) {
    of_aims[aim] = aims[aim](Climb(moves, floors, first, intervals.end()));
    if (report) report(++done / static_cast<double>(aims.size()));
  });
  Findings all{.least_interval = *first};
  for (Findings& own : of_aims) {
    std::ranges::move(own.finds, std::back_inserter(all.finds));
    std::ranges::move(own.proofs, std::back_inserter(all.proofs));
  }
  close_gaps(moves, floors, all);
  return all;
}

Find guided_nearest_miss(const LayerMoves& moves, const SpaceFloors& floors) {
  const Board& board = *moves.design().board;
  const Resources available = budget(moves.design());
  // A larger board shows which options overrun this one least.
  Guide guide(moves, floors);
  for (double scale = 1;; scale *= 1.25) {
    Quest quest{share_objective(board), {}, no_rival, rough_tolerance};
    for (const Resource resource : all_resources)
      quest.budget[resource] =
          static_cast<std::int64_t>(scale * (static_cast<double>(available[resource]) + 0.01));
    if (std::isinf(guide.price(quest, guide.paces_at(any_interval)))) continue;
    const Trellis trellis = guide.trellis_near_best(Guide::wide_breadth);
    return find_of(nearest_miss(Subgraph(trellis), board, available), trellis.layers);
  }
}

}  // namespace dse::dataflow
