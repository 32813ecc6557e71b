#include "dse/architectures/dataflow/search/latency.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "dse/architectures/dataflow/search/aims.hpp"
#include "dse/architectures/dataflow/search/guide.hpp"
#include "dse/architectures/dataflow/search/latency_bound.hpp"

namespace dse::dataflow {
namespace {

class LatencySearch {
 public:
  LatencySearch(const LayerMoves& moves, const SpaceFloors& floors,
                std::vector<Candidate>& candidates)
      : moves_(moves), floors_(floors), guide_(moves, floors), candidates_(candidates) {
    for (const Candidate& candidate : candidates)
      least_ = std::min(least_, candidate.timing.latency);
  }

  Cycles run() {
    return bound_latency(moves_.design(), floors_, least_, [&](const Sketch& sketch) {
      if (sketch.options.empty()) {
        // Each layer rounds its pace down to one that it can have, so a design may need slower
        // ones.
        for (const double scale : {1.02, 1.06, 1.11, 1.17, 1.25, 1.35})
          try_paces(paces_of(sketch.frame_cycles, scale));
      } else {
        try_paces(paces_of(sketch.frame_cycles, 1));
        try_options(sketch.options);
      }
      return least_;
    });
  }

 private:
  /// A layer without weights, the input too, keeps up with the slowest stage around it.
  Paces paces_of(const std::vector<double>& frame_cycles, double scale) const {
    const Network& network = moves_.design().network();
    Paces paces(network.size());
    for (auto cycles = frame_cycles.begin(); const Segment& segment : floors_.segments)
      paces[segment.layer] = static_cast<Cycles>(std::ceil(scale * *cycles++));
    for (int layer = 0; layer < network.size(); ++layer) {
      if (network.layers[layer].multiplies()) continue;
      for (const int input : network.layers[layer].inputs)
        paces[layer] = std::max(paces[layer], paces[input]);
    }
    return paces;
  }

  /// The share of the board only breaks ties.
  Quest quest() const {
    const Design& design = moves_.design();
    Objective objective = share_objective(*design.board);
    objective.fill_weight = 100 / static_cast<double>(least_);
    return {objective, budget(design), objective.value(budget(design), 2 * least_),
            rough_tolerance / 2};
  }

  void try_paces(const Paces& paces) {
    if (!tried_paces_.insert(paces).second || std::isinf(guide_.price(quest(), paces))) return;
    // Few designs keep such tight paces through the links of their joins too.
    constexpr std::size_t widest_breadth = 8;
    std::optional<Find> find = guide_.follow(quest().to_beat, Guide::usual_breadth);
    if (!find) find = guide_.follow(quest().to_beat, widest_breadth);
    if (find) keep(*find);
  }

  /// On a roomy board, the best stages outrun the links and the pools between them.
  void try_options(const std::vector<int>& options) {
    if (!tried_options_.insert(options).second) return;
    const Network& network = moves_.design().network();
    Shortlist shortlist(network.size());
    for (auto option = options.begin(); const Segment& segment : floors_.segments) {
      if (network.layers[segment.layer].multiplies()) shortlist[segment.layer] = {*option};
      ++option;
    }
    if (const std::optional<Find> find = guide_.best_of(shortlist, quest())) keep(*find);
  }

  void keep(const Find& find) {
    const Candidate& candidate = candidates_.emplace_back(evaluate(moves_.space(), find.options));
    least_ = std::min(least_, candidate.timing.latency);
  }

  const LayerMoves& moves_;
  const SpaceFloors& floors_;
  Guide guide_;
  std::vector<Candidate>& candidates_;
  Cycles least_ = any_interval;
  std::set<Paces> tried_paces_;
  std::set<std::vector<int>> tried_options_;
};

}  // namespace

Cycles shorten_latencies(const LayerMoves& moves, const SpaceFloors& floors,
                         std::vector<Candidate>& candidates) {
  return LatencySearch(moves, floors, candidates).run();
}

}  // namespace dse::dataflow
