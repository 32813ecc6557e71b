#include "dse/architectures/dataflow/search/relaxation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <tuple>
#include <unordered_set>

#include "dse/architectures/dataflow/search/quest.hpp"

namespace dse::dataflow {
namespace {

/// Rounds down to a float, so that values which differ only by rounding errors become equal.
double coarsened(double value) {
  constexpr double just_below_one = 1 - 1.3e-7;
  return static_cast<float>(value * just_below_one);
}

}  // namespace

Relaxation::Relaxation(const SpaceFloors& floors, const Objective& objective, Paces paces)
    : segments_(&floors.segments),
      objective_(objective),
      paces_(std::move(paces)),
      rests_(segments_->size()) {
  // Within a few repeats of a block, the cost to go settles but for its offset. The other repeats
  // then take no work.
  using Question = std::tuple<const Entrance*, const Exits*, Cycles, const Entrance*, Cycles,
                              std::vector<double>>;
  std::map<Question, std::shared_ptr<const Rest>> answers;
  for (std::size_t index = segments_->size(); index-- > 0 && std::isfinite(least_);) {
    const Segment& segment = (*segments_)[index];
    Question question{segment.entrance, segment.exits, paces_[segment.layer], nullptr, 0, {}};
    if (segment.has_heir)
      question = {segment.entrance,      segment.exits,
                  paces_[segment.layer], (*segments_)[index + 1].entrance,
                  link_pace(index + 1),  rests_[index + 1]->at_kinds};
    std::shared_ptr<const Rest>& rest = answers[std::move(question)];
    if (!rest) rest = std::make_shared<Rest>(rest_of(index));
    rests_[index] = rest;
    least_ += rest->offset;
    if (!segment.has_feeder && std::isfinite(least_)) least_ += least_of_chain(index);
  }
}

double Relaxation::least_of(const Floors& floors, Cycles pace) const {
  double least = no_rival;
  for (const Floor& floor : floors) {
    if (floor.interval <= pace) least = std::min(least, value(floor.cost));
  }
  return least;
}

Cycles Relaxation::link_pace(std::size_t segment) const {
  const Segment& reader = (*segments_)[segment];
  return reader.has_feeder ? std::max(paces_[reader.layer], paces_[(*segments_)[segment - 1].layer])
                           : paces_[reader.layer];
}

/// The heir's kinds are tried from the most promising on, so each shape needs only a few of them.
std::vector<double> Relaxation::rest_before(std::size_t heir) const {
  const Entrance& entrance = *(*segments_)[heir].entrance;
  const std::vector<double>& at_kinds = rests_[heir]->at_kinds;
  const Cycles pace = link_pace(heir);
  std::vector<std::pair<double, std::size_t>> promises;
  for (std::size_t kind = 0; kind < at_kinds.size(); ++kind) {
    if (std::isfinite(at_kinds[kind]))
      promises.emplace_back(at_kinds[kind] + least_of(entrance.best_links[kind], any_interval),
                            kind);
  }
  std::ranges::sort(promises);

  std::vector rest(entrance.links.front().size(), no_rival);
  std::vector<std::size_t> open(rest.size());
  std::iota(open.begin(), open.end(), 0);
  for (auto next = promises.begin(); next != promises.end() && !open.empty(); ++next) {
    const std::size_t kind = next->second;
    std::erase_if(open, [&](std::size_t shape) {
      if (rest[shape] <= next->first) return true;
      const auto& [loading_cycles, passing_cycles, costs] = entrance.links[kind][shape];
      if (loading_cycles <= pace)
        rest[shape] =
            std::min(rest[shape], at_kinds[kind] + std::min(value(costs[0]), value(costs[1])));
      return false;
    });
  }
  return rest;
}

Relaxation::Rest Relaxation::rest_of(std::size_t segment) const {
  const Segment& own = (*segments_)[segment];
  const Cycles pace = paces_[own.layer];
  Rest rest{.at_exits = own.has_heir ? rest_before(segment + 1) : std::vector{0.0}};
  for (const std::vector<Exit>& exits : *own.exits) {
    double& least = rest.at_shapes.emplace_back(no_rival);
    for (const auto& [shape, floor] : exits) {
      if (floor.interval <= pace) least = std::min(least, value(floor.cost) + rest.at_exits[shape]);
    }
  }
  const Objective objective = objective_;
  for (std::size_t kind = 0; const std::vector<StageFigures>& stages : own.table->stages) {
    double least = no_rival;
    for (auto stage = stages.begin(); stage != stages.end() && stage->frame_cycles <= pace; ++stage)
      least = std::min(
          least, objective.value(stage->cost, stage->fill_cycles) + rest.at_shapes[stage->shape]);
    rest.at_kinds.push_back(least + least_of(own.entrance->skips[kind++], any_interval));
  }
  rest.offset = std::ranges::min(rest.at_kinds);
  for (double& each : rest.at_kinds) each = coarsened(each - rest.offset);
  return rest;
}

double Relaxation::least_of_chain(std::size_t first) const {
  double least = no_rival;
  for (std::size_t kind = 0; const double rest : rests_[first]->at_kinds)
    least = std::min(
        least, rest + least_of((*segments_)[first].entrance->best_links[kind++], link_pace(first)));
  return least;
}

/// Follows the chains forwards, and writes the arcs that stay near the best into a trellis.
class Relaxation::Unroller {
 public:
  Unroller(const Relaxation& relaxation, double slack, std::size_t breadth)
      : relaxation_(relaxation),
        slack_(slack),
        breadth_(breadth),
        trellis_{.layers = static_cast<int>(relaxation.paces_.size())} {}

