#include "dse/search/cheapest_path.hpp"

#include <algorithm>
#include <limits>

namespace dse {
namespace {

constexpr double unreachable = std::numeric_limits<double>::infinity();

/// Past this many partial designs in one state, those of nearly equal value are merged.
constexpr std::size_t crowd = 48;

constexpr std::size_t index_of(Resource resource) { return static_cast<std::size_t>(resource); }

std::vector<double> move_values(const Step& step, const Objective& objective) {
  std::vector<double> values;
  values.reserve(step.moves.size());
  for (const Move& move : step.moves)
    values.push_back(objective.value(move.cost, move.fill_cycles));
  return values;
}

}  // namespace

double Objective::value(const Resources& cost, Cycles fill_cycles) const {
  const auto& [lut, ff, dsp, bram, uram] = resource_weights;
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  return lut * real(cost.lut) + ff * real(cost.ff) + dsp * real(cost.dsp) + bram * real(cost.bram) +
         uram * real(cost.uram) + fill_weight * real(fill_cycles);
}

Objective share_objective(const Board& board) {
  Objective objective;
  for (const Resource resource : all_resources) {
    objective.resource_weights[index_of(resource)] =
        1 / static_cast<double>(std::max<std::int64_t>(board.capacity[resource], 1));
  }
  return objective;
}

Objective resource_objective(const Board& board, Resource resource) {
  // The shares of a design that fits add up to 5 at most, so these never outweigh one unit.
  Objective objective = share_objective(board);
  for (double& weight : objective.resource_weights) weight /= 8;
  objective.resource_weights[index_of(resource)] += 1;
  return objective;
}

/// Extends partial designs step by step. Each state keeps those that no other beats in both the
/// objective and the watched resources, and that could still end within budget and below the value
/// to beat.
class PathFinder::LabelSearch {
 public:
  LabelSearch(const PathFinder& finder, const Objective& objective, const Remainders& rest,
              const std::vector<Resource>& watched, const Resources& budget)
      : finder_(finder), objective_(objective), rest_(rest), watched_(watched), budget_(budget) {}

  PathResult run(double to_beat, double tolerance) {
    const std::vector<Step>& steps = finder_.trellis_.steps;
    const double scale = std::max(rest_[0][0], 1e-3) / static_cast<double>(steps.size());
    labels_.assign(1, {{Label{}}});
    double slack = 0;
    for (std::size_t step = 0; step < steps.size(); ++step) {
      margin_ = tolerance * scale;
      finest_margin_ = 1e-3 * scale;
      extend(step, to_beat);
      slack += margin_;
    }

    const std::vector<Label>& ends = labels_.back().front();
    if (ends.empty()) return {.slack = slack};
    const Label* label = &*std::ranges::min_element(ends, {}, &Label::value);
    std::vector<int> moves(steps.size());
    for (std::size_t step = steps.size(); step-- > 0;) {
      const Arc& arc = steps[step].arcs[label->arc];
      moves[step] = arc.move;
      label = &labels_[step][arc.from][label->parent];
    }
    return {finder_.path_of(moves), slack};
  }

 private:
  /// For each watched resource; the others stay 0.
  using Amounts = std::array<float, all_resources.size()>;

  struct Label {
    double value = 0;
    Amounts used{};
    int arc = 0;
    int parent = 0;
  };

  static bool within(const Amounts& used, const Amounts& limit) {
    return std::ranges::equal(used, limit, std::less_equal{});
  }

  void extend(std::size_t index, double to_beat) {
    const Step& step = finder_.trellis_.steps[index];
    const std::vector<double> values = move_values(step, objective_);
    labels_.emplace_back(step.states);
    const std::span<const Arc> arcs = finder_.arcs_[index];
    // Slow arcs are cheap ones, and taking them first leaves less to displace.
    for (auto number = static_cast<int>(arcs.size()); number-- > 0;) {
      const Arc& arc = arcs[number];
      const std::vector<Label>& parents = labels_[index][arc.from];
      if (parents.empty()) continue;
      const double value_limit = to_beat - rest_[index + 1][arc.to];
      Amounts added{};
      Amounts limit{};
      for (const Resource resource : watched_) {
        const std::size_t slot = index_of(resource);
        added[slot] = static_cast<float>(step.moves[arc.move].cost[resource]);
        limit[slot] = static_cast<float>(static_cast<double>(budget_[resource]) -
                                         finder_.least_of_resource_[slot][index + 1][arc.to]);
      }
      for (int parent = 0; parent < std::ssize(parents); ++parent) {
        Label label{parents[parent].value + values[arc.move], {}, number, parent};
        if (!(label.value < value_limit)) continue;
        std::ranges::transform(parents[parent].used, added, label.used.begin(), std::plus{});
        if (within(label.used, limit)) insert(labels_[index + 1][arc.to], label);
      }
    }
  }

