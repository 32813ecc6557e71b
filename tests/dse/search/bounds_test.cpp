#include <doctest/doctest.h>

#include <algorithm>

#include "dse/architectures/dataflow/search/explore.hpp"
#include "models/dataflow/cost.hpp"
#include "tests/dse/search/small_spaces.hpp"

namespace dse::testing {
namespace {

using namespace dataflow;

/// Whether the designs that were found are as close to all that fit as the bounds say.
bool keeps_resource_bounds(const SearchResult& found, const Candidates& within,
                           const Board& board) {
  return std::ranges::all_of(all_resources, [&](Resource resource) {
    const Front ours = front_of(found.candidates, resource);
    const Front best = front_of(within, resource);
    const auto is_close = [&](Cycles interval) {
      const std::int64_t least = std::prev(best.upper_bound(interval))->second;
      const auto excess =
          static_cast<double>(std::prev(ours.upper_bound(interval))->second - least);
      return excess <= found.bounds.share * std::max<double>(least, 1) + 1e-6 &&
             excess <=
                 found.bounds.board_share * std::max<double>(board.capacity[resource], 1) + 1e-6;
    };
    return std::ranges::all_of(best, [&](const auto& step) {
      return is_close(std::max(step.first, ours.begin()->first));
    });
  });
}

Cycles least_of(const Candidates& designs, Cycles Timing::* time) {
  return std::ranges::min(designs, {}, [&](const Candidate& one) { return one.timing.*time; })
             .timing.*
         time;
}

TEST_CASE("no design that brute force finds beats a bound, whichever way the search goes") {
  int searches = 0;
  int close_fronts = 0;
  int tight_latencies = 0;
  int fastest_found = 0;
  int lost_designs_noticed = 0;
  // Seed 945 gives a board that very few designs fit.
  for (std::uint64_t seed = 900; seed <= 1020; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto network = seed % 3 == 0   ? chain()
                         : seed % 3 == 1 ? residual()
                                         : random_network(random);
    DesignSpace space = random_space(network, random, 600);
    set_capacity(space.base, 10 * space.base.board->capacity);
    if (seed % 4 > 0) tighten(space, random);
    const Candidates within = fitting(every_design(space), budget(space.base));
    for (const SearchLimits& limits : {SearchLimits{}, {.arcs = 0}, {.work = 0}}) {
      CAPTURE(limits.arcs);
      CAPTURE(limits.work);
      SearchResult found = explore(space, {}, limits);
      CHECK(fitting(found.candidates, budget(space.base)).size() == found.candidates.size());
      CHECK(found.candidates.empty() == within.empty());
      if (within.empty() || found.candidates.empty()) continue;
      CHECK(keeps_resource_bounds(found, within, *space.base.board));
      const double least_latency = found.bounds.latency_us * space.base.clock_mhz;
      CHECK(least_latency <= least_of(within, &Timing::system_latency) + 1e-6);
      CHECK(found.bounds.interval_us * space.base.clock_mhz <=
            least_of(within, &Timing::interval) + 1e-6);

      ++searches;
      close_fronts += found.bounds.board_share <= close_board_share ? 1 : 0;
      tight_latencies +=
          least_of(found.candidates, &Timing::system_latency) <= 1.25 * least_latency ? 1 : 0;
      fastest_found += least_of(found.candidates, &Timing::system_latency) ==
                               least_of(within, &Timing::system_latency)
                           ? 1
                           : 0;
      found.candidates = {std::ranges::min(
          found.candidates, {}, [](const Candidate& one) { return one.timing.interval; })};
      lost_designs_noticed += keeps_resource_bounds(found, within, *space.base.board) ? 0 : 1;
    }
  }
  // Bounds of zero or of infinity would hold too.
  CHECK(close_fronts > searches * 3 / 4);
  CHECK(tight_latencies > searches / 2);
  CHECK(fastest_found > searches * 9 / 10);
  CHECK(lost_designs_noticed > searches / 2);
}

TEST_CASE("no FIFO costs less than the floor for a shallower one") {
  const Board board = small_board();
  Random random(1);
  for (int draw = 0; draw < 300; ++draw) {
    const int channels = 1 << random.below(7);
    Stream stream{.tensor = {64, 64, channels},
                  .beat = {1, 1, 1 + random.below(channels)},
                  .value_bits = 1 + random.below(16)};
    const int least = 1 + random.below(1 << random.below(11));
    const auto floors = least_fifo_costs(board, stream, least);
    for (const MemoryKind kind : {MemoryKind::Auto, MemoryKind::Lutram, MemoryKind::Bram}) {
      stream.memory = kind;
      const Resources cost = fifo_cost(board, stream, least + random.below(1 << random.below(11)));
      CAPTURE(draw);
      CHECK((is_within(floors[0], cost) || is_within(floors[1], cost)));
    }
  }
}

}  // namespace
}  // namespace dse::testing
