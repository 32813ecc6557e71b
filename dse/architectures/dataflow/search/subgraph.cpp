#include "dse/architectures/dataflow/search/subgraph.hpp"

#include <algorithm>
#include <limits>

namespace dse::dataflow {
namespace {

constexpr double unreachable = std::numeric_limits<double>::infinity();

}  // namespace

Subgraph::Subgraph(const Trellis& trellis, Cycles interval) : trellis_(&trellis) {
  for (const Step& step : trellis.steps) {
    const auto end = std::ranges::upper_bound(
        step.arcs, interval, {}, [&](const Arc& arc) { return step.moves[arc.move].interval; });
    arcs_.emplace_back(step.arcs.begin(), end);
  }
}

std::int64_t Subgraph::arc_count() const {
  std::int64_t count = 0;
  for (const std::span<const Arc> arcs : arcs_) count += std::ssize(arcs);
  return count;
}

Valuation Subgraph::value(const Objective& objective) const {
  Valuation valuation;
  valuation.moves.resize(steps().size());
  valuation.rest.resize(steps().size() + 1);
  valuation.rest.back().assign(steps().back().states, 0);
  for (std::size_t step = steps().size(); step-- > 0;) {
    std::vector<double>& values = valuation.moves[step];
    const std::vector<Move>& moves = steps()[step].moves;
    values.resize(moves.size());
    const auto work_out = [&](std::size_t move) {
      values[move] = objective.value(moves[move].cost, moves[move].fill_cycles);
    };
    if (arcs_[step].size() < moves.size()) {
      for (const Arc& arc : arcs_[step]) work_out(arc.move);
    } else {
      for (std::size_t move = 0; move < moves.size(); ++move) work_out(move);
    }

    std::vector<double>& before = valuation.rest[step];
    const std::vector<double>& after = valuation.rest[step + 1];
    before.assign(step > 0 ? steps()[step - 1].states : 1, unreachable);
    for (const Arc& arc : arcs_[step])
      before[arc.from] = std::min(before[arc.from], values[arc.move] + after[arc.to]);
  }
  return valuation;
}

Path Subgraph::cheapest(const Valuation& valuation) const {
  const auto& [values, rest] = valuation;
  std::vector<int> moves;
  int state = 0;
  for (std::size_t step = 0; step < arcs_.size(); ++step) {
    // Of equal arcs the first wins: the fastest, and then the earliest in the study's order.
    const Arc& best = *std::ranges::find_if(arcs_[step], [&](const Arc& arc) {
      return arc.from == state &&
             values[step][arc.move] + rest[step + 1][arc.to] == rest[step][state];
    });
    moves.push_back(best.move);
    state = best.to;
  }
  return path_of(moves);
}

Subgraph Subgraph::below(const Valuation& valuation, double limit) const {
  Subgraph part(*trellis_);
  part.kept_.resize(arcs_.size());
  std::vector<double> spent{0};  // the least cost to reach each state
  for (std::size_t step = 0; step < arcs_.size(); ++step) {
    std::vector<double> next(steps()[step].states, unreachable);
    for (const Arc& arc : arcs_[step]) {
      const double value = spent[arc.from] + valuation.moves[step][arc.move];
      if (!(value + valuation.rest[step + 1][arc.to] < limit)) continue;
      next[arc.to] = std::min(next[arc.to], value);
      part.kept_[step].push_back(arc);
    }
    part.arcs_.emplace_back(part.kept_[step]);
    spent = std::move(next);
  }
  return part;
}

Subgraph Subgraph::side(const Cut& cut, bool above) const {
  Subgraph part(*trellis_);
  part.arcs_ = arcs_;
  std::vector<Arc>& kept = part.kept_.emplace_back();
  std::ranges::copy_if(arcs_[cut.step], std::back_inserter(kept), [&](const Arc& arc) {
    return (steps()[cut.step].moves[arc.move].cost[cut.resource] > cut.amount) == above;
  });
  part.arcs_[cut.step] = kept;
  return part;
}

Path Subgraph::path_of(const std::vector<int>& moves) const {
  Path path{.moves = moves};
  std::vector<int> ram_codes(steps().back().layer + 1);
  for (std::size_t step = 0; step < moves.size(); ++step) {
    const Move& move = steps()[step].moves[moves[step]];
    path.cost += move.cost;
    path.fill_cycles += move.fill_cycles;
    if (move.option >= 0) path.options.push_back(move.option);
    ram_codes[steps()[step].layer] += move.ram_code;
  }
  path.options.insert(path.options.end(), ram_codes.begin(), ram_codes.end());
  return path;
}

}  // namespace dse::dataflow
