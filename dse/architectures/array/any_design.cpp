#include "dse/architectures/array/any_design.hpp"

#include <fmt/format.h>

#include "dse/architectures/array/architecture.hpp"
#include "dse/architectures/array/design_file.hpp"
#include "dse/architectures/array/project.hpp"
#include "dse/architectures/array/report.hpp"
#include "dse/architectures/array/top.hpp"
#include "dse/architectures/array/verification.hpp"
#include "dse/emit/request.hpp"
#include "dse/report/engine_report.hpp"
#include "dse/report/roofline.hpp"
#include "dse/report/warnings.hpp"
#include "dse/verify/systemc_verification.hpp"
#include "models/array/array_cost.hpp"
#include "sim/array/system.hpp"

namespace dse::array {
namespace {

class ArrayDesign : public DesignOf<Design> {
 public:
  explicit ArrayDesign(Design design) : DesignOf(array::architecture(), std::move(design)) {}

  Figures estimate() const override { return estimate_array(own(), compile(own())).figures; }
  std::string node_name(int node) const override {
    const int section = node - network().size();
    return section < 0 ? network().layers[node].name : std::string(section_names.at(section));
  }
  std::string critical_path() const override {
    return fmt::format("the array's {}", array::critical_path(*board, engine()).through);
  }
  std::string file_lines(const Limits& limits, const std::filesystem::path& folder) const override {
    return array::file_lines(own(), limits, folder);
  }
  std::vector<std::filesystem::path> named_files() const override {
    std::vector<std::filesystem::path> files;
    if (own().purpose.scope == Scope::Built) files.push_back(own().purpose.engine_file);
    for (const Companion& companion : own().purpose.companions) files.push_back(companion.study);
    return files;
  }

  Report report() const override {
    const Program program = compile(own());
    return array_report(own(), program, estimate_array(own(), program), false);
  }

  Report simulate(const SimulationRequest& request) const override {
    const Program program = compile(own());
    return simulate_engine(
        request, *this,
        [&](const RunOptions& options) { return run_array(own(), program, options); },
        [&](const std::vector<ArrayActivity>& activity) {
          const auto activity_of = [&](const Program& each) {
            return &each == &program ? activity : run_array(own(), each, {}).activity;
          };
          ArrayFigures found = array_figures(own(), program, activity_of);
          follow_images(request, *this, found.figures);
          return array_report(own(), program, found, true);
        });
  }

  Project emit(const EmitRequest& request) const override {
    require_target(request, "`architecture: array`", {"verilog", "pynq", "program", "vectors"});
    const Program program = compile(own());
    if (request.target == "pynq") return pynq_project(own(), program, load_images(request.images));
    return request.target == "verilog" ? engine_project(own(), program)
                                       : program_project(own(), program);
  }
  std::vector<std::string> warnings_for(std::string_view target) const override {
    return target == "verilog" || target == "pynq" ? synthesis_warnings(*this)
                                                   : std::vector<std::string>{};
  }

  Listing listing() const override {
    const ArrayHardware& hardware = own().hardware;
    const std::string label =
        fmt::format("{}x{} {}{}", hardware.rows, hardware.columns,
                    hardware.stationary == Stationary::Output ? "os" : "ws",
                    hardware.datapath == Datapath::Winograd ? " winograd" : "");
    // An engine is built for its operands' widths, which are a guess until the input has a range.
    return {.label = label,
            .title = "array " + label,
            .description = describe_array(own()),
            .emit_target = network().lacks_range() ? "" : "verilog"};
  }
  Json details() const override { return details_from(report().json); }
  std::string caveats() const override {
    return yosys_caveats(*this) + dram_assumption(dma) + ".\n";
  }

  Measurement measure() const override {
    const Program program = compile(own());
    const ArrayFigures found = simulate_array(own(), program);
    return {found.figures, details_from(array_report(own(), program, found, true).json)};
  }

  std::optional<Roofline> roofline() const override {
    Roofline roofline{static_cast<double>(own().hardware.pes()), "layers"};
    for (int layer = 1; const ArrayActivity& spent : estimate_activity(compile(own()))) {
      roofline.add(network().layers[layer].name, network().macs(layer), spent.traffic,
                   spent.total());
      ++layer;
    }
    return roofline;
  }

  Verification verify_systemc(const Golden& golden) const override {
    const Program program = compile(own());
    return verify_engine(*this, golden, [&](const RunOptions& options) {
      return run_array(own(), program, options);
    });
  }
  Rtl rtl() const override { return engine_rtl(*board, engine()); }
  Verification verify_rtl(const Golden& golden, const VerilatedBench& bench) const override {
    return array::verify_rtl(own(), golden, bench);
  }

 private:
  Engine engine() const { return {own(), own().hardware, lower(own())->widths}; }

  Json details_from(const Json& json) const {
    std::vector<EngineStep> steps;
    for (const Json& layer : json["layers"])
      steps.push_back(
          {layer["name"], layer["latency_cycles"], layer["compute_cycles"], layer["stall_cycles"]});
    return engine_details(*this, json, "layer", steps);
  }
};

}  // namespace

DesignPtr any_design(Design design) { return std::make_shared<ArrayDesign>(std::move(design)); }

}  // namespace dse::array
