#include "dse/architectures/hls4ml/search.hpp"

#include <tbb/parallel_for.h>

#include <cmath>
#include <map>
#include <set>

#include "dse/search/menus.hpp"
#include "models/device/primitives.hpp"
#include "models/hls4ml/estimate.hpp"

namespace dse::hls4ml {
namespace {

/// The price of each resource's whole budget, and of one cycle of latency.
struct BudgetPrices {
  std::array<double, all_resources.size()> budgets{};
  double cycle = 0;

  double& operator[](Resource resource) { return budgets[static_cast<std::size_t>(resource)]; }
};

/// The price of the resources that only break ties.
constexpr double token_price = 1e-8;
constexpr double first_real_price = 0.01;
constexpr int price_rounds = 16;
constexpr int latency_prices = 6;

/// With parallel I/O, hls4ml builds one pipeline only if every layer is unrolled, and otherwise
/// puts FIFOs between the layers. The two kinds of design are searched separately.
Menus menus_of(const DesignSpace& space, bool as_one_pipeline) {
  const Network& network = space.base.network();
  Menus menus(space.options.size());
  tbb::parallel_for(0, network.size(), [&](int layer) {
    for (int number = 0; number < std::ssize(space.options[layer]); ++number) {
      const LayerHardware& option = space.options[layer][number];
      const bool is_unrolled = option.strategy == Strategy::Latency &&
                               option.parallel == network.layers[layer].shape.pixels();
      if (as_one_pipeline && network.layers[layer].multiplies() && !is_unrolled) continue;
      menus[layer].push_back({number, estimate_layer(space.base, layer, option, !as_one_pipeline)});
    }
  });
  return menus;
}

Candidate evaluate(const DesignSpace& space, std::vector<int> options) {
  const Figures figures = estimate_design(space.design_of(options)).figures;
  return candidate_of(std::move(options), figures);
}

class PriceSearch {
 public:
  explicit PriceSearch(const DesignSpace& space) : space_(space), budget_(budget(space.base)) {}

  void search(const Menus& menus) {
    if (std::ranges::any_of(menus, &std::vector<PricedOption>::empty)) return;
    std::set<Cycles> intervals;
    Cycles shortest = 0;
    for (const std::vector<PricedOption>& menu : menus) {
      Cycles least = menu.front().figures.interval;
      for (const PricedOption& option : menu) {
        intervals.insert(option.figures.interval);
        least = std::min(least, option.figures.interval);
      }
      shortest = std::max(shortest, least);
    }
    for (auto interval = intervals.find(shortest); interval != intervals.end(); ++interval) {
      search_within(menus, *interval);
    }
  }

  /// Summed layer costs are close enough to choose by. Only the kept designs get a full estimate.
  SearchResult finish() && {
    std::vector<Candidate> fitting;
    for (auto& [options, candidate] : fitting_) fitting.push_back(std::move(candidate));
    std::vector<bool> marks(fitting.size());
    mark_fronts(fitting, *space_.base.board, &Timing::interval, 0, marks);
    mark_fronts(fitting, *space_.base.board, &Timing::latency, 0, marks);
    std::vector<Candidate>& kept = result_.candidates;
    for (std::size_t index = 0; index < fitting.size(); ++index) {
      if (marks[index]) kept.push_back(std::move(fitting[index]));
    }
    kept.push_back(std::move(nearest_.value()));
    tbb::parallel_for(std::size_t{0}, kept.size(), [&](std::size_t index) {
      kept[index] = evaluate(space_, kept[index].options);
    });
    Candidate nearest = kept.back();
    std::erase_if(kept, [&](const Candidate& candidate) { return overrun(candidate) > 1; });
    if (kept.empty()) result_.nearest_miss = std::move(nearest);
    return std::move(result_);
  }

 private:
  double overrun(const Candidate& candidate) const {
    return load(candidate.resources, budget_, most_loaded(candidate.resources, budget_));
  }

  void search_within(const Menus& menus, Cycles interval) {
    Resources least;
    least_fitting_.reset();
    for (const Resource resource : resources_of(*space_.base.board))
      least[resource] = minimise(menus, interval, resource);
    BudgetPrices even;
    even.budgets.fill(1);
    const Candidate plain = cheapest(menus, interval, even);
    balance(menus, interval, even);
    even.cycle = overrun(plain) / static_cast<double>(plain.timing.latency + 1) / 4;
    for (int step = 0; step < latency_prices; ++step, even.cycle *= 4)
      balance(menus, interval, even);
    if (least_fitting_ != least && !enumerate(menus, interval) && least_fitting_)
      widen_bounds(least, *least_fitting_);
  }

