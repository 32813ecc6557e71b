#include "dse/report/bounds_report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "dse/architectures/architecture.hpp"
#include "dse/report/cells.hpp"

namespace dse {
namespace {

bool is_telling(double time_us) { return time_us > 0 && std::isfinite(time_us); }

std::string exactness(const Bounds& bounds) {
  constexpr double telling_share = 0.05;
  if (bounds.share == 0) return "exact";
  if (bounds.share <= telling_share)
    return fmt::format("within {}% of the least of each resource", readable(100 * bounds.share));
  const std::string text = fmt::format("within {}% of the board of the least of each resource",
                                       readable(100 * bounds.board_share));
  const double close_fps = 1e6 / bounds.close_from_us;
  return is_telling(bounds.close_from_us) && close_fps >= 1
             ? fmt::format("{}, and within {:g}% up to {} frames/s", text, 100 * close_board_share,
                           readable(close_fps))
             : text;
}

/// The least latency of an architecture's designs on the front; infinite if it has none there.
double least_latency_us(const Sweep& sweep, const Architecture& architecture) {
  double least = HUGE_VAL;
  for (const Point& point : sweep.front) {
    if (&point.design->architecture() == &architecture) least = std::min(least, point.latency_us());
  }
  return least;
}

}  // namespace

std::string bounds_lines(const Sweep& sweep, const Architecture& architecture, bool names_it) {
  const Bounds& bounds = sweep.bounds.at(&architecture);
  const std::string kind = names_it ? fmt::format("{} ", architecture.kind) : "";
  std::string text;
  if (architecture.is_pipeline)
    text = fmt::format(
        "The {}front for interval is {}; designs kept for latency alone are {:g}% apart.\n", kind,
        exactness(bounds), 100 * latency_front_spacing);
  else if (is_telling(bounds.latency_us))
    text = fmt::format("The {}front is {}.\n", kind, exactness(bounds));
  if (!is_telling(bounds.latency_us)) return text;
  return text + fmt::format(
                    "No {}design can take under {} us; the fastest here takes {:.2f} times that.\n",
                    kind, readable(bounds.latency_us),
                    least_latency_us(sweep, architecture) / bounds.latency_us);
}

Json bounds_json(const Sweep& sweep) {
  const auto time_json = [](double time_us) {
    return is_telling(time_us) ? Json(time_us) : Json();
  };
  Bounds of_pipelines;
  Json each = Json::object();
  for (const Architecture* architecture : architectures()) {
    const auto found = sweep.bounds.find(architecture);
    if (found == sweep.bounds.end()) continue;
    const Bounds& bounds = found->second;
    if (architecture->is_pipeline) of_pipelines.include(bounds);
    if (!architecture->is_pipeline && !is_telling(bounds.latency_us)) continue;
    each[std::string(architecture->name)] = {{"bound", bounds.share},
                                             {"board_bound", bounds.board_share},
                                             {"latency_us", time_json(bounds.latency_us)},
                                             {"interval_us", time_json(bounds.interval_us)}};
  }
  return {
      {"bound", of_pipelines.share}, {"board_bound", of_pipelines.board_share}, {"bounds", each}};
}

}  // namespace dse
