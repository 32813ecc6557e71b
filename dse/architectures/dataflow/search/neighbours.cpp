#include "dse/architectures/dataflow/search/neighbours.hpp"

#include <algorithm>

namespace dse::dataflow {
namespace {

/// An estimate's time grows with the tokens that it follows. This many take about 50 ms.
constexpr std::int64_t most_tokens = 3'000'000;
constexpr std::int64_t tokens_for_setting_up = 2'000;

std::int64_t tokens_of_a_round(const DesignSpace& space) {
  std::int64_t tokens = tokens_for_setting_up;
  for (const Layer& layer : space.base.network().layers) tokens += layer.shape.pixels();
  std::int64_t estimates = 0;
  for (const std::vector<LayerHardware>& options : space.options) estimates += std::ssize(options);
  return tokens * estimates;
}

Cycles latency_of(const Candidate& candidate) { return candidate.timing.system_latency; }

}  // namespace

void try_neighbours(const DesignSpace& space, std::vector<Candidate>& candidates) {
  const std::int64_t round_tokens = tokens_of_a_round(space);
  for (std::int64_t spent = round_tokens; spent <= most_tokens; spent += round_tokens) {
    Candidate best = std::ranges::min(candidates, {}, latency_of);
    const Cycles before = latency_of(best);
    for (std::size_t layer = 0; layer < space.options.size(); ++layer) {
      for (int option = 0; option < std::ssize(space.options[layer]); ++option) {
        std::vector<int> options = best.options;
        options[layer] = option;
        Candidate next = evaluate(space, std::move(options));
        if (latency_of(next) < latency_of(best) && is_within(next.resources, budget(space.base)))
          best = std::move(next);
      }
    }
    if (latency_of(best) == before) return;
    candidates.push_back(std::move(best));
  }
}

}  // namespace dse::dataflow
