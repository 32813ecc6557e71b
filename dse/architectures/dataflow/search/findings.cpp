#include "dse/architectures/dataflow/search/findings.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "dse/architectures/dataflow/search/quest.hpp"

namespace dse::dataflow {

Find find_of(const Path& path, int layers) {
  Find find{std::vector<int>(2 * static_cast<std::size_t>(layers)), path.cost, path.fill_cycles};
  for (const Move* move : path.moves) {
    if (move->option >= 0) find.options[move->layer] = move->option;
    find.options[layers + move->layer] += move->ram_code;
    find.interval = std::max(find.interval, move->interval);
  }
  return find;
}

double Findings::best_value(const Objective& objective) const {
  double best = no_rival;
  for (const Find& find : finds)
    best = std::min(best, objective.value(find.cost, find.fill_cycles));
  return best;
}

double Findings::least_found(Resource resource, Cycles interval) const {
  double least = no_rival;
  for (const Find& find : finds) {
    if (find.interval <= interval)
      least = std::min(least, static_cast<double>(find.cost[resource]));
  }
  return least;
}

Bounds Findings::bounds_for(const std::vector<Candidate>& candidates,
                            const Platform& platform) const {
  // Only a design that meets its clock counts. A candidate also has its taps, which are the same in
  // all designs and so in no proof.
  std::set<std::vector<int>> too_slow;
  Findings known;
  for (const Candidate& each : candidates) {
    if (meets_clock(platform, each.fmax_mhz))
      known.finds.push_back({.cost = each.resources, .interval = each.timing.interval});
    else
      too_slow.insert(each.options);
  }
  for (const Find& find : finds) {
    if (!too_slow.contains(find.options))
      known.finds.push_back({.cost = find.cost, .interval = find.interval});
  }
  if (known.finds.empty()) return {};
  const Cycles fastest = std::ranges::min_element(known.finds, {}, &Find::interval)->interval;

  Bounds bounds;
  for (const auto& [resource, from, until, least] : proofs) {
    if (until <= fastest) continue;
    const double found = known.least_found(resource, std::max(from, fastest));
    // The fraction of a resource_objective's value only breaks ties.
    const double sure = std::max(std::floor(least), 0.0);
    const auto capacity = static_cast<double>(platform.board->capacity[resource]);
    bounds.allow(found, sure, capacity);
    if (found - sure > close_board_share * capacity)
      bounds.close_from_us =
          std::max(bounds.close_from_us, static_cast<double>(until) / platform.clock_mhz);
  }
  return bounds;
}

}  // namespace dse::dataflow
