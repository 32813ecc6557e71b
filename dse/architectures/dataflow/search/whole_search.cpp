#include "dse/architectures/dataflow/search/whole_search.hpp"

#include <algorithm>
#include <set>

#include "dse/architectures/dataflow/search/aims.hpp"
#include "dse/architectures/dataflow/search/cheapest_path.hpp"
#include "models/device/primitives.hpp"

namespace dse::dataflow {
namespace {

/// Every interval that some design may have, ascending.
std::vector<Cycles> intervals_in(const Trellis& trellis) {
  Cycles shortest = 0;
  auto arc = trellis.arcs.begin();
  for (const int end : trellis.step_ends) {
    Cycles fastest = any_interval;
    for (; arc != trellis.arcs.begin() + end; ++arc)
      fastest = std::min(fastest, trellis.moves[arc->move].interval);
    shortest = std::max(shortest, fastest);
  }
  std::set<Cycles> intervals;
  for (const Move& move : trellis.moves) intervals.insert(std::max(move.interval, shortest));
  return {intervals.begin(), intervals.end()};
}

/// Thins `intervals` evenly, keeping the last. Shallow FIFOs can give thousands of intervals.
std::vector<Cycles> affordable(const std::vector<Cycles>& intervals) {
  constexpr std::size_t most_intervals = 400;
  const std::size_t count = std::min(intervals.size(), most_intervals);
  std::vector<Cycles> sample;
  for (std::size_t pick = 1; pick <= count; ++pick)
    sample.push_back(intervals[pick * intervals.size() / count - 1]);
  return sample;
}

/// Visits the intervals in ascending order, and collects the designs found so far.
class Ascent {
 public:
  Ascent(const Trellis& trellis, const Platform& platform, std::int64_t work)
      : trellis_(trellis), board_(*platform.board), budget_(budget(platform)), work_left_(work) {}

  /// `from` is the first interval since the last visit.
  void visit(Cycles from, Cycles interval, std::int64_t visits_left) {
    // The shortest intervals, where the budget is tight, take nearly all of the work.
    work_for_a_search_ = work_left_ / (visits_left + 8);
    const Subgraph graph(trellis_, interval);
    // The heuristic searches find little that is new at an interval so near their last.
    constexpr double heuristic_spacing = 1.04;
    const bool is_far = static_cast<double>(interval) >= heuristic_spacing * last_full_visit_;
    // Rough searches come first: their designs give the exact ones something to beat.
    if (is_far || found_.finds.empty()) {
      const Quest smallest = rough_quest(share_objective(board_));
      if (proves_that_none_fits(smallest, search(graph, smallest, work_for_a_search_ / 2))) return;
    }
    found_.least_interval = std::min(found_.least_interval, from);
    for (const Resource resource : all_resources) {
      if (budget_[resource] > 0)
        found_.proofs.push_back({resource, from, interval + 1, minimise(graph, resource)});
    }
    if (!is_far || found_.finds.empty()) return;
    last_full_visit_ = static_cast<double>(interval);
    add_compromises(graph, interval);
  }

  bool has_work_left() const { return work_left_ > 0; }

  /// Proves nothing of the intervals from `from` on.
  void give_up(Cycles from) {
    found_.least_interval = std::min(found_.least_interval, from);
    for (const Resource resource : all_resources)
      found_.proofs.push_back({resource, from, any_interval, 0});
  }

  Findings findings() && { return std::move(found_); }

 private:
  Quest rough_quest(const Objective& objective) const {
    return {objective, budget_, found_.best_value(objective), rough_tolerance};
  }

  PathResult search(const Subgraph& graph, const Quest& quest, std::int64_t work) {
    Effort effort{work};
    PathResult result = cheapest_within(graph, quest, effort);
    work_left_ -= effort.spent;
    if (result.path) found_.finds.push_back(find_of(*result.path, trellis_.layers));
    return result;
  }

  double minimise(const Subgraph& graph, Resource resource) {
    const Objective objective = resource_objective(board_, resource);
    ResourceWeights& prices = prices_[index_of(resource)];
    const Quest quest{objective, budget_, found_.best_value(objective), 0, prices};
    const PathResult result = search(graph, quest, work_for_a_search_);
    prices = result.prices;
    return proven_least(quest, result);
  }

  void add_compromises(const Subgraph& graph, Cycles interval) {
    const std::int64_t work = work_for_a_search_ / 2;
    const double share = found_.best_value(share_objective(board_));
    for (const double price : latency_prices)
      search(graph, rough_quest(latency_objective(board_, share, interval, price)), work);
    if (board_.power) search(graph, rough_quest(energy_objective(board_.power->energies)), work);

    const auto size = [&](const Find& find) { return design_size(board_, find.cost); };
    const Objective luts = resource_objective(board_, Resource::Lut);
    balance(board_, budget_, found_.best_value(luts) / static_cast<double>(board_.capacity.lut),
            size(*std::ranges::min_element(found_.finds, {}, size)),
            [&](const Resources& part, double to_beat) {
              const auto path = search(graph, {luts, part, to_beat, rough_tolerance}, work).path;
              return path ? std::optional(path->cost) : std::nullopt;
            });
  }

  const Trellis& trellis_;
  const Board& board_;
  Resources budget_;
  std::int64_t work_left_;
  std::int64_t work_for_a_search_ = 0;
  double last_full_visit_ = 0;
  /// Those of the last visit, for each resource's search.
  std::array<ResourceWeights, all_resources.size()> prices_{};
  Findings found_;
};

}  // namespace

Findings search_whole(const Trellis& trellis, const Platform& platform, std::int64_t work,
                      const ReportFraction& report) {
  const std::vector<Cycles> all = intervals_in(trellis);
  const std::vector<Cycles> intervals = affordable(all);
  Ascent ascent(trellis, platform, work);
  auto from = all.begin();
  for (std::int64_t left = std::ssize(intervals); const Cycles interval : intervals) {
    if (!ascent.has_work_left()) {
      ascent.give_up(*from);
      break;
    }
    ascent.visit(*from, interval, left--);
    from = std::upper_bound(from, all.end(), interval);
    if (report) report(1 - static_cast<double>(left) / static_cast<double>(intervals.size()));
  }
  return std::move(ascent).findings();
}

}  // namespace dse::dataflow
