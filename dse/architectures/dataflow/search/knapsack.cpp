#include "dse/architectures/dataflow/search/knapsack.hpp"

#include <algorithm>

namespace dse::dataflow {
namespace {

constexpr double amounts_told_apart = 400;

/// A partial design.
struct Spending {
  double used = 0;
  double value = 0;
  const Arc* arc = nullptr;
  int parent = 0;
};

class Knapsack {
 public:
  Knapsack(const Subgraph& graph, const Quest& quest, Resource resource)
      : graph_(graph),
        resource_(resource),
        budget_(static_cast<double>(quest.budget[resource])),
        price_(quest.prices[index_of(resource)]),
        priced_(graph.value(quest.objective.priced(quest.prices))),
        spendings_(graph.states()) {
    ResourceWeights others = quest.prices;
    others[index_of(resource)] = 0;
    to_beat_ = quest.to_beat + weighted_sum(others, quest.budget);
    plain_ = graph.value(quest.objective.priced(others));
    Objective alone;
    alone.resource_weights[index_of(resource)] = 1;
    least_used_ = graph.value(alone).rest;
  }

  std::vector<Path> best(std::size_t count) && {
    spendings_[Subgraph::first_state].emplace_back();
    for (std::size_t step = 0; step < graph_.steps(); ++step) take(step);
    std::vector<Spending>& ends = spendings_[Subgraph::last_state];
    std::vector<Path> paths;
    for (auto end = ends.rbegin(); end != ends.rend() && paths.size() < count; ++end) {
      std::vector<int> moves(graph_.steps());
      Spending spending = *end;
      for (std::size_t step = moves.size(); step-- > 0;
           spending = spendings_[spending.arc->from][spending.parent])
        moves[step] = spending.arc->move;
      paths.push_back(graph_.path_of(moves));
    }
    return paths;
  }

 private:
  /// Leaves each state's spendings by ascending amount and falling value.
  void take(std::size_t step) {
    std::vector<const Arc*> arcs;
    for (const Arc& arc : graph_.arcs(step)) arcs.push_back(&arc);
    std::ranges::sort(arcs, {}, [](const Arc* arc) { return std::pair(arc->to, arc); });
    for (auto arc = arcs.begin(); arc != arcs.end();) {
      const int state = (*arc)->to;
      for (; arc != arcs.end() && (*arc)->to == state; ++arc) extend(**arc);
      for (Spending& best : by_amount_) {
        if (best.arc != nullptr &&
            (spendings_[state].empty() || best.value < spendings_[state].back().value))
          spendings_[state].push_back(best);
        best.arc = nullptr;
      }
    }
  }

  void extend(const Arc& arc) {
    const auto used = static_cast<double>(graph_.move(arc.move).cost[resource_]);
    const double to_amount = amounts_told_apart / std::max(budget_, 1.0);
    for (int parent = -1; const Spending& before : spendings_[arc.from]) {
      const Spending next{before.used + used, before.value + plain_.moves[arc.move], &arc,
                          ++parent};
      if (next.used + least_used_[arc.to] > budget_) return;
      const double priced = next.value + price_ * next.used;
      if (std::max(next.value + plain_.rest[arc.to],
                   priced + priced_.rest[arc.to] - price_ * budget_) >= to_beat_)
        continue;
      Spending& known = by_amount_[static_cast<std::size_t>(next.used * to_amount)];
      if (known.arc == nullptr || priced < known.value + price_ * known.used) known = next;
    }
  }

  const Subgraph& graph_;
  Resource resource_;
  double budget_;
  double price_;
  double to_beat_ = 0;
  Valuation plain_;  ///< with the other resources' prices
  Valuation priced_;
  std::vector<double> least_used_;                ///< by state, from there on
  std::vector<std::vector<Spending>> spendings_;  ///< by state
  std::vector<Spending> by_amount_ =
      std::vector<Spending>(static_cast<std::size_t>(amounts_told_apart) + 1);
};

}  // namespace

std::vector<Path> best_spendings(const Subgraph& graph, const Quest& quest, Resource resource,
                                 std::size_t count) {
  return Knapsack(graph, quest, resource).best(count);
}

}  // namespace dse::dataflow
