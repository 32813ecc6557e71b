#include "dse/report/summaries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "dse/report/bounds_report.hpp"
#include "dse/report/cells.hpp"
#include "dse/report/energy_report.hpp"

namespace dse {
namespace {

constexpr int further_rows = 8;

/// The design with the least of an energy; nothing if the family has no figures.
std::optional<std::size_t> most_frugal(const std::vector<Point>& front,
                                       double (Energy::*amount)() const) {
  if (!front.front().platform.board->power) return std::nullopt;
  const auto least = std::ranges::min_element(front, {}, [&](const Point& point) {
    return std::pair(point.variant->verdict >= Verdict::Lost,
                     (energy_of(point.platform, point.figures).value_or(Energy{}).*amount)());
  });
  return least - front.begin();
}

/// An idle board draws most of what it draws at work, so speed saves more of its energy than size
/// does.
std::string board_energy_line(const Sweep& sweep) {
  const auto described = [](const Point& point) {
    const Energy energy = energy_of(point.platform, point.figures).value_or(Energy{});
    return fmt::format("{} draws {} W and takes {} uJ an image", point.id,
                       readable(energy.board_w()), readable(energy.board_uj()));
  };
  const std::optional<std::size_t> least = most_frugal(sweep.front, &Energy::board_uj);
  if (!least) return "";
  const std::size_t chosen = sweep.highlights.recommended_or_fastest();
  return fmt::format("Energy is the logic's. With the whole board, {}{}, the least.\n",
                     chosen == *least ? "" : described(sweep.front[chosen]) + "; ",
                     described(sweep.front[*least]));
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
  // Each architecture shows its fastest design that can be built.
  std::set<const Architecture*> shown;
  for (std::size_t index = 0; index < front.size(); ++index) {
    const Architecture& architecture = front[index].design->architecture();
    const bool counts = !front[index].lacks_verilog || !architecture.has_verilog;
    if (counts && shown.insert(&architecture).second) rows[index];
  }
  for (const auto& [index, role] : {std::pair{std::optional(sweep.highlights.fastest), "fastest"},
                                    {sweep.highlights.most_fps, "most frames/s"},
                                    {most_frugal(front, &Energy::chip_uj), "least energy"},
                                    {sweep.highlights.smallest, "smallest"},
                                    {sweep.highlights.recommended, "recommended"}}) {
    if (index) rows[*index] += (rows[*index].empty() ? "" : ", ") + std::string(role);
  }
  return rows;
}

std::vector<std::string> point_cells(const Point& point, std::string role, bool names_hardware,
                                     bool shows_clock) {
  const Listing listing = point.design->listing();
  const std::string precision = point.variant->precision + listing.precision_suffix;
  if (point.has_cliff) role += role.empty() ? "cliff" : ", cliff";
  if (point.is_passed_over()) role += role.empty() ? "no Verilog" : ", no Verilog";
  if (const Verdict verdict = point.variant->verdict;
      verdict == Verdict::Lossy || verdict == Verdict::Lost)
    role += fmt::format("{}{}", role.empty() ? "" : ", ", to_string(verdict));
  std::vector<std::string> cells = with_resource_cells(
      {point.id, precision, readable(point.latency_us()), readable(point.fps())},
      *point.platform.board, point.figures.resources);
  if (const std::optional<Energy> energy = energy_of(point.platform, point.figures))
    cells.push_back(readable(energy->chip_uj()));
  const std::optional<double> top1 = point.top1();
  const std::optional<Fidelity>& fidelity = point.variant->fidelity;
  cells.insert(cells.end(),
               {fidelity ? error_text(fidelity->error) : "-",
                fidelity && fidelity->agreement ? percentage(*fidelity->agreement) : "-",
                top1 ? percentage(*top1) : "-"});
  if (shows_clock) cells.push_back(fmt::format("{:g}", point.platform.clock_mhz));
  cells.insert(cells.end(), {point.is_simulated ? "simulated" : "estimated", role});
  if (names_hardware) cells.insert(cells.begin() + 1, listing.title);
  return cells;
}

/// The recommended design if it is of that architecture, or else the first that is; null if none.
const Point* example_of(const Sweep& sweep, const Architecture* architecture) {
  const auto is_of_it = [&](const Point& point) {
    return &point.design->architecture() == architecture;
  };
  const Point& chosen = sweep.front[sweep.highlights.recommended_or_fastest()];
  const auto found = std::ranges::find_if(sweep.front, is_of_it);
  return is_of_it(chosen) ? &chosen : found != sweep.front.end() ? &*found : nullptr;
}

std::string front_caveats(const Sweep& sweep, bool has_engines) {
  std::string text;
  std::string host;
  for (const Architecture* architecture : architectures()) {
    const Point* point = example_of(sweep, architecture);
    if (point == nullptr) continue;
    text += bounds_lines(sweep, *architecture, has_engines || sweep.bounds.size() > 1);
    std::istringstream lines(point->design->caveats());
    for (std::string line; std::getline(lines, line);) {
      if (text.find(line) == std::string::npos) text += line + '\n';
    }
    if (point->has_host_calls())
      host = host_note(point->platform.dma, point->host_fps(), point->id);
  }
  return text + board_energy_line(sweep) + power_caveat(*sweep.front.front().platform.board) + host;
}

}  // namespace

std::string front_summary(const Sweep& sweep) {
  const Platform& platform = sweep.front[sweep.highlights.recommended_or_fastest()].platform;
  const Board& board = *platform.board;
  const bool has_engines = !std::ranges::all_of(
      sweep.front, [](const Point& point) { return point.design->architecture().is_pipeline; });
  std::vector<Column> columns = with_resource_columns(
      {{"design", Align::Left}, {"precision", Align::Left}, {"latency, us"}, {"frames/s"}}, board);
  const bool shows_clocks = std::ranges::any_of(sweep.front, [&](const Point& point) {
    return point.platform.clock_mhz != board.family->usual_clock_mhz;
  });
  if (board.power) columns.push_back({"energy, uJ"});
  columns.insert(columns.end(), {{"error"}, {"agreement"}, {"top-1"}});
  if (shows_clocks) columns.push_back({"MHz"});
  columns.insert(columns.end(), {{"cycles", Align::Left}, {"", Align::Left}});
  if (has_engines) columns.insert(columns.begin() + 1, {"hardware", Align::Left});
  Table table(columns);
  for (const auto& [index, role] : rows_to_show(sweep))
    table.add_row(point_cells(sweep.front[index], role, has_engines, shows_clocks));
  if (const std::optional<Point>& own = sweep.configured) {
    const bool fits = !worst_excess(own->figures.resources, budget(own->platform));
    table.add_row(point_cells(*own, fits ? "yours" : "yours, too large", false, shows_clocks));
  }
  std::vector<std::string> limit(has_engines ? 5 : 4);
  limit.front() = "limit";
  table.add_row(with_resource_cells(limit, board, budget(platform)));

  return fmt::format(
      "{}\n{} of {} designs are on the front for {}; SystemC simulated {} of them.\n{}",
      table.text(), with_commas(std::ssize(sweep.front)),
      std::isinf(sweep.space_size) ? "over 1e+308" : fmt::format("{:.3g}", sweep.space_size),
      board.name, std::ranges::count_if(sweep.front, &Point::is_simulated),
      front_caveats(sweep, has_engines));
}

std::string host_note(const Dma& dma, double host_fps, const std::string& id) {
  return fmt::format(
      "The host's time comes on top: with {:g} ms for each DMA call of {} {}, {}gives {} "
      "frames/s.\n",
      dma.host_call_us / 1000, with_commas(dma.frames_per_transfer),
      dma.frames_per_transfer == 1 ? "image" : "images", id.empty() ? "it " : id + " ",
      readable(host_fps));
}

}  // namespace dse
