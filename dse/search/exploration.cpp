#include "dse/search/exploration.hpp"

#include <array>
#include <cmath>
#include <ranges>

namespace dse {

bool misses(const Point& point, const Limits& limits) {
  return missed_limit(point, limits) ||
         worst_excess(point.figures.resources, budget(point.platform));
}

Exploration pipeline_fronts(const Variant& variant, SearchResult found, const Limits& limits,
                            const std::function<Point(const Candidate&)>& point_for) {
  Exploration result{.bounds = found.bounds};
  if (found.nearest_miss) result.missed.push_back(point_for(*found.nearest_miss));
  std::vector<Candidate>& candidates = found.candidates;
  std::erase_if(candidates, [&](const Candidate& candidate) {
    if (!missed_limit(point_of(variant, variant.design, candidate.figures()), limits)) return false;
    result.missed.push_back(point_for(candidate));
    return true;
  });
  std::vector<bool> marks(candidates.size());
  const Board& board = *variant.design->board;
  mark_fronts(candidates, board, &Timing::interval, 0, marks);
  mark_fronts(candidates, board, &Timing::system_latency, latency_front_spacing, marks);
  mark_frugal(candidates, *variant.design, marks);
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (marks[index]) result.front.push_back(point_for(candidates[index]));
  }
  return result;
}

Exploration engine_fronts(std::vector<Point> engines, const Limits& limits) {
  Exploration result;
  std::array<std::vector<Point>, 2> kinds;
  for (Point& point : engines)
    (misses(point, limits) ? result.missed : kinds.at(point.lacks_verilog ? 1 : 0))
        .push_back(std::move(point));
  for (std::vector<Point>& kind : kinds) {
    std::vector<Candidate> candidates;
    for (const Point& point : kind) candidates.push_back(candidate_of({}, point.figures));
    std::vector<bool> marks(kind.size());
    if (kind.empty()) continue;
    mark_fronts(candidates, *kind.front().platform.board, &Timing::interval, 0, marks);
    mark_frugal(candidates, kind.front().platform, marks);
    for (std::size_t index = 0; index < kind.size(); ++index) {
      if (marks[index]) result.front.push_back(std::move(kind[index]));
    }
  }
  return result;
}

Bounds loss_without(const Point& lost, const std::vector<Point>& front) {
  const auto interval_us = [](const Point& point) {
    return static_cast<double>(point.figures.timing.interval) / point.platform.clock_mhz;
  };
  auto alike = front | std::views::filter([&](const Point& point) {
                 return &point.design->architecture() == &lost.design->architecture();
               });
  Bounds loss;
  if (alike.empty()) return loss;
  const double longest_us =
      std::max(interval_us(lost), std::ranges::min(alike | std::views::transform(interval_us)));
  for (const Resource resource : all_resources) {
    double least = HUGE_VAL;
    for (const Point& point : alike) {
      if (interval_us(point) <= longest_us)
        least = std::min(least, static_cast<double>(point.figures.resources[resource]));
    }
    loss.allow(least, static_cast<double>(lost.figures.resources[resource]),
               static_cast<double>(lost.platform.board->capacity[resource]));
  }
  return loss;
}

}  // namespace dse
