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

/// Whether a search proved anything. That of a pipeline always does.
bool has_proof(const Architecture& architecture, const Bounds& bounds) {
  return architecture.is_pipeline || bounds.board_share > 0 || is_telling(bounds.latency_us);
}

const Point& fastest_of(const Sweep& sweep, const Architecture& architecture) {
  return *std::ranges::min_element(sweep.front, {}, [&](const Point& point) {
    return &point.design->architecture() == &architecture ? point.latency_us() : HUGE_VAL;
  });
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
  else if (has_proof(architecture, bounds))
    text = fmt::format("The {}front is {}.\n", kind, exactness(bounds));
  if (!is_telling(bounds.latency_us)) return text;
  const Point& fastest = fastest_of(sweep, architecture);
  const std::string clock = bounds.clock_mhz > fastest.platform.clock_mhz
                                ? fmt::format(", even at {:g} MHz", bounds.clock_mhz)
                                : "";
  return text +
         fmt::format(
             "No {}design can take under {} us{}; the fastest here takes {:.2f} times that.\n",
             kind, readable(bounds.latency_us), clock, fastest.latency_us() / bounds.latency_us);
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
    if (!has_proof(*architecture, bounds)) continue;
    each[std::string(architecture->name)] = {{"bound", bounds.share},
                                             {"board_bound", bounds.board_share},
                                             {"latency_us", time_json(bounds.latency_us)},
                                             {"interval_us", time_json(bounds.interval_us)}};
  }
  return {
      {"bound", of_pipelines.share}, {"board_bound", of_pipelines.board_share}, {"bounds", each}};
}

}  // namespace dse
