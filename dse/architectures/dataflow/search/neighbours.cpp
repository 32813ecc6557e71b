#include "dse/architectures/dataflow/search/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <utility>

#include "models/dataflow/streamed_outputs.hpp"
#include "models/device/primitives.hpp"

namespace dse::dataflow {
namespace {

/// An estimate's time grows with the tokens that it follows. A million take about 15 ms.
constexpr std::int64_t most_tokens = 10'000'000;
constexpr std::int64_t tokens_for_setting_up = 2'000;
/// A design that is within this factor of the bound gets only a part of the work.
constexpr double close_latency = 1.05;
constexpr std::int64_t most_tokens_if_close = 2'000'000;
/// The work is shared out so that each layer is visited about this often.
constexpr std::int64_t expected_rounds = 2;

Cycles latency_of(const Candidate& candidate) { return candidate.timing.system_latency; }

/// The options that `layer` of a design has room for, starting with those that are a little faster.
std::vector<int> likely_options(const DesignSpace& space, const StageTable* table,
                                const Candidate& design, int layer) {
  if (table == nullptr) {
    std::vector<int> all(space.options[layer].size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const auto stages = table->stages | std::views::join;
  const StageFigures& own =
      *std::ranges::find(stages, design.options[layer], &StageFigures::option);
  const auto log_cycles = [](const StageFigures& stage) {
    return std::log2(static_cast<double>(stage.frame_cycles + 1));
  };
  // Of the stages with one pace and one way to read and write, only the smallest comes early.
  std::multimap<double, int> by_rank;
  for (const std::vector<StageFigures>& of_kind : table->stages) {
    std::map<std::pair<Cycles, int>, std::multimap<double, const StageFigures*>> alike;
    for (const StageFigures& stage : of_kind) {
      if (stage.frame_cycles <= design.timing.latency &&
          is_within(design.resources + stage.cost, budget(space.base) + own.cost))
        alike[{stage.frame_cycles, stage.shape}].emplace(board_share(*space.base.board, stage.cost),
                                                         &stage);
    }
    for (const auto& by_size : alike | std::views::values) {
      for (int place = 0; const StageFigures* stage : by_size | std::views::values)
        by_rank.emplace(std::abs(log_cycles(*stage) - log_cycles(own) + 1) + 2 * place++,
                        stage->option);
    }
  }
  std::vector<int> options;
  for (const int option : by_rank | std::views::values) {
    if (std::ranges::count(options, option) == 0) options.push_back(option);
  }
  return options;
}

}  // namespace

void try_neighbours(const DesignSpace& space, const StageTables& tables, Cycles least_latency,
                    std::vector<Candidate>& candidates) {
  const Network& network = space.base.network();
  Candidate best = std::ranges::min(candidates, {}, latency_of);
  const bool is_close =
      static_cast<double>(latency_of(best)) <= close_latency * static_cast<double>(least_latency);
  std::int64_t tokens = tokens_for_setting_up;
  for (const Layer& layer : network.layers) tokens += layer.shape.pixels();
  if (joins_in_turn(space.base)) tokens += network.layers.back().shape.size();
  std::int64_t estimates_left = (is_close ? most_tokens_if_close : most_tokens) / tokens;
  const std::int64_t layers = std::ranges::count_if(network.layers, &Layer::multiplies);
  const std::int64_t tries =
      std::max<std::int64_t>(estimates_left / (expected_rounds * layers + 1), 2);

  for (Cycles before = any_interval; latency_of(best) < before;) {
    if (std::exchange(before, latency_of(best)) != any_interval) candidates.push_back(best);
    for (int layer = 0; layer < network.size() && estimates_left > 0; ++layer) {
      const std::vector<int> likely = likely_options(space, tables[layer].get(), best, layer);
      for (const int option : likely | std::views::take(tries)) {
        std::vector<int> options = best.options;
        if (std::exchange(options[layer], option) == option) continue;
        --estimates_left;
        Candidate next = evaluate(space, std::move(options));
        if (latency_of(next) < latency_of(best) && is_within(next.resources, budget(space.base)) &&
            meets_clock(space.base, next.fmax_mhz))
          best = std::move(next);
      }
    }
  }
}

}  // namespace dse::dataflow
