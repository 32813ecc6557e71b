#include "dse/report/summaries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "dse/report/table.hpp"
#include "dse/report/warnings.hpp"
#include "dse/search/verdict.hpp"

namespace dse {
namespace {

constexpr int further_rows = 8;
std::string caveats(const Design& design) {
  const std::optional<std::string> clock = clock_warning(design);
  return "Resources are estimates, fitted to Yosys; no vendor tool has checked them.\n" +
         (clock ? "Note that " + *clock + ".\n" : "");
}

std::string host_note(const Dma& dma) {
  return fmt::format(
      "The host's time comes on top: 2 to 5 ms for each DMA call from PYNQ, here for {} {}.\n",
      dma.frames_per_transfer, dma.frames_per_transfer == 1 ? "image" : "images");
}

/// Three digits at least, and no exponent.
std::string readable(double value) {
  return value >= 100 ? with_commas(std::llround(value)) : fmt::format("{:.3g}", value);
}

std::string percentage(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }

std::vector<Column> with_resource_columns(std::vector<Column> columns, const Board& board) {
  for (const Resource resource : resources_of(board)) {
    columns.push_back({resource_name(board, resource)});
  }
  return columns;
}

std::vector<std::string> with_resource_cells(std::vector<std::string> cells, const Board& board,
                                             const Resources& used) {
  for (const Resource resource : resources_of(board)) cells.push_back(with_commas(used[resource]));
  return cells;
}

/// The highlights, and the smallest design of each of a few bands of latency, by index.
std::map<std::size_t, std::string> rows_to_show(const Sweep& sweep) {
  const std::vector<Point>& front = sweep.front;
  std::map<std::size_t, std::string> rows;
  const double fastest = front[sweep.highlights.fastest].latency_us();
  const double range = front[sweep.highlights.smallest].latency_us() / fastest;
  for (int band = 1; band <= further_rows; ++band) {
    const double slowest = fastest * std::pow(range, band / (further_rows + 1.0));
    std::size_t smallest = sweep.highlights.fastest;
    for (std::size_t index = 0; index < front.size() && front[index].latency_us() <= slowest;
         ++index) {
      if (front[index].size() < front[smallest].size()) smallest = index;
    }
    rows[smallest];
  }
  for (const auto& [index, role] : {std::pair{sweep.highlights.fastest, "fastest"},
                                    {sweep.highlights.smallest, "smallest"},
                                    {sweep.highlights.recommended, "recommended"}}) {
    rows[index] += (rows[index].empty() ? "" : ", ") + std::string(role);
  }
  return rows;
}

std::string timing_lines(const Point& point, bool is_simulated) {
  const Timing& timing = point.figures.timing;
  Table table({{is_simulated ? "simulated" : "estimated", Align::Left},
               {"port to port"},
               {"DRAM to DRAM"},
               {fmt::format("at {:g} MHz", point.design.clock_mhz), Align::Left}});
  table.add_row({"latency, cycles", with_commas(timing.latency), with_commas(timing.system_latency),
                 readable(point.latency_us()) + " us"});
  table.add_row({"interval, cycles", with_commas(timing.interval),
                 with_commas(timing.system_interval), readable(point.fps()) + " frames/s"});
  return table.text();
}

}  // namespace

std::string accuracy_summary(const Plan& plan) {
  Table table({{"precision", Align::Left},
               {"top-1"},
               {"float"},
               {"drop, points"},
               {"95% interval"},
               {"images"}});
  std::set<std::string> shown;
  for (const Variant& variant : plan.variants) {
    if (!variant.accuracy || !shown.insert(variant.precision).second) continue;
    const Accuracy& accuracy = *variant.accuracy;
    table.add_row(
        {variant.precision, percentage(accuracy.top1), percentage(accuracy.float_top1),
         fmt::format("{:.1f}", 100 * accuracy.drop()),
         fmt::format("{:.1f} to {:.1f}", 100 * accuracy.drop_low, 100 * accuracy.drop_high),
         with_commas(accuracy.images)});
  }
  return shown.empty() ? "Accuracy is unknown: the study has no labelled data.\n" : table.text();
}

std::string front_summary(const Sweep& sweep) {
  const Design& design = sweep.front[sweep.highlights.recommended].design;
  const Board& board = *design.board;
  std::vector<Column> columns = with_resource_columns(
      {{"design", Align::Left}, {"precision", Align::Left}, {"latency, us"}, {"frames/s"}}, board);
  columns.insert(columns.end(), {{"top-1"}, {"cycles", Align::Left}, {"", Align::Left}});
  Table table(columns);
  for (const auto& [index, role] : rows_to_show(sweep)) {
    const Point& point = sweep.front[index];
    std::vector<std::string> cells = with_resource_cells(
        {point.id, point.variant->precision, readable(point.latency_us()), readable(point.fps())},
        board, point.figures.resources);
    const std::optional<double> top1 = point.top1();
    cells.insert(cells.end(), {top1 ? percentage(*top1) : "-",
                               point.is_simulated ? "simulated" : "estimated", role});
    table.add_row(cells);
  }
  table.add_row(with_resource_cells({"limit", "", "", ""}, board, budget(design)));

  const std::string exactness =
      sweep.bound == 0 ? "exact"
                       : fmt::format("thinned, and within {}% of the least of each resource",
                                     readable(100 * sweep.bound));
  return fmt::format(
      "{}\n{} of {:.3g} designs are on the front for {}; {} of them were simulated.\n"
      "The front for interval is {}; designs kept for latency alone are {:g}% apart.\n{}{}",
      table.text(), with_commas(std::ssize(sweep.front)), sweep.space_size, board.name,
      std::ranges::count_if(sweep.front, &Point::is_simulated), exactness,
      100 * latency_front_spacing, caveats(design), host_note(design.dma));
}

std::string figures_summary(const Design& design, const Pipeline& pipeline, const Figures& figures,
                            bool is_simulated) {
  const Board& board = *design.board;
  Table table(with_resource_columns({{"layer", Align::Left},
                                     {"datapath", Align::Left},
                                     {"reuse"},
                                     {"parallel x pe x simd"},
                                     {"latency"},
                                     {"interval"}},
                                    board));
  for (int index = 0; index < pipeline.size(); ++index) {
    const Stage& stage = pipeline.nodes[index].stage;
    const NodeFigures& node = figures.nodes[index];
    std::vector<std::string> cells{node_name(design, pipeline.nodes[index]),
                                   "",
                                   "",
                                   "",
                                   with_commas(node.latency),
                                   with_commas(node.interval)};
    if (stage.weights) {
      cells[1] = datapath_name(design, stage);
      cells[2] = with_commas(stage.reuse());
      cells[3] =
          fmt::format("{} x {} x {}", stage.choice.parallel, stage.choice.pe, stage.choice.simd);
    }
    table.add_row(with_resource_cells(cells, board, node.resources));
  }
  table.add_row(with_resource_cells({"total", "", "", "", with_commas(figures.timing.latency),
                                     with_commas(figures.timing.interval)},
                                    board, figures.resources));
  table.add_row(with_resource_cells({"limit", "", "", "", "", ""}, board, budget(design)));

  const std::optional<std::string> excess = explain_excess(design, figures);
  return fmt::format(
      "{}\n{}\n{}. Its bottleneck is {}.\n{}{}", table.text(),
      timing_lines({.design = design, .figures = figures}, is_simulated),
      excess ? "The design does not fit: " + *excess : "The design fits " + board.name,
      node_name(design, pipeline.nodes[figures.bottleneck()]), caveats(design),
      host_note(design.dma));
}

std::string activity_summary(const Simulation& simulation, const Pipeline& pipeline) {
  Table table({{"layer", Align::Left},
               {"busy"},
               {"starved"},
               {"blocked"},
               {"idle"},
               {"FIFO peak of depth, pixels", Align::Left}});
  for (int index = 0; index < pipeline.size(); ++index) {
    const Node& node = pipeline.nodes[index];
    const NodeRun& run = simulation.run.nodes[index];
    std::vector<std::string> fifos;
    for (std::size_t port = 0; port < node.inputs.size(); ++port) {
      const Link& link = node.inputs[port];
      fifos.push_back(fmt::format(
          "{} of {}{}", run.fifo_peak_tokens[port] * link.stream.beat.pixels(), link.fifo_pixels(),
          node.inputs.size() > 1
              ? " from " + node_name(simulation.design, pipeline.nodes[link.source])
              : ""));
    }
    table.add_row({node_name(simulation.design, node), with_commas(run.activity[StageState::Busy]),
                   with_commas(run.activity[StageState::Starved]),
                   with_commas(run.activity[StageState::Blocked]),
                   with_commas(run.activity[StageState::Idle]),
                   fmt::format("{}", fmt::join(fifos, ", "))});
  }
  return fmt::format("{} images back to back took {} cycles:\n{}", simulation.frames,
                     with_commas(simulation.run.total_cycles), table.text());
}

}  // namespace dse