  Trellis unroll() && {
    for (std::size_t index = 0; index < relaxation_.rests_.size(); ++index) {
      const Segment& segment = (*relaxation_.segments_)[index];
      layer_ = segment.layer;
      segment.has_feeder ? enter_from_feeder(index) : enter_chain(index);
      add_stages(segment, *relaxation_.rests_[index]);
      add_exits(segment, *relaxation_.rests_[index]);
    }
    return std::move(trellis_);
  }

 private:
  struct Reached {
    int place = 0;  ///< a kind or a shape
    int state = 0;
    double excess = 0;  ///< of the best design through it
  };
  struct Step {
    double excess = 0;
    int from = 0;
    int place = 0;
    Move move;
  };

  void offer(const Reached& from, int place, double excess, const Move& move) {
    if (from.excess + excess < slack_)
      steps_.push_back({from.excess + excess, from.state, place, move});
  }

  void offer_link(const Reached& from, std::size_t segment, int kind, const Floor& link,
                  double rest) {
    if (link.interval > relaxation_.link_pace(segment)) return;
    const Floors& skips = (*relaxation_.segments_)[segment].entrance->skips[kind];
    const double excess = relaxation_.value(link.cost) +
                          relaxation_.rests_[segment]->at_kinds[kind] -
                          relaxation_.least_of(skips, any_interval) - rest;
    for (const Floor& skip : skips)
      offer(from, kind, excess + relaxation_.value(skip.cost),
            {link.interval, link.cost + skip.cost});
  }

  void enter_chain(std::size_t segment) {
    const double rest = relaxation_.least_of_chain(segment);
    for (int kind = 0;
         const Floors& links : (*relaxation_.segments_)[segment].entrance->best_links) {
      for (const Floor& link : links) offer_link(reached_.front(), segment, kind, link, rest);
      ++kind;
    }
    take_steps();
  }

  void enter_from_feeder(std::size_t segment) {
    const std::vector<double>& at_kinds = relaxation_.rests_[segment]->at_kinds;
    for (const Reached& from : reached_) {
      const double rest = relaxation_.rests_[segment - 1]->at_exits[from.place];
      for (int kind = 0; kind < std::ssize(at_kinds); ++kind) {
        if (from.excess + at_kinds[kind] - rest >= slack_) continue;
        const LinkFloor& link = (*relaxation_.segments_)[segment].entrance->links[kind][from.place];
        offer_link(from, segment, kind, {link.loading_cycles, link.costs[0]}, rest);
        if (link.costs[1] != link.costs[0])
          offer_link(from, segment, kind, {link.loading_cycles, link.costs[1]}, rest);
      }
    }
    take_steps();
  }

  void add_stages(const Segment& segment, const Rest& rest) {
    for (const Reached& from : reached_) {
      const double before = rest.offset + rest.at_kinds[from.place] -
                            relaxation_.least_of(segment.entrance->skips[from.place], any_interval);
      for (const StageFigures& stage : segment.table->stages[from.place]) {
        if (stage.frame_cycles > relaxation_.paces_[layer_]) break;
        offer(from, stage.shape,
              relaxation_.objective_.value(stage.cost, stage.fill_cycles) +
                  rest.at_shapes[stage.shape] - before,
              {stage.frame_cycles, stage.cost, stage.fill_cycles, layer_, stage.option});
      }
    }
    take_steps();
  }

