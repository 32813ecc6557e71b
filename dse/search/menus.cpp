#include "dse/search/menus.hpp"

#include <algorithm>

#include "dse/search/pareto_front.hpp"

namespace dse {
namespace {

constexpr std::size_t most_partial_picks = 256;

struct PartialPick {
  Resources least;  ///< its resources plus the minimum of each later menu
  std::size_t parent = 0;
  const PricedOption* option = nullptr;
};

Resources least_offered(const std::vector<PricedOption>& menu) {
  Resources least = menu.front().figures.resources;
  for (const PricedOption& option : menu) {
    for (const Resource resource : all_resources)
      least[resource] = std::min(least[resource], option.figures.resources[resource]);
  }
  return least;
}

/// Returns false if undominated picks had to be dropped too, because there were too many.
bool keep_undominated(std::vector<PartialPick>& partials, const Resources& budget) {
  const auto summed_load = [&](const PartialPick& partial) {
    double sum = 0;
    for (const Resource resource : all_resources) sum += load(partial.least, budget, resource);
    return sum;
  };
  const auto dominates = [](const PartialPick& kept, const PartialPick& other) {
    return is_within(kept.least, other.least);
  };
  partials = pareto_front(std::move(partials), summed_load, dominates, most_partial_picks + 1);
  if (partials.size() <= most_partial_picks) return true;
  partials.pop_back();
  return false;
}

}  // namespace

MenuPicks undominated_picks(const Menus& menus, const Resources& budget,
                            const std::optional<Resources>& to_beat) {
  MenuPicks result;
  std::vector<std::vector<PartialPick>> rounds{{PartialPick{}}};
  for (const std::vector<PricedOption>& menu : menus) rounds[0][0].least += least_offered(menu);
  for (const std::vector<PricedOption>& menu : menus) {
    const Resources refund = -1 * least_offered(menu);
    std::vector<PartialPick> next;
    for (std::size_t parent = 0; parent < rounds.back().size(); ++parent) {
      for (const PricedOption& option : menu) {
        const Resources least = rounds.back()[parent].least + refund + option.figures.resources;
        if (is_within(least, budget) && !(to_beat && is_within(*to_beat, least)))
          next.push_back({least, parent, &option});
      }
    }
    result.is_complete &= keep_undominated(next, budget);
    rounds.push_back(std::move(next));
  }
  for (std::size_t last = 0; last < rounds.back().size(); ++last) {
    std::vector<const PricedOption*>& pick = result.picks.emplace_back(menus.size());
    for (std::size_t layer = menus.size(), index = last; layer > 0; --layer) {
      pick[layer - 1] = rounds[layer][index].option;
      index = rounds[layer][index].parent;
    }
  }
  return result;
}

}  // namespace dse
