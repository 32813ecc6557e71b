#include "dse/architectures/dataflow/search/label_search.hpp"

#include <algorithm>

#include "dse/architectures/dataflow/search/outlook.hpp"

namespace dse::dataflow {
namespace {

/// Past this many partial designs in one state, those of nearly equal value are merged.
constexpr std::size_t crowd = 128;
/// The share of the value that such merging may lose, for each `crowd` designs in a state.
constexpr double merging_loss = 1e-3;
/// The partial designs that a state may keep. It halves with each further allowance of work.
constexpr std::size_t widest_beam = 512;
constexpr std::size_t narrowest_beam = 4;
constexpr std::int64_t exact_allowance = 40'000'000;
constexpr std::int64_t rough_allowance = 1'000'000;
/// Extending a partial design over an arc costs as much work as this many comparisons.
constexpr std::int64_t extension_work = 4;

/// A partial design.
struct Label {
  double value = 0;
  double least_ending = 0;  ///< a lower bound on its completions within budget
  Resources used;           ///< of the watched resources; the others stay 0
  const Arc* arc = nullptr;
  int parent = 0;
};

class LabelSearch {
 public:
  LabelSearch(const Subgraph& graph, const Quest& quest, std::int64_t work_left)
      : graph_(graph),
        quest_(quest),
        allowance_(std::clamp<std::int64_t>(
            work_left / 8, 1, quest.tolerance > 0 ? rough_allowance : exact_allowance)),
        outlook_(graph, quest) {
    for (const Resource resource : all_resources) {
      if (quest.prices[index_of(resource)] > 0) watch(resource);
    }
  }

  /// From now on, designs are held to the budget for `resource`.
  void watch(Resource resource) {
    Objective alone;
    alone.resource_weights[index_of(resource)] = 1;
    watched_.emplace_back(resource, graph_.value(alone));
  }

  PathResult run() {
    step_value_ = quest_.to_beat / static_cast<double>(graph_.steps());
    labels_.assign(graph_.states(), {});
    labels_[Subgraph::first_state].emplace_back();
    least_dropped_ = std::numeric_limits<double>::infinity();
    double merged_away = 0;
    for (std::size_t step = 0; step < graph_.steps(); ++step) {
      margin_ = quest_.tolerance * step_value_;
      // Taking the most promising arcs first leaves fewer labels to displace later.
      for (const Arc* arc : by_promise(graph_.arcs(step))) extend(*arc);
      merged_away += margin_;
    }

    const std::vector<Label>& ends = labels_[Subgraph::last_state];
    const Label best =
        ends.empty() ? Label{quest_.to_beat} : std::ranges::min(ends, {}, &Label::value);
    PathResult result{.least_missed = least_dropped_};
    if (merged_away > 0) result.least_missed = std::min(least_dropped_, best.value) - merged_away;
    if (!ends.empty()) result.path = trace_back(best);
    return result;
  }

  std::int64_t work() const {
    return work_ + graph_.arc_count() * (1 + outlook_.valuations() + std::ssize(watched_));
  }

 private:
  Path trace_back(Label label) const {
    std::vector<int> moves(graph_.steps());
    for (std::size_t step = moves.size(); step-- > 0;) {
      moves[step] = label.arc->move;
      label = labels_[label.arc->from][label.parent];
    }
    return graph_.path_of(moves);
  }

  std::vector<const Arc*> by_promise(std::span<const Arc> arcs) const {
    const Valuation& priced = outlook_.priced();
    std::vector<const Arc*> order;
    for (const Arc& arc : arcs) {
      if (!labels_[arc.from].empty()) order.push_back(&arc);
    }
    std::ranges::sort(order, {}, [&](const Arc* arc) {
      return std::pair(priced.moves[arc->move] + priced.rest[arc->to] - priced.rest[arc->from],
                       arc);
    });
    return order;
  }

  /// Extends over an arc the labels that could still end within budget and below the value to beat.
  void extend(const Arc& arc) {
    const std::vector<Label>& parents = labels_[arc.from];
    const double rest = outlook_.plain().rest[arc.to];
    if (!(rest < quest_.to_beat)) return;
    work_ += extension_work * std::ssize(parents);
    Resources added;
    Resources limit;
    for (const auto& [resource, alone] : watched_) {
      added[resource] = graph_.move(arc.move).cost[resource];
      limit[resource] = quest_.budget[resource] - static_cast<std::int64_t>(alone.rest[arc.to]);
    }
    for (int parent = 0; parent < std::ssize(parents); ++parent) {
      Label label{.value = parents[parent].value + outlook_.plain().moves[arc.move],
                  .used = parents[parent].used + added,
                  .arc = &arc,
                  .parent = parent};
      if (!is_within(label.used, limit)) continue;
      label.least_ending = outlook_.least_ending(label.value, label.used, arc.to, quest_.to_beat);
      if (label.least_ending < quest_.to_beat) insert(labels_[arc.to], label);
    }
  }

  void insert(std::vector<Label>& rivals, const Label& label) {
    const auto beats_it = [&](const Label& rival) {
      return rival.value <= label.value + margin_ && is_within(rival.used, label.used);
    };
    const auto rival = std::ranges::find_if(rivals, beats_it);
    work_ += rival - rivals.begin();
    if (rival != rivals.end()) {
      std::iter_swap(rival, rivals.begin());  // it will probably beat the next one too
      return;
    }
    work_ += std::ssize(rivals);
    std::erase_if(rivals, [&](const Label& other) {
      return label.value <= other.value && is_within(label.used, other.used);
    });
    rivals.push_back(label);
    const std::size_t crowds = rivals.size() / crowd;
    margin_ = std::max(margin_, static_cast<double>(crowds) * merging_loss * step_value_);
    if (const std::size_t kept = beam(); rivals.size() > 2 * kept) {
      std::ranges::stable_sort(rivals, {}, &Label::least_ending);
      least_dropped_ = std::min(least_dropped_, rivals[kept].least_ending);
      rivals.resize(kept);
    }
  }

  std::size_t beam() const {
    return std::max(widest_beam >> std::min<std::int64_t>(work_ / allowance_, 16), narrowest_beam);
  }

  const Subgraph& graph_;
  const Quest& quest_;
  std::int64_t allowance_;
  Outlook outlook_;
  std::vector<std::pair<Resource, Valuation>> watched_;
  double step_value_ = 0;
  double margin_ = 0;
  double least_dropped_ = 0;
  std::int64_t work_ = 0;
  std::vector<std::vector<Label>> labels_;  ///< by state
};

}  // namespace

PathResult search_labels(const Subgraph& graph, const Quest& quest, Effort& effort) {
  LabelSearch search(graph, quest, effort.left());
  // The best design under some of the limits is also the best under all, if it meets them. So a
  // resource without a price is constrained only once it has been overrun.
  for (;;) {
    PathResult result = search.run();
    const auto excess = result.path ? worst_excess(result.path->cost, quest.budget) : std::nullopt;
    if (!excess) {
      effort.spent += search.work();
      return result;
    }
    search.watch(*excess);
  }
}

}  // namespace dse::dataflow
