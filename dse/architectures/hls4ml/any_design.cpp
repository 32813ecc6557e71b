#include "dse/architectures/hls4ml/any_design.hpp"

#include <fmt/format.h>

#include "dse/architectures/hls4ml/architecture.hpp"
#include "dse/architectures/hls4ml/design_file.hpp"
#include "dse/architectures/hls4ml/emit/project.hpp"
#include "dse/architectures/hls4ml/emit/pynq_project.hpp"
#include "dse/architectures/hls4ml/records.hpp"
#include "dse/architectures/hls4ml/summaries.hpp"
#include "dse/emit/request.hpp"
#include "dse/emit/rtl_project.hpp"
#include "dse/report/design_details.hpp"
#include "dse/report/design_report.hpp"
#include "dse/report/warnings.hpp"
#include "dse/search/verdict.hpp"
#include "dse/verify/systemc_verification.hpp"
#include "models/hls4ml/cautions.hpp"
#include "models/hls4ml/code/step_code.hpp"

namespace dse::hls4ml {
namespace {

class Hls4mlDesign : public DesignOf<Design> {
 public:
  explicit Hls4mlDesign(Design design) : DesignOf(hls4ml::architecture(), std::move(design)) {}

  Figures estimate() const override { return estimate_design(own()).figures; }
  std::string node_name(int node) const override { return network().layers[node].name; }
  std::string file_lines(const Limits& limits, const std::filesystem::path& folder) const override {
    return hls4ml::file_lines(own(), limits, folder);
  }
  std::vector<std::filesystem::path> named_files() const override {
    return {own().graph->config, own().graph->calibration.file};
  }

  Report report() const override {
    const Estimate found = estimate_design(own());
    return {.json = figures_json(own(), found, nullptr),
            .text = figures_summary(own(), found, false),
            .warnings = synthesis_cliffs(own(), found)};
  }

  Report simulate(const SimulationRequest& request) const override {
    Estimate found = estimate_design(own());
    const std::vector<std::string> warnings = synthesis_cliffs(own(), found);
    const Run steady = simulate_steady_state(own(), found);
    const ValueRun values = run_images(request, *this, [&](const RunOptions& options) {
      Run run = run_design(own(), found, options);
      return std::pair(run.completions.back(), std::move(run.layers.back()));
    });
    follow_images(request, *this, found.figures);
    return with_values(
        {.json = figures_json(own(), found, &steady),
         .text = activity_summary(found, steady) + '\n' + figures_summary(own(), found, true),
         .warnings = warnings},
        std::ssize(steady.completions), steady.total_cycles, values, "port");
  }

  Project emit(const EmitRequest& request) const override {
    if (request.target == "verilog") refuse_verilog();
    require_target(request, "`target: hls4ml`", {"hls4ml", "pynq"});
    const Batch images = load_images(request.images);
    return request.target == "pynq" ? pynq_project(own(), request.softmax, images)
                                    : Project{hls4ml_project(own(), request.softmax, images)};
  }

  std::vector<std::string> warnings_for(std::string_view /*target*/) const override {
    std::vector<std::string> warnings = cliffs();
    if (const auto doubt = hls_clock_warning(own())) warnings.push_back(*doubt);
    if (const auto excess = explain_excess(*this, estimate()))
      warnings.push_back("the design does not fit: " + *excess);
    return warnings;
  }

  Listing listing() const override {
    return {.precision_suffix = own().io() == Io::Stream ? ", stream" : ", parallel",
            .emit_target = network().has_weights ? "hls4ml" : ""};
  }
  Json row_fields(bool /*has_verilog*/) const override { return hls4ml::row_fields(own()); }
  Json details() const override { return estimated_details(own()); }
  std::string caveats() const override { return caveats_of(own(), estimate_design(own())); }
  std::vector<std::string> cliffs() const override {
    return synthesis_cliffs(own(), estimate_design(own()));
  }

  Measurement measure() const override {
    Estimate found = estimate_design(own());
    const Run run = simulate_steady_state(own(), found);
    return {found.figures, simulated_details(own(), found, run)};
  }

  bool has_calibrated_cycles() const override {
    const auto& factors = own().graph->calibration.factors;
    return factors[&HlsReport::latency_cycles] || factors[&HlsReport::interval_cycles];
  }

  std::vector<std::int64_t> bits_key() const override {
    std::vector<std::int64_t> key;
    for (int layer = 0; layer < network().size(); ++layer)
      key.push_back(hls4ml::bits_key(own(), layer));
    return key;
  }

  Verification verify_systemc(const Golden& golden) const override {
    Estimate found = estimate_design(own());
    simulate_steady_state(own(), found);
    Verification result = blank_verification(*this, golden);
    result.latency = found.figures.timing.latency;
    result.interval = found.figures.timing.interval;
    for (const RunOptions& options : runs_of(golden))
      record_layers(run_design(own(), found, options).layers, golden, result);
    return result;
  }
  Rtl rtl() const override { refuse_verilog(); }

  std::string dump_name(int layer) const override {
    const std::vector<Step>& steps = own().graph->layers[layer].steps;
    return steps.empty() ? "" : steps.back().name;
  }

 private:
  [[noreturn]] static void refuse_verilog() {
    throw InputError(
        "this needs dse's own Verilog, and a design with `target: hls4ml` has none before HLS; use "
        "`dse emit --to hls4ml` or `dse verify --hardware systemc`, or sweep with `target: "
        "verilog`");
  }
};

}  // namespace

DesignPtr any_design(Design design) { return std::make_shared<Hls4mlDesign>(std::move(design)); }

}  // namespace dse::hls4ml
