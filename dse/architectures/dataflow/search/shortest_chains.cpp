#include "dse/architectures/dataflow/search/shortest_chains.hpp"

#include <algorithm>
#include <cmath>

namespace dse::dataflow {

ShortestChains::ShortestChains(const SpaceFloors& floors, const PathBlend& blend,
                               const ResourceWeights& prices, const Picks& picks)
    : segments_(floors.segments),
      blend_(blend),
      prices_(prices),
      picks_(picks),
      onward_(picks.size()),
      best_(picks.size()),
      value_(blend.fixed_cycles()) {
  for (std::size_t segment = picks.size(); segment-- > 0;) {
    list_onward(segment);
    best_[segment].resize(segments_[segment].table->stages.size());
    for (const Pick& pick : picks[segment]) {
      const Best best = best_for(segment, pick);
      if (best.value < best_[segment][pick.kind].value) best_[segment][pick.kind] = best;
    }
    for (auto skips = segments_[segment].entrance->skips.begin(); Best & best : best_[segment])
      best.value += price(cheapest(*skips++));
    if (segments_[segment].has_feeder) continue;
    const int kind = best_first_kind(segment);
    value_ += head_value(segment, kind) + best_[segment][kind].value;
  }
}

const Resources& ShortestChains::cheapest(const Floors& floors) const {
  return std::ranges::min_element(floors, {}, [&](const Floor& floor) { return price(floor.cost); })
      ->cost;
}

double ShortestChains::link_value(std::size_t heir, int kind, int shape) const {
  const Entrance& entrance = *segments_[heir].entrance;
  const auto& [loading_cycles, passing_cycles, costs] = entrance.links[kind][shape];
  return std::min(price(costs[0]), price(costs[1])) + blend_.flow(heir) * passing_cycles;
}

double ShortestChains::head_value(std::size_t segment, int kind) const {
  const Entrance& entrance = *segments_[segment].entrance;
  return price(cheapest(entrance.best_links[kind]));
}

int ShortestChains::best_first_kind(std::size_t segment) const {
  std::pair best{no_value, 0};
  for (int kind = 0; const Best& each : best_[segment]) {
    if (each.pick != nullptr) best = std::min(best, {head_value(segment, kind) + each.value, kind});
    ++kind;
  }
  return best.second;
}

/// For each shape of a heir's input that its feeder may send, the ways on that no other beats in
/// both value and loading time.
auto ShortestChains::onward_from_inputs(std::size_t heir) const
    -> std::vector<std::vector<Onward>> {
  const Segment& feeder = segments_[heir - 1];
  const auto& links = segments_[heir].entrance->links;
  // A link that loads faster than any stage can send is as good as an instant one.
  std::vector<Cycles> fastest(links.front().size(), any_interval);
  std::vector<Cycles> fastest_sent(feeder.exits->size(), any_interval);
  for (const Pick& pick : picks_[heir - 1])
    fastest_sent[pick.stage->shape] =
        std::min(fastest_sent[pick.stage->shape], pick.stage->frame_cycles);
  for (std::size_t sent = 0; sent < fastest_sent.size(); ++sent) {
    for (const Exit& exit : (*feeder.exits)[sent])
      fastest[exit.shape] = std::min(fastest[exit.shape], fastest_sent[sent]);
  }
  std::vector<const Best*> kinds;
  for (const Best& best : best_[heir]) {
    if (best.pick != nullptr) kinds.push_back(&best);
  }
  std::ranges::sort(kinds, {}, [](const Best* best) { return std::pair(best->value, best); });

  std::vector<std::vector<Onward>> all(fastest.size());
  // For each block and shape, the best way that loads in no time. Most kinds cannot beat it.
  const std::size_t blocks = blend_.shares_to_heir(heir - 1, 0).size();
  std::vector instant(blocks, std::vector(fastest.size(), no_value));
  for (std::size_t shape = 0; shape < fastest.size(); ++shape) {
    for (std::vector<double>& values : instant)
      values[shape] = fastest[shape] == any_interval ? 0 : no_value;
  }
  const auto beats = [](const Onward& one, const Onward& other) {
    return one.block == other.block && one.value <= other.value &&
           one.loading_cycles <= other.loading_cycles;
  };
  for (const Best* best : kinds) {
    const auto [stage, kind, block] = *best->pick;
    for (int shape = 0; shape < std::ssize(all); ++shape) {
      if (instant[block][shape] <= best->value) continue;
      const Cycles loading_cycles = links[kind][shape].loading_cycles;
      const bool is_slower = feeder.feeds_heir_directly && loading_cycles > fastest[shape];
      Onward way{best->value, is_slower ? loading_cycles : 0, block, kind};
      const auto is_beaten = [&] {
        return std::ranges::any_of(all[shape],
                                   [&](const Onward& known) { return beats(known, way); });
      };
      if (is_beaten()) continue;
      way.value += link_value(heir, kind, shape);
      if (is_beaten()) continue;
      std::erase_if(all[shape], [&](const Onward& known) { return beats(way, known); });
      all[shape].push_back(way);
      if (!is_slower) instant[block][shape] = way.value;
    }
  }
  return all;
}

void ShortestChains::list_onward(std::size_t segment) {
  const auto from_inputs = segments_[segment].has_heir ? onward_from_inputs(segment + 1)
                                                       : std::vector(1, std::vector<Onward>(1));
  for (const std::vector<Exit>& exits : *segments_[segment].exits) {
    std::vector<Onward>& ways = onward_[segment].emplace_back();
    // The exits to one shape lie together.
    for (auto first = exits.begin(); first != exits.end();) {
      const auto end = std::find_if(first, exits.end(),
                                    [&](const Exit& exit) { return exit.shape != first->shape; });
      const Exit& exit = *std::ranges::min_element(
          first, end, {}, [&](const Exit& each) { return price(each.floor.cost); });
      for (Onward way : from_inputs[exit.shape]) {
        way.value += price(exit.floor.cost);
        way.exit = &exit;
        ways.push_back(way);
      }
      first = end;
    }
    std::ranges::sort(ways, {}, [](const Onward& way) { return std::pair(way.value, way.kind); });
  }
}

/// All but the time on the paths to the heir.
double ShortestChains::own_value(std::size_t segment, const Pick& pick) const {
  return price(pick.stage->cost) + blend_.flow(segment) * pick.stage->pipeline_cycles +
         blend_.other_share(segment, pick.block) * static_cast<double>(pick.stage->frame_cycles);
}

ShortestChains::Best ShortestChains::best_for(std::size_t segment, const Pick& pick) const {
  const std::span<const double> shares = blend_.shares_to_heir(segment, pick.block);
  Best best{.pick = &pick};
  for (const Onward& way : onward_[segment][pick.stage->shape]) {
    if (way.value >= best.value) break;
    const auto cycles = static_cast<double>(std::max(pick.stage->frame_cycles, way.loading_cycles));
    const double value = way.value + (shares.empty() ? 0 : shares[way.block] * cycles);
    if (value < best.value) best = {value, &pick, &way};
  }
  best.value += own_value(segment, pick);
  return best;
}

std::vector<ShortestChains::Taken> ShortestChains::design() const {
  std::vector<Taken> design;
  const Onward* way_in = nullptr;
  for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
    const Entrance& entrance = *segments_[segment].entrance;
    const int kind = segments_[segment].has_feeder ? way_in->kind : best_first_kind(segment);
    const auto& [value, pick, way] = best_[segment][kind];
    Taken taken{*pick, std::max(pick->stage->frame_cycles, way->loading_cycles),
                blend_.other_share(segment, pick->block), pick->stage->pipeline_cycles,
                pick->stage->cost + way->exit->floor.cost + cheapest(entrance.skips[kind])};
    if (segments_[segment].has_heir)
      taken.share += blend_.shares_to_heir(segment, pick->block)[way->block];
    if (segments_[segment].has_feeder) {
      const LinkFloor& link = entrance.links[kind][way_in->exit->shape];
      taken.cost += link.costs[price(link.costs[1]) < price(link.costs[0]) ? 1 : 0];
      taken.passing_cycles += link.passing_cycles;
    } else {
      taken.cost += cheapest(entrance.best_links[kind]);
    }
    design.push_back(taken);
    way_in = way;
  }
  return design;
}

