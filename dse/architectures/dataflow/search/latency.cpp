#include "dse/architectures/dataflow/search/latency.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <set>
#include "models/dataflow/streamed_outputs.hpp"

namespace dse::dataflow {
namespace {

/// An estimate's time grows with the tokens that it follows. This many take about half a second.
constexpr std::int64_t token_budget = 30'000'000;
constexpr std::int64_t tokens_for_setting_up = 2'000;

/// Lists the designs that differ from `centre` in one layer, might fit, and whose new stage's
/// interval is no longer than the centre's latency.
std::vector<std::vector<int>> neighbours(const Candidate& centre, const Resources& available,
                                         const OptionCosts& costs) {
  std::vector<std::vector<int>> found;
  for (std::size_t layer = 0; layer < costs.size(); ++layer) {
    for (int option = 0; option < std::ssize(costs[layer]); ++option) {
      const Resources& replaced = costs[layer][centre.options[layer]].resources;
      if (costs[layer][option].interval > centre.timing.latency ||
          worst_excess(centre.resources + costs[layer][option].resources, available + replaced)) {
        continue;
      }
      found.push_back(centre.options);
      found.back()[layer] = option;
    }
  }
  return found;
}

/// Drops the candidates from `first_new` on that are on no latency front. Returns a flag for each
/// candidate that is on one.
std::vector<bool> keep_fronts(std::vector<Candidate>& candidates, std::size_t first_new,
                              const Board& board) {
  std::vector<bool> marks(candidates.size());
  mark_fronts(candidates, board, &Timing::system_latency, 0, marks);
  std::size_t kept = first_new;
  for (std::size_t index = first_new; index < candidates.size(); ++index) {
    if (!marks[index]) continue;
    std::swap(candidates[kept], candidates[index]);
    marks[kept++] = true;
  }
  candidates.resize(kept);
  marks.resize(kept);
  return marks;
}

}  // namespace

void shorten_latencies(const DesignSpace& space, const OptionCosts& costs,
                       std::vector<Candidate>& candidates) {
  const Resources available = budget(space.base);
  std::int64_t tokens = tokens_for_setting_up;
  for (const Layer& layer : space.base.network().layers) tokens += layer.shape.pixels();
  if (joins_in_turn(space.base)) tokens += space.base.network().layers.back().shape.size();

  std::set<std::vector<int>> seen;
  for (const Candidate& candidate : candidates) seen.insert(candidate.options);
  std::set<std::size_t> visited;
  std::vector<bool> on_front = keep_fronts(candidates, candidates.size(), *space.base.board);
  for (std::int64_t estimates_left = token_budget / tokens; estimates_left > 0;) {
    std::optional<std::size_t> centre;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      if (!on_front[index] || visited.contains(index)) continue;
      if (!centre || candidates[index].timing < candidates[*centre].timing) centre = index;
    }
    if (!centre) return;
    visited.insert(*centre);

    std::vector<std::vector<int>> near = neighbours(candidates[*centre], available, costs);
    std::erase_if(near,
                  [&](const std::vector<int>& options) { return !seen.insert(options).second; });
    // If the remaining work does not cover all neighbours, try an even sample.
    const auto stride = static_cast<std::size_t>(
        std::max<std::int64_t>(ceil_div(std::ssize(near), estimates_left), 1));
    std::vector<Candidate> tried(ceil_div(near.size(), stride));
    tbb::parallel_for(std::size_t{0}, tried.size(), [&](std::size_t index) {
      tried[index] = evaluate(space, near[index * stride]);
    });
    estimates_left -= std::ssize(tried) + 1;

    const std::size_t first_new = candidates.size();
    std::ranges::copy_if(tried, std::back_inserter(candidates), [&](const Candidate& candidate) {
      return !worst_excess(candidate.resources, available);
    });
    on_front = keep_fronts(candidates, first_new, *space.base.board);
  }
}

}  // namespace dse::dataflow
