#include "dse/synth/yosys_report.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <utility>

#include "models/support/error.hpp"

namespace dse {
namespace {

/// DSPs are counted in sixths: a Cyclone V block holds one, two or three multipliers.
constexpr std::int64_t whole_dsp = 6;

struct CellKind {
  std::string_view prefix;
  Resources each;
};

/// The first prefix that matches counts. Carry chains and wide multiplexers come with their LUTs.
constexpr auto cell_kinds = std::to_array<CellKind>({
    {"LUT", {.lut = 1}},
    {"INV", {.lut = 1}},
    {"SRL", {.lut = 1}},
    {"FD", {.ff = 1}},
    {"CARRY", {}},
    {"MUXF", {}},
    {"VCC", {}},
    {"GND", {}},
    {"RAMB18", {.bram = 1}},
    {"RAMB36", {.bram = 2}},
    {"URAM", {.uram = 1}},
    {"DSP48", {.dsp = whole_dsp}},
    {"RAM32M16", {.lut = 8}},
    {"RAM64M8", {.lut = 8}},
    {"RAM32X16DR8", {.lut = 8}},
    {"RAM64X8SW", {.lut = 8}},
    {"RAM32M", {.lut = 4}},
    {"RAM64M", {.lut = 4}},
    {"RAM32X1D", {.lut = 2}},
    {"RAM64X1D", {.lut = 2}},
    {"RAM128X1D", {.lut = 4}},
    {"RAM256X1D", {.lut = 8}},
    {"RAM32X1S", {.lut = 1}},
    {"RAM64X1S", {.lut = 1}},
    {"RAM128X1S", {.lut = 2}},
    {"RAM256X1S", {.lut = 4}},
    {"RAM512X1S", {.lut = 8}},
    {"MISTRAL_ALUT", {.lut = 1}},
    {"MISTRAL_NOT", {.lut = 1}},
    {"MISTRAL_MLAB", {.lut = 1}},
    {"MISTRAL_FF", {.ff = 1}},
    {"MISTRAL_M10K", {.bram = 1}},
    {"MISTRAL_MUL27", {.dsp = whole_dsp}},
    {"MISTRAL_MUL18", {.dsp = whole_dsp / 2}},
    {"MISTRAL_MUL9", {.dsp = whole_dsp / 3}},
});

using Cells = std::map<std::string, std::int64_t>;
using Modules = std::map<std::string, Cells>;

/// A module with all that is in it, or a single cell.
Counts count(const Modules& modules, const std::string& type) {
  const auto module = modules.find(type);
  if (module == modules.end()) {
    const auto* kind = std::ranges::find_if(
        cell_kinds, [&](const CellKind& known) { return type.starts_with(known.prefix); });
    const bool is_black_box = type.find("dse_") != std::string::npos;
    ensure(kind != cell_kinds.end() || is_black_box,
           "Yosys made a cell of an unknown kind: " + type);
    return {is_black_box ? Resources{} : kind->each};
  }
  Counts total;
  for (const auto& [inner, number] : module->second) {
    const Counts each = count(modules, inner);
    total.resources += number * each.resources;
    total.dsp_register_ffs += number * each.dsp_register_ffs;
  }
  if (type.find("dse_dsp_multiplier") != std::string::npos)
    total.dsp_register_ffs += std::exchange(total.resources.ff, 0);
  return total;
}

}  // namespace

Synthesis read_yosys_report(const std::string& report) {
  Synthesis synthesis;
  Modules modules;
  std::map<std::string, std::string> instance_types;
  Cells* cells = nullptr;
  std::istringstream lines(report);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (line.starts_with("===")) {
      cells =
          words.size() == 3 ? &modules[words[1]] : nullptr;  // the longer heading is of the totals
    } else if (words.size() == 3 && words[0] == "cell") {
      cells = nullptr;
      instance_types[words[2].substr(1)] = words[1].substr(words[1].starts_with('\\') ? 1 : 0);
    } else if (line.starts_with("Latest arrival time")) {
      synthesis.logic_delay_ns = std::stod(words.back()) / 1000;
    } else if (cells != nullptr && words.size() == 2 && line.starts_with("     ")) {
      (*cells)[words[0]] = std::stoll(words[1]);
    }
  }

  for (const auto& [name, type] : instance_types) {
    Counts& counts = synthesis.instances[name] = count(modules, type);
    counts.resources.dsp = ceil_div(counts.resources.dsp, whole_dsp);
    modules.at("dse_top").erase(type);
  }
  synthesis.instances[""] = count(modules, "dse_top");
  return synthesis;
}

}  // namespace dse
