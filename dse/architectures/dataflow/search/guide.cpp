#include "dse/architectures/dataflow/search/guide.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "dse/architectures/dataflow/search/prices.hpp"
#include "models/support/error.hpp"

namespace dse::dataflow {
namespace {

constexpr std::int64_t arcs_for_a_layer = 5'000;

Find best_design(const Relaxation& relaxation) {
  const Trellis trellis = relaxation.near_best(0, 1);
  // Each step's first arc is its best.
  Path path;
  for (int first = 0; const int end : trellis.step_ends) {
    const Move& move =
        *path.moves.emplace_back(&trellis.moves[trellis.arcs[std::exchange(first, end)].move]);
    path.cost += move.cost;
    path.fill_cycles += move.fill_cycles;
  }
  return find_of(path, trellis.layers);
}

}  // namespace

Relaxation Guide::relax(const ResourceWeights& prices, const Paces& paces) const {
  return {floors_, quest_.objective.priced(prices), paces};
}

double Guide::price(const Quest& quest, const Paces& paces) {
  constexpr int most_rounds = 40;
  constexpr std::ptrdiff_t kept_designs = 24;
  // A design that keeps some paces keeps all slower ones, so it can still help to find prices.
  if (!std::ranges::equal(paces_, paces, std::less_equal{})) relaxed_.clear();
  relaxed_.erase(relaxed_.begin(), relaxed_.end() - std::min(std::ssize(relaxed_), kept_designs));
  ResourceWeights prices = quest.objective == quest_.objective ? quest_.prices : ResourceWeights{};
  quest_ = quest;
  paces_ = paces;
  priced_.reset();

  const double ceiling = value_to_beat(quest);
  double bound = -no_rival;
  for (int round = 0; round < most_rounds; ++round) {
    Relaxation relaxation = relax(prices, paces);
    const double least = relaxation.least() - weighted_sum(prices, quest.budget);
    if (least >= ceiling) return no_rival;
    relaxed_.push_back(best_design(relaxation));
    if (least > bound) {
      bound = least;
      quest_.prices = prices;
      priced_ = std::move(relaxation);
    }
    std::vector<Path> known;
    known.reserve(relaxed_.size());
    for (const Find& find : relaxed_) known.push_back({{}, find.cost, find.fill_cycles});
    const Pricing next = best_prices(known, quest.objective, quest.budget, 2 * ceiling);
    if (next.promise <= bound * (1 + quest.tolerance / 4)) break;
    prices = next.prices;
  }
  return bound;
}

double Guide::least_at(const Paces& paces) const {
  return relax(quest_.prices, paces).least() - weighted_sum(quest_.prices, quest_.budget);
}

Guide::Tightened Guide::tighten(Quest quest, const Paces& paces, Effort& effort) {
  constexpr int most_halvings = 4;
  const double least = price(quest, paces);
  if (std::isinf(least)) return {quest.to_beat};
  quest.prices = quest_.prices;
  quest.tolerance = 0;
  for (int halvings = 0; halvings < most_halvings; ++halvings) {
    if (const std::optional<Trellis> trellis = real_trellis(quest.to_beat - least, effort)) {
      const PathResult result = refute(Subgraph(*trellis), quest, effort);
      return {std::max(least, proven_least(quest, result)),
              result.path ? std::optional(find_of(*result.path, trellis->layers)) : std::nullopt};
    }
    quest.to_beat = std::midpoint(least, quest.to_beat);
  }
  return {least};
}

/// All real designs whose relaxed ones are less than `slack` above the best, and some more.
std::optional<Trellis> Guide::real_trellis(double slack, Effort& effort) {
  constexpr std::int64_t most_arcs = 600'000;
  constexpr std::int64_t usual_growth = 10;
  constexpr std::int64_t work_for_an_arc = 100;
  const Trellis relaxed = priced_.value().near_best(slack, Relaxation::any_breadth);
  effort.spent += work_for_an_arc * std::ssize(relaxed.arcs);
  if (std::ssize(relaxed.arcs) * usual_growth > most_arcs) return std::nullopt;
  Shortlist options(paces_.size());
  for (const Move& move : relaxed.moves) add_option(options, move.layer, move.option);
  std::ranges::for_each(options, sort_distinct<int>);
  std::optional<Trellis> real = build_trellis(book_, options, paces_, most_arcs);
  effort.spent += work_for_an_arc * (real ? std::ssize(real->arcs) : most_arcs);
  return real;
}

void Guide::add_option(Shortlist& shortlist, int layer, int option) const {
  if (option >= 0 && book_.moves().design().network().layers[layer].multiplies())
    shortlist[layer].push_back(option);
}

Shortlist Guide::shortlist(std::size_t breadth) const {
  const Network& network = book_.moves().design().network();
  Shortlist shortlist(network.size());
  const auto add = [&](int layer, int option) { add_option(shortlist, layer, option); };
  const auto add_all = [&](const Find& find) {
    for (int layer = 0; layer < network.size(); ++layer) add(layer, find.options[layer]);
  };

  // The designs that are best at these prices lie on all sides of the budget, so a mix of them
  // fits.
  const Objective objective = quest_.objective.priced(quest_.prices);
  std::vector<const Find*> best;
  best.reserve(relaxed_.size());
  for (const Find& find : relaxed_) best.push_back(&find);
  std::ranges::stable_sort(
      best, {}, [&](const Find* find) { return objective.value(find->cost, find->fill_cycles); });
  const std::size_t priced =
      std::ranges::count_if(quest_.prices, [](double price) { return price > 0; });
  best.resize(std::min(best.size(), 1 + priced * breadth / 2));
  for (const Find* find : best) add_all(*find);

  if (breadth > 0) {
    // No layer gains much by a choice that is worse than its whole share of the value.
    const Relaxation& relaxation = priced_.value();
    const double slack = relaxation.least() / static_cast<double>(floors_.segments.size());
    for (const Move& move : relaxation.near_best(slack, breadth).moves)
      add(move.layer, move.option);
    // The relaxation knows nothing of the join after a lone layer, which only a few shapes may
    // suit.
    for (std::size_t index = 0; breadth > usual_breadth && index < floors_.segments.size();
         ++index) {
      const Segment& segment = floors_.segments[index];
      if (segment.has_feeder || segment.has_heir) continue;
      for (const int option : relaxation.best_of_each_shape(index, slack / 4))
        add(segment.layer, option);
    }
  }
  std::ranges::for_each(shortlist, sort_distinct<int>);
  return shortlist;
}

Trellis Guide::trellis_near_best(std::size_t breadth) {
  constexpr std::int64_t most_arcs = 16'000'000;
  for (;; breadth /= 2) {
    if (std::optional<Trellis> trellis =
            build_trellis(book_, shortlist(breadth), paces_,
                          breadth > 0 ? arcs_for_a_layer * std::ssize(paces_) : most_arcs))
      return std::move(*trellis);
    if (breadth == 0)
      throw InputError(
          "too many branches run side by side to search; set dataflow.fifo_depth to auto");
  }
}

std::optional<Find> Guide::follow(double to_beat, std::size_t breadth) {
  constexpr int cuts_for_a_wide_search = 3;
  const Trellis trellis = trellis_near_best(breadth);
  Quest quest = quest_;
  quest.to_beat = to_beat;
  const std::optional<Path> path =
      good_within(Subgraph(trellis), quest, breadth > usual_breadth ? cuts_for_a_wide_search : 0);
  return path ? std::optional(find_of(*path, trellis.layers)) : std::nullopt;
}

std::optional<Find> Guide::best_of(const Shortlist& options, const Quest& quest) {
  const std::optional<Trellis> trellis =
      build_trellis(book_, options, paces_at(any_interval), arcs_for_a_layer * std::ssize(options));
  const std::optional<Path> path =
      trellis ? good_within(Subgraph(*trellis), quest, 0) : std::nullopt;
  return path ? std::optional(find_of(*path, trellis->layers)) : std::nullopt;
}

}  // namespace dse::dataflow
