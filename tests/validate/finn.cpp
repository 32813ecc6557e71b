#include <fmt/core.h>
#include <libfccp/csv.h>

#include <algorithm>
#include <map>

#include "models/dataflow/cost.hpp"
#include "tests/support/designs.hpp"
#include "tests/validate/sections.hpp"

namespace dse::testing {
namespace {

/// A matrix-vector unit that FINN built and Vivado synthesised.
struct FinnUnit {
  std::string kind, input_type, weight_type, output_type, multiplier, memory, inputs, outputs, pe,
      simd, no_activation, luts, ffs;
};

/// The width in a name such as UINT8; 1 for BINARY and BIPOLAR.
int bits_of(const std::string& type) {
  const std::size_t digits = type.find_first_of("0123456789");
  return digits == std::string::npos ? 1 : std::stoi(type.substr(digits));
}

/// Our matrix unit and weights, for the same matrix, folding and widths.
Resources our_cost(const FinnUnit& unit) {
  const int simd = std::stoi(unit.simd);
  // Some of FINN's units have lanes that do not divide their inputs, so ours pads the last fold.
  NetworkBuilder builder({1, 1, ceil_div(std::stoi(unit.inputs), simd) * simd});
  builder.dense(std::stoi(unit.outputs));
  const auto network = builder.build();
  const FixedFormat input{bits_of(unit.input_type), 1, !unit.input_type.starts_with('U')};
  const std::vector<LayerPrecision> precisions{
      {.activations = Format(input)},
      {.activations = Format(FixedFormat{bits_of(unit.output_type), 4}),
       .weights = BitCount{bits_of(unit.weight_type)}}};
  const dataflow::Design design{
      on_small_board(settle_arithmetic(network, choose_formats(*network, precisions, {})))};
  const dataflow::LayerHardware choice{
      .pe = std::stoi(unit.pe),
      .simd = simd,
      .multiplier = unit.multiplier == "lut" ? MultiplierKind::Lut : MultiplierKind::Dsp,
      .memory = unit.memory == "distributed" ? MemoryKind::Lutram : MemoryKind::Bram};
  return stage_cost(design, make_matrix_stage(design, 1, choice));
}

std::string spread(std::vector<double> ratios) {
  std::ranges::sort(ratios);
  const std::size_t count = ratios.size();
  return fmt::format("{:.2f} ({:.2f} to {:.2f})", ratios[count / 2], ratios[count / 4],
                     ratios[3 * count / 4]);
}

}  // namespace

bool compare_with_finn() {
  if (reference_folder().empty()) return true;
  io::CSVReader<13, io::trim_chars<' '>, io::double_quote_escape<',', '"'>> table(
      reference_folder() / "vendor-results/finn_layers.csv");
  table.read_header(io::ignore_extra_column, "op_type", "inputDataType", "weightDataType",
                    "outputDataType", "resType", "ram_style", "MW", "MH", "PE", "SIMD",
                    "noActivation", "syn_lut", "syn_ff");
  std::map<std::string, std::pair<std::vector<double>, std::vector<double>>> ratios;
  for (FinnUnit unit;
       table.read_row(unit.kind, unit.input_type, unit.weight_type, unit.output_type,
                      unit.multiplier, unit.memory, unit.inputs, unit.outputs, unit.pe, unit.simd,
                      unit.no_activation, unit.luts, unit.ffs);) {
    if (!unit.kind.starts_with("MVAU") || bits_of(unit.input_type) < 4) continue;
    const Resources ours = our_cost(unit);
    auto& [luts, ffs] =
        ratios[(unit.kind == "MVAU_rtl" ? "RTL" : "HLS") +
               std::string(unit.no_activation.starts_with('1') ? ", no activation"
                                                               : ", with thresholds")];
    luts.push_back(static_cast<double>(ours.lut) / std::stod(unit.luts));
    ffs.push_back(static_cast<double>(ours.ff) / std::stod(unit.ffs));
  }

  fmt::print(
      "\nOur estimate over Vivado's count for FINN's unit of the same size: median and "
      "quartiles\n\n| FINN's unit | units | LUT | FF |\n|---|---|---|---|\n");
  for (const auto& [kind, both] : ratios)
    fmt::print("| {} | {} | {} | {} |\n", kind, both.first.size(), spread(both.first),
               spread(both.second));
  return true;
}

}  // namespace dse::testing