  /// Pricing misses some designs when a resource runs out. Returns whether all are now found.
  bool enumerate(const Menus& menus, Cycles interval) {
    Menus within(menus.size());
    for (std::size_t layer = 0; layer < menus.size(); ++layer) {
      std::ranges::copy_if(
          menus[layer], std::back_inserter(within[layer]),
          [&](const PricedOption& option) { return option.figures.interval <= interval; });
    }
    const MenuPicks picks = undominated_picks(within, budget_, least_fitting_);
    for (const std::vector<const PricedOption*>& pick : picks.picks) record(summed(pick));
    return picks.is_complete;
  }

  void raise_scarcest(const Candidate& candidate, BudgetPrices& prices) const {
    double& price = prices[most_loaded(candidate.resources, budget_)];
    price = std::max(2 * price, first_real_price);
  }

  /// Looks for the design that fits with the least of one resource. Returns a Lagrangian lower
  /// bound: at any prices no design is cheaper than the one found, and a design that fits uses at
  /// most the budget of each other resource.
  std::int64_t minimise(const Menus& menus, Cycles interval, Resource resource) {
    BudgetPrices prices;
    prices.budgets.fill(token_price);
    prices[resource] = 1;
    double bound = 0;
    for (int round = 0; round < price_rounds; ++round) {
      const Candidate candidate = cheapest(menus, interval, prices);
      record(candidate);
      double credit = 0;
      for (const Resource other : all_resources) {
        if (other != resource)
          credit +=
              prices[other] / prices[resource] * (load(candidate.resources, budget_, other) - 1);
      }
      bound = std::max(bound, static_cast<double>(candidate.resources[resource]) +
                                  credit * static_cast<double>(budget_[resource]));
      if (overrun(candidate) <= 1) break;
      raise_scarcest(candidate, prices);
    }
    return std::llround(bound);
  }

  /// Looks for designs whose largest share of any resource is small.
  void balance(const Menus& menus, Cycles interval, BudgetPrices prices) {
    for (int round = 0; round < price_rounds; ++round) {
      const Candidate candidate = cheapest(menus, interval, prices);
      record(candidate);
      raise_scarcest(candidate, prices);
    }
  }

  Candidate cheapest(const Menus& menus, Cycles interval, BudgetPrices prices) const {
    const auto cost = [&](const PricedOption& option) {
      if (option.figures.interval > interval) return std::numeric_limits<double>::infinity();
      double sum =
          (prices.cycle + token_price * token_price) * static_cast<double>(option.figures.latency);
      for (const Resource resource : all_resources) {
        sum += prices[resource] * load(option.figures.resources, budget_, resource);
      }
      return sum;
    };
    std::vector<const PricedOption*> pick;
    for (const std::vector<PricedOption>& menu : menus)
      pick.push_back(&*std::ranges::min_element(menu, {}, cost));
    return summed(pick);
  }

  Candidate summed(const std::vector<const PricedOption*>& pick) const {
    Candidate candidate;
    Timing& timing = candidate.timing;
    for (const PricedOption* option : pick) {
      const auto& [number, figures] = *option;
      candidate.options.push_back(number);
      candidate.resources += figures.resources;
      timing.latency += figures.latency;
      timing.interval = std::max(timing.interval, figures.interval);
    }
    if (space_.base.io() == Io::Stream) timing.latency += timing.interval;
    return candidate;
  }

  void record(const Candidate& candidate) {
    if (!nearest_ || overrun(candidate) < overrun(*nearest_)) nearest_ = candidate;
    if (overrun(candidate) > 1) return;
    fitting_.emplace(candidate.options, candidate);
    if (!least_fitting_) least_fitting_ = candidate.resources;
    for (const Resource resource : all_resources) {
      (*least_fitting_)[resource] =
          std::min((*least_fitting_)[resource], candidate.resources[resource]);
    }
  }

  void widen_bounds(const Resources& least, const Resources& found) {
    for (const Resource resource : resources_of(*space_.base.board))
      result_.bounds.allow(static_cast<double>(found[resource]),
                           static_cast<double>(least[resource]),
                           static_cast<double>(space_.base.board->capacity[resource]));
  }

  const DesignSpace& space_;
  Resources budget_;
  std::map<std::vector<int>, Candidate> fitting_;
  std::optional<Candidate> nearest_;
  std::optional<Resources> least_fitting_;  ///< of each resource, at the present interval
  SearchResult result_;
};

}  // namespace

SearchResult explore(const DesignSpace& space) {
  PriceSearch search(space);
  if (space.base.io() == Io::Parallel) search.search(menus_of(space, /*as_one_pipeline=*/true));
  search.search(menus_of(space, /*as_one_pipeline=*/false));
  return std::move(search).finish();
}

}  // namespace dse::hls4ml