  void insert(std::vector<Label>& rivals, const Label& label) {
    const auto beats_it = [&](const Label& rival) {
      return rival.value <= label.value + margin_ && within(rival.used, label.used);
    };
    if (const auto rival = std::ranges::find_if(rivals, beats_it); rival != rivals.end()) {
      std::iter_swap(rival, rivals.begin());  // it will probably beat the next one too
      return;
    }
    std::erase_if(rivals, [&](const Label& rival) {
      return label.value <= rival.value && within(label.used, rival.used);
    });
    rivals.push_back(label);
    // The margin doubles with each further crowd.
    if (const std::size_t crowds = rivals.size() / crowd; crowds > 0) {
      margin_ = std::max(margin_, finest_margin_ * static_cast<double>(1U << std::min<std::size_t>(
                                                                           crowds - 1, 10)));
    }
  }

  const PathFinder& finder_;
  const Objective& objective_;
  const Remainders& rest_;
  const std::vector<Resource>& watched_;
  const Resources& budget_;
  double margin_ = 0;
  double finest_margin_ = 0;
  std::vector<std::vector<std::vector<Label>>> labels_;  ///< by step and state
};

PathFinder::PathFinder(const Trellis& trellis, Cycles interval) : trellis_(trellis) {
  for (const Step& step : trellis.steps) {
    const auto end = std::ranges::upper_bound(
        step.arcs, interval, {}, [&](const Arc& arc) { return step.moves[arc.move].interval; });
    arcs_.emplace_back(step.arcs.begin(), end);
  }
}

std::optional<Path> PathFinder::cheapest(const Objective& objective) const {
  return follow(objective, remainders(objective));
}

PathResult PathFinder::cheapest_within(const Objective& objective, const Resources& budget,
                                       double to_beat, double tolerance) {
  const Remainders rest = remainders(objective);
  if (!(rest[0][0] < to_beat)) return {};

  // The best design under some of the limits is also the best under all, if it meets them. So a
  // resource is watched only once it has been overrun.
  PathResult result{follow(objective, rest)};
  std::vector<Resource> watched;
  while (result.path) {
    const std::optional<Resource> excess = worst_excess(result.path->cost, budget);
    if (!excess) break;
    watched.push_back(*excess);
    if (Remainders& least = least_of_resource_[index_of(*excess)]; least.empty()) {
      Objective alone;
      alone.resource_weights[index_of(*excess)] = 1;
      least = remainders(alone);
    }
    result = LabelSearch(*this, objective, rest, watched, budget).run(to_beat, tolerance);
  }
  return result;
}

PathFinder::Remainders PathFinder::remainders(const Objective& objective) const {
  const std::vector<Step>& steps = trellis_.steps;
  Remainders rest(steps.size() + 1);
  rest.back().assign(steps.back().states, 0);
  for (std::size_t step = steps.size(); step-- > 0;) {
    const std::vector<double> values = move_values(steps[step], objective);
    rest[step].assign(step > 0 ? steps[step - 1].states : 1, unreachable);
    for (const Arc& arc : arcs_[step]) {
      rest[step][arc.from] =
          std::min(rest[step][arc.from], values[arc.move] + rest[step + 1][arc.to]);
    }
  }
  return rest;
}

std::optional<Path> PathFinder::follow(const Objective& objective, const Remainders& rest) const {
  if (rest[0][0] == unreachable) return std::nullopt;
  std::vector<int> moves;
  int state = 0;
  for (std::size_t step = 0; step < arcs_.size(); ++step) {
    // Of equal arcs the first wins: the fastest, and then the earliest in the study's order.
    const Arc& best = *std::ranges::find_if(arcs_[step], [&](const Arc& arc) {
      if (arc.from != state) return false;
      const Move& move = trellis_.steps[step].moves[arc.move];
      return objective.value(move.cost, move.fill_cycles) + rest[step + 1][arc.to] ==
             rest[step][state];
    });
    moves.push_back(best.move);
    state = best.to;
  }
  return path_of(moves);
}

Path PathFinder::path_of(const std::vector<int>& moves) const {
  Path path;
  for (std::size_t step = 0; step < moves.size(); ++step) {
    const Move& move = trellis_.steps[step].moves[moves[step]];
    path.cost += move.cost;
    path.fill_cycles += move.fill_cycles;
    if (move.option >= 0) path.options.push_back(move.option);
  }
  return path;
}

}  // namespace dse
