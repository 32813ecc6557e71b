#include "dse/architectures/dataflow/search/explore.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <set>

#include "dse/architectures/dataflow/search/cheapest_path.hpp"
#include "dse/architectures/dataflow/search/guided_search.hpp"
#include "dse/architectures/dataflow/search/latency.hpp"
#include "dse/architectures/dataflow/search/neighbours.hpp"
#include "dse/architectures/dataflow/search/whole_search.hpp"

namespace dse::dataflow {
namespace {

std::optional<Trellis> whole_trellis(const LayerMoves& moves, const StageTables& tables,
                                     std::int64_t most_arcs) {
  // A stage has from two arcs in a chain to a hundred among joins, so a large space is not tried.
  constexpr std::int64_t usual_arcs_for_a_stage = 16;
  const Shortlist all = all_options(tables);
  std::int64_t stages = 0;
  for (const std::vector<int>& options : all) stages += std::ssize(options);
  if (stages * usual_arcs_for_a_stage > most_arcs) return std::nullopt;
  MoveBook book(moves);
  return build_trellis(book, all, Paces(all.size(), any_interval), most_arcs);
}

std::vector<Candidate> evaluate_all(const DesignSpace& space, const std::vector<Find>& finds) {
  std::set<std::vector<int>> seen;
  std::vector<Candidate> candidates;
  for (const Find& find : finds) {
    if (seen.insert(find.options).second) candidates.push_back({find.options});
  }
  tbb::parallel_for(std::size_t{0}, candidates.size(), [&](std::size_t index) {
    candidates[index] = evaluate(space, std::move(candidates[index].options));
  });
  return candidates;
}

bool leaves_much_open(const Findings& findings, const Platform& platform) {
  if (findings.finds.empty()) return findings.least_interval != any_interval;
  return findings.bounds_for({}, platform).board_share > close_board_share;
}

/// The designs of both searches, with the tighter of their proofs.
Findings joined(Findings one, Findings other, const Platform& platform) {
  std::ranges::move(other.finds, std::back_inserter(one.finds));
  other.finds = one.finds;
  one.least_interval = other.least_interval = std::max(one.least_interval, other.least_interval);
  const bool is_tighter = !other.proofs.empty() && other.bounds_for({}, platform).board_share <
                                                       one.bounds_for({}, platform).board_share;
  return is_tighter ? other : one;
}

SearchResult search(const LayerMoves& moves, const StageTables& tables,
                    const ReportFraction& report, const SearchLimits& limits) {
  const DesignSpace& space = moves.space();
  const Design& base = space.base;
  const SpaceFloors floors = find_floors(moves, tables);
  Findings findings;
  std::optional<Find> nearest;
  if (const std::optional<Trellis> trellis = whole_trellis(moves, tables, limits.arcs)) {
    if (may_fit(moves, floors)) findings = search_whole(*trellis, base, limits.work, report);
    if (leaves_much_open(findings, base))
      findings = joined(std::move(findings), search_guided(moves, floors, {}), base);
    if (findings.finds.empty())
      nearest =
          find_of(nearest_miss(Subgraph(*trellis), *base.board, budget(base)), trellis->layers);
  } else {
    findings = search_guided(moves, floors, report);
    if (findings.finds.empty()) nearest = guided_nearest_miss(moves, floors);
  }
  if (nearest && is_within(nearest->cost, budget(base))) findings.finds.push_back(*nearest);

  SearchResult found{.candidates = evaluate_all(space, findings.finds)};
  if (found.candidates.empty()) {
    found.nearest_miss = evaluate(space, nearest.value().options);
    if (findings.least_interval == any_interval) found.bounds = Bounds::of_nothing();
    return found;
  }
  const Cycles least_latency =
      least_system_latency(base, shorten_latencies(moves, floors, found.candidates));
  try_neighbours(space, tables, least_latency, found.candidates);
  found.bounds = findings.bounds_for(found.candidates, base);
  found.bounds.latency_us = static_cast<double>(least_latency) / base.clock_mhz;
  found.bounds.interval_us = static_cast<double>(findings.least_interval) / base.clock_mhz;
  return found;
}

}  // namespace

SearchResult explore(const DesignSpace& space, const ReportFraction& report,
                     const SearchLimits& limits) {
  require_hardware(space.base);
  const LayerMoves moves(space);
  const StageTables all = tabulate_stages(moves);
  if (limits.least_mhz) {
    const StageTables sure = within_reach(all, *limits.least_mhz, budget(space.base));
    SearchResult found = search(moves, sure, report, limits);
    // A design with less margin may still fit, or show that the clock is what stands in the way.
    if (!found.nearest_miss || all_options(sure) == all_options(all)) return found;
  }
  return search(moves, all, report, limits);
}

}  // namespace dse::dataflow