/// For each kind of the heir, a bound on all before its stage. `before` has those of the segment's
/// own kinds.
std::vector<double> ShortestChains::values_up_to_heir(std::size_t segment,
                                                      const std::vector<Pick>& picks,
                                                      const std::vector<double>& before) const {
  const std::size_t blocks = blend_.shares_to_heir(segment, 0).size();
  std::vector at_inputs(segments_[segment + 1].entrance->links.front().size(),
                        std::vector<double>());
  for (const Pick& pick : picks) {
    const double value = before[pick.kind] + own_value(segment, pick);
    for (const auto& [shape, floor] : (*segments_[segment].exits)[pick.stage->shape]) {
      at_inputs[shape].resize(blocks, no_value);
      for (auto least = at_inputs[shape].begin();
           const double share : blend_.shares_to_heir(segment, pick.block)) {
        *least = std::min(*least, value + price(floor.cost) +
                                      share * static_cast<double>(pick.stage->frame_cycles));
        ++least;
      }
    }
  }
  std::vector values(best_[segment + 1].size(), no_value);
  for (const Best& best : best_[segment + 1]) {
    for (int shape = 0; best.pick != nullptr && shape < std::ssize(at_inputs); ++shape) {
      const auto [stage, kind, block] = *best.pick;
      if (!at_inputs[shape].empty() && at_inputs[shape][block] < values[kind])
        values[kind] =
            std::min(values[kind], at_inputs[shape][block] + link_value(segment + 1, kind, shape));
    }
  }
  return values;
}

Picks ShortestChains::picks_below(double limit) const {
  Picks kept(picks_.size());
  std::vector<double> before;
  for (std::size_t segment = 0; segment < picks_.size(); ++segment) {
    if (segments_[segment].has_feeder) {
      before = values_up_to_heir(segment - 1, kept[segment - 1], before);
    } else {
      const int first = best_first_kind(segment);
      const double other_chains = value_ - head_value(segment, first) - best_[segment][first].value;
      before.clear();
      for (int kind = 0; kind < std::ssize(best_[segment]); ++kind)
        before.push_back(other_chains + head_value(segment, kind));
    }
    for (auto skips = segments_[segment].entrance->skips.begin(); double& value : before)
      value += price(cheapest(*skips++));
    std::ranges::copy_if(picks_[segment], std::back_inserter(kept[segment]), [&](const Pick& pick) {
      return before[pick.kind] + best_for(segment, pick).value < limit;
    });
  }
  return kept;
}

}  // namespace dse::dataflow
