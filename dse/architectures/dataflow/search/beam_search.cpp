#include "dse/architectures/dataflow/search/beam_search.hpp"

#include <algorithm>
#include <tuple>

#include "dse/architectures/dataflow/search/outlook.hpp"

namespace dse::dataflow {
namespace {

struct Partial {
  double least_ending = 0;
  double value = 0;
  Resources used;
  int state = Subgraph::first_state;
  int move = 0;
  int parent = 0;
};

class BeamSearch {
 public:
  /// It steers by the budget of `aim`, which may be less than the quest's.
  BeamSearch(const Subgraph& graph, const Quest& quest, const Quest& aim)
      : graph_(graph), quest_(quest), outlook_(graph, aim) {}

  std::optional<Path> run(std::size_t beam) {
    std::vector<std::vector<Partial>> rounds{{{}}};
    for (std::size_t step = 0; step < graph_.steps() && !rounds.back().empty(); ++step)
      rounds.push_back(best_of(extended(rounds.back(), step), beam));
    if (rounds.back().empty()) return std::nullopt;

    std::vector<int> moves(graph_.steps());
    const Partial* partial = &*std::ranges::min_element(rounds.back(), {}, &Partial::value);
    for (std::size_t step = moves.size(); step-- > 0; partial = &rounds[step][partial->parent])
      moves[step] = partial->move;
    return graph_.path_of(moves);
  }

 private:
  std::vector<Partial> extended(const std::vector<Partial>& parents, std::size_t step) const {
    const std::span<const Arc> arcs = graph_.arcs(step);
    std::vector<Partial> all;
    for (int index = 0; const Partial& parent : parents) {
      for (auto arc = std::ranges::find(arcs, parent.state, &Arc::from);
           arc != arcs.end() && arc->from == parent.state; ++arc) {
        Partial child{0,
                      parent.value + outlook_.plain().moves[arc->move],
                      parent.used + graph_.move(arc->move).cost,
                      arc->to,
                      arc->move,
                      index};
        if (!is_within(child.used, quest_.budget)) continue;
        if (!(child.value + outlook_.plain().rest[arc->to] < quest_.to_beat)) continue;
        child.least_ending = outlook_.least_ending(child.value, child.used, arc->to, no_rival);
        all.push_back(child);
      }
      ++index;
    }
    return all;
  }

  static std::vector<Partial> best_of(std::vector<Partial> all, std::size_t beam) {
    const auto count = static_cast<std::ptrdiff_t>(std::min(beam, all.size()));
    std::ranges::partial_sort(all, all.begin() + count, {}, [](const Partial& partial) {
      return std::tuple(partial.least_ending, partial.parent, partial.move);
    });
    return {all.begin(), all.begin() + count};
  }

  const Subgraph& graph_;
  const Quest& quest_;
  Outlook outlook_;
};

}  // namespace

std::optional<Path> search_beam(const Subgraph& graph, const Quest& quest, std::size_t beam) {
  // Over many steps, a beam that aims at the very budget often ends just past it.
  constexpr double spare_share = 0.002;
  constexpr std::size_t many_steps = 200;
  Quest aim = quest;
  for (const Resource resource : all_resources) {
    if (graph.steps() > many_steps)
      aim.budget[resource] -=
          static_cast<std::int64_t>(spare_share * static_cast<double>(aim.budget[resource]));
  }
  return BeamSearch(graph, quest, aim).run(beam);
}

}  // namespace dse::dataflow