  void add_exits(const Segment& segment, const Rest& rest) {
    for (const Reached& from : reached_) {
      for (const auto& [shape, floor] : (*segment.exits)[from.place]) {
        if (floor.interval <= relaxation_.paces_[layer_])
          offer(from, shape,
                relaxation_.value(floor.cost) + rest.at_exits[shape] - rest.at_shapes[from.place],
                {floor.interval, floor.cost});
      }
    }
    take_steps();
  }

  /// Keeps the best few pairs of states, each with all its steps: a design may need the dearer of
  /// two cores or memories to meet its budget.
  void take_steps() {
    std::vector<const Step*> best;
    best.reserve(steps_.size());
    for (const Step& step : steps_) best.push_back(&step);
    std::ranges::sort(best, {}, [](const Step* step) { return std::pair(step->excess, step); });
    reached_.clear();
    std::vector<std::pair<int, int>> pairs;
    const auto first_arc = std::ssize(trellis_.arcs);
    for (const Step* step : best) {
      auto to = std::ranges::find(reached_, step->place, &Reached::place);
      const std::pair pair(step->from, step->place);
      if (breadth_ != any_breadth && std::ranges::count(pairs, pair) == 0) {
        if (pairs.size() + 1 == 2 * breadth_ ||
            (to == reached_.end() && reached_.size() == breadth_))
          continue;
        pairs.push_back(pair);
      }
      if (to == reached_.end())
        to = reached_.insert(to, {step->place, trellis_.states++, step->excess});
      trellis_.arcs.push_back({step->from, to->state, static_cast<int>(trellis_.moves.size())});
      trellis_.moves.push_back(step->move);
    }
    std::ranges::sort(trellis_.arcs | std::views::drop(first_arc), {},
                      [](const Arc& arc) { return std::pair(arc.from, arc.move); });
    trellis_.step_ends.push_back(static_cast<int>(trellis_.arcs.size()));
    steps_.clear();
  }

  const Relaxation& relaxation_;
  double slack_;
  std::size_t breadth_;
  int layer_ = 0;
  std::vector<Reached> reached_{{}};
  std::vector<Step> steps_;
  Trellis trellis_;
};

std::vector<int> Relaxation::best_of_each_shape(std::size_t segment, double slack) const {
  const Segment& own = (*segments_)[segment];
  const Rest& rest = *rests_[segment];
  std::vector<std::pair<double, int>> best(rest.at_shapes.size(),
                                           {rest.offset + least_of_chain(segment) + slack, -1});
  for (std::size_t kind = 0; kind < rest.at_kinds.size(); ++kind) {
    const double before = least_of(own.entrance->best_links[kind], link_pace(segment));
    for (const StageFigures& stage : own.table->stages[kind]) {
      if (stage.frame_cycles > paces_[own.layer]) break;
      best[stage.shape] = std::min(
          best[stage.shape],
          {before + objective_.value(stage.cost, stage.fill_cycles) + rest.at_shapes[stage.shape],
           stage.option});
    }
  }
  std::vector<int> options;
  for (const auto& [value, option] : best) {
    if (option >= 0) options.push_back(option);
  }
  return options;
}

Trellis Relaxation::near_best(double slack, std::size_t breadth) const {
  // The costs to go are rounded down, so even the best design is a little above them.
  constexpr double rounding_share = 1e-5;
  return Unroller(*this, slack + rounding_share * least_, breadth).unroll();
}

std::vector<Cycles> intervals_of(const SpaceFloors& floors) {
  std::unordered_set<Cycles> intervals;
  std::set<std::pair<const Entrance*, const Exits*>> seen;
  for (const Segment& segment : floors.segments) {
    if (!seen.emplace(segment.entrance, segment.exits).second) continue;
    for (const StageFigures& stage : segment.table->stages | std::views::join)
      intervals.insert(stage.frame_cycles);
    for (const LinkFloor& link : segment.entrance->links | std::views::join)
      intervals.insert(link.loading_cycles);
    for (const Exit& exit : *segment.exits | std::views::join)
      intervals.insert(exit.floor.interval);
  }
  std::vector<Cycles> ascending(intervals.begin(), intervals.end());
  std::ranges::sort(ascending);
  return ascending;
}

}  // namespace dse::dataflow
