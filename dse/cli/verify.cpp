#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "dse/cli/commands.hpp"
#include "dse/cli/inputs.hpp"
#include "dse/cli/output.hpp"
#include "dse/emit/project.hpp"
#include "dse/report/records.hpp"
#include "dse/report/table.hpp"
#include "dse/verify/hls_verification.hpp"
#include "dse/verify/verification.hpp"
#include "models/support/error.hpp"
#include "models/support/process.hpp"

namespace dse {
namespace {

Json verification_json(const Design& design, const Verification& result) {
  const Network& network = design.network();
  const auto cycles = [](Cycles count) { return count > 0 ? Json(count) : Json(); };
  const std::optional<int> wrong = result.first_wrong_layer();
  Json object{{"passed", result.passed()},
              {"first_mismatch", wrong ? Json(network.layers[*wrong].name) : Json()},
              {"hardware", design.hls4ml ? "systemc" : "verilator"},
              {"frames", result.frames},
              {"latency_cycles", cycles(result.latency)},
              {"interval_cycles", cycles(result.interval)},
              {"stalled_stage",
               result.stalled_node
                   ? Json(node_name(design, build_pipeline(design).nodes[*result.stalled_node]))
                   : Json()}};
  for (int layer = 1; layer < network.size(); ++layer) {
    const LayerCheck& check = result.layers[layer];
    object["layers"].push_back({{"name", network.layers[layer].name},
                                {"values", check.values},
                                {"wrong_values", check.wrong_values},
                                {"wrong_bits", check.wrong_bits}});
  }
  return object;
}

std::string verdict(const Design& design, const Verification& result) {
  if (const std::optional<int> layer = result.first_wrong_layer()) {
    const Mismatch& at = result.layers[*layer].first.value();
    return fmt::format(
        "FAILED: {} is the first layer that differs. In frame {} at row {}, column {}, channel {} "
        "it has {} for {}.\n",
        design.network().layers[*layer].name, at.frame, at.row, at.column, at.channel, at.found,
        at.expected);
  }
  if (result.stalled_node) return "FAILED: the hardware hung.\n";
  if (!result.port_is_right)
    return "FAILED: every layer is right, but the output port's words or TLAST are not.\n";
  return fmt::format(
      "Passed: no bit differs in {} frames, at full speed and under random stalls.\n",
      result.frames);
}

std::string verification_text(const Design& design, const Verification& result) {
  Table table({{"layer", Align::Left}, {"values"}, {"wrong values"}, {"wrong bits"}});
  for (int layer = 0; layer < design.network().size(); ++layer) {
    const LayerCheck& check = result.layers[layer];
    table.add_row({design.network().layers[layer].name, with_commas(check.values),
                   with_commas(check.wrong_values), with_commas(check.wrong_bits)});
  }
  const std::string cycles =
      fmt::format("{} measured a latency of {} cycles and an interval of {}.\n",
                  design.hls4ml ? "SystemC" : "Verilator", with_commas(result.latency),
                  with_commas(result.interval));
  return table.text() + "\n" + (result.latency > 0 ? cycles : "") + verdict(design, result);
}

Verification verify_in_verilator(const Arguments& arguments, const LoadedDesign& loaded) {
  if (arguments.hardware == "systemc") {
    throw InputError(
        "this version verifies its own Verilog in Verilator only; `dse simulate` compares "
        "SystemC's outputs");
  }
  const Design& design = loaded.design;
  const TemporaryFolder folder;
  const Golden golden = located({arguments.file}, [&] {
    require_hardware(design);
    Golden values = golden_values(design, golden_images(arguments, loaded));
    write_files(verilog_project(design, values), folder.path());
    return values;
  });

  std::fputs("building with Verilator...\n", stderr);
  Verification result =
      verify_rtl(design, golden, VerilatedBench(folder.path(), arguments.threads));
  if (result.stalled_node)
    fmt::print(stderr, "{}\n`dse simulate` tells whether a FIFO is too shallow.\n", result.hang);
  if (result.frames < design.dma.frames_per_transfer) {
    print_notes({"a whole transfer would take too long, so TLAST was only seen to stay low"});
  }
  return result;
}

Verification verify_in_systemc(const Arguments& arguments, const LoadedDesign& loaded) {
  if (arguments.hardware == "verilator") {
    throw InputError(
        "a design for hls4ml has no Verilog before HLS; use --hardware systemc, or run the emitted "
        "build.py for hls4ml's C simulation");
  }
  return located({arguments.file}, [&] {
    return verify_hls(loaded.design,
                      golden_values(loaded.design, golden_images(arguments, loaded)));
  });
}

}  // namespace

int run_verify(const Arguments& arguments) {
  const LoadedDesign loaded = load_design(arguments.file, arguments.overrides);
  require_weights(loaded, "verify");
  print_notes(loaded.notes);
  const Design& design = loaded.design;
  const Verification result =
      design.hls4ml ? verify_in_systemc(arguments, loaded) : verify_in_verilator(arguments, loaded);
  if (arguments.json) {
    print_json(verification_json(design, result));
  } else {
    print_output(verification_text(design, result));
  }
  return result.passed() ? status_success : status_failed_check;
}

}  // namespace dse
