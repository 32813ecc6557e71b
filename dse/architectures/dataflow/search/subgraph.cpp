#include "dse/architectures/dataflow/search/subgraph.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <tuple>

namespace dse::dataflow {
namespace {

constexpr double unreachable = std::numeric_limits<double>::infinity();

}  // namespace

/// Copies arcs from a larger graph step by step, but for those that cannot be reached.
class Subgraph::Copier {
 public:
  Copier(int states, int last, std::size_t moves, std::size_t arcs)
      : states_(states, -1), moves_(moves, -1) {
    copy_.moves_.reserve(moves);
    copy_.arcs_.reserve(arcs);
    states_[first_state] = first_state;
    states_[last] = last_state;
  }

  [[gnu::always_inline]] void copy(const Arc& arc, const Move& move) {
    if (states_[arc.from] < 0) return;
    if (states_[arc.to] < 0) states_[arc.to] = copy_.states_++;
    if (moves_[arc.move] < 0) {
      moves_[arc.move] = static_cast<int>(copy_.moves_.size());
      copy_.moves_.push_back(&move);
    }
    copy_.arcs_.push_back({states_[arc.from], states_[arc.to], moves_[arc.move]});
  }
  void end_step() { copy_.step_starts_.push_back(static_cast<int>(copy_.arcs_.size())); }
  Subgraph finish() { return std::move(copy_); }

 private:
  std::vector<int> states_;
  std::vector<int> moves_;
  Subgraph copy_;
};

Subgraph::Subgraph(const Trellis& trellis, Cycles interval) {
  Copier copier(trellis.states, trellis.states - 1, trellis.moves.size(), trellis.arcs.size());
  auto arc = trellis.arcs.begin();
  for (const int end : trellis.step_ends) {
    for (; arc != trellis.arcs.begin() + end; ++arc) {
      const Move& move = trellis.moves[arc->move];
      if (move.interval <= interval) copier.copy(*arc, move);
    }
    copier.end_step();
  }
  *this = copier.finish();
}

Valuation Subgraph::value(const Objective& objective) const {
  Valuation valuation{std::vector<double>(moves_.size()), std::vector(states_, unreachable)};
  auto& [values, rest] = valuation;
  std::ranges::transform(moves_, values.begin(), [objective](const Move* move) {
    return objective.value(move->cost, move->fill_cycles);
  });
  rest[last_state] = 0;
  // A state's arcs lie together, so its least can stay in a register.
  for (auto arc = arcs_.rbegin(); arc != arcs_.rend();) {
    const int from = arc->from;
    double least = unreachable;
    for (; arc != arcs_.rend() && arc->from == from; ++arc)
      least = std::min(least, values[arc->move] + rest[arc->to]);
    rest[from] = least;
  }
  return valuation;
}

Path Subgraph::cheapest(const Valuation& valuation) const {
  const auto& [values, rest] = valuation;
  std::vector<int> moves;
  int state = first_state;
  for (std::size_t step = 0; step < steps(); ++step) {
    const auto first = std::ranges::find(arcs(step), state, &Arc::from);
    const auto end =
        std::find_if(first, arcs(step).end(), [&](const Arc& arc) { return arc.from != state; });
    // Of equal arcs the fastest wins, and then the earliest in the study's order.
    const Arc& best = *std::ranges::min_element(first, end, {}, [&](const Arc& arc) {
      return std::pair(values[arc.move] + rest[arc.to], move(arc.move).interval);
    });
    moves.push_back(best.move);
    state = best.to;
  }
  return path_of(moves);
}

Subgraph Subgraph::below(const Valuation& valuation, double limit) const {
  Copier copier(states_, last_state, moves_.size(), arcs_.size());
  std::vector spent(states_, unreachable);  // the least cost to reach each state
  spent[first_state] = 0;
  for (std::size_t step = 0; step < steps(); ++step) {
    for (const Arc& arc : arcs(step)) {
      const double value = spent[arc.from] + valuation.moves[arc.move];
      if (!(value + valuation.rest[arc.to] < limit)) continue;
      spent[arc.to] = std::min(spent[arc.to], value);
      copier.copy(arc, move(arc.move));
    }
    copier.end_step();
  }
  return copier.finish();
}

Subgraph Subgraph::filtered(const auto& keeps) const {
  Copier copier(states_, last_state, moves_.size(), arcs_.size());
  for (std::size_t step = 0; step < steps(); ++step) {
    for (const Arc& arc : arcs(step)) {
      if (keeps(step, move(arc.move))) copier.copy(arc, move(arc.move));
    }
    copier.end_step();
  }
  return copier.finish();
}

Subgraph Subgraph::side(const Cut& cut, bool above) const {
  return filtered([&](std::size_t step, const Move& own) {
    return step != cut.step || (own.cost[cut.resource] > cut.amount) == above;
  });
}

Subgraph Subgraph::like(const Path& path, Resource resource, std::int64_t leeway) const {
  return filtered([&](std::size_t step, const Move& own) {
    return std::abs(own.cost[resource] - path.moves[step]->cost[resource]) <= leeway;
  });
}

Path Subgraph::path_of(const std::vector<int>& moves) const {
  Path path;
  path.moves.reserve(moves.size());
  for (const int number : moves) {
    const Move& taken = *path.moves.emplace_back(moves_[number]);
    path.cost += taken.cost;
    path.fill_cycles += taken.fill_cycles;
  }
  return path;
}

}  // namespace dse::dataflow
