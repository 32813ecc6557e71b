#include "dse/architectures/dataflow/any_design.hpp"

#include <fmt/format.h>

#include "dse/architectures/dataflow/architecture.hpp"
#include "dse/architectures/dataflow/design_file.hpp"
#include "dse/architectures/dataflow/emit/images.hpp"
#include "dse/architectures/dataflow/emit/project.hpp"
#include "dse/architectures/dataflow/records.hpp"
#include "dse/architectures/dataflow/summaries.hpp"
#include "dse/architectures/dataflow/verification.hpp"
#include "dse/architectures/dataflow/vitis/project.hpp"
#include "dse/emit/request.hpp"
#include "dse/report/design_details.hpp"
#include "dse/report/design_report.hpp"
#include "dse/report/warnings.hpp"
#include "dse/verify/systemc_verification.hpp"
#include "models/dataflow/clock.hpp"
#include "models/dataflow/host.hpp"
#include "models/support/error.hpp"

namespace dse::dataflow {
namespace {

constexpr auto shallow_join_line =
    "The estimate takes the pinned FIFOs at joins to be deep enough. After a change, check that "
    "with `dse simulate`.\n";

/// Whether a pinned FIFO at a join is below the depth that is known never to deadlock.
bool has_shallow_join(const Design& design, const Pipeline& pipeline) {
  const LinkPlans plans = plan_links(design);
  for (std::size_t layer = 0; layer < plans.size(); ++layer) {
    for (std::size_t port = 0; port < plans[layer].size(); ++port) {
      const Link& link = pipeline.nodes[layer].inputs[port];
      if (plans[layer][port].lag.pipeline_cycles > 0 &&
          link.fifo_tokens < sufficient_fifo_tokens(link.stream, plans[layer][port].lag)) {
        return true;
      }
    }
  }
  return false;
}

class PipelineDesign : public DesignOf<Design> {
 public:
  PipelineDesign(Design design, bool chooses_frames)
      : DesignOf(dataflow::architecture(), std::move(design)), chooses_frames_(chooses_frames) {}

  Figures estimate() const override { return dataflow::estimate(own()); }
  std::string node_name(int node) const override {
    return dataflow::node_name(own(), build_pipeline(own()).nodes[node]);
  }
  std::string critical_path() const override {
    const auto [path, node] = dataflow::critical_path(*board, build_pipeline(own()));
    return fmt::format("the {} of {}", path.through, node_name(node));
  }
  DesignPtr with_clock(double mhz) const override {
    return any_design(clocked_at(mhz), chooses_frames_);
  }
  std::string file_lines(const Limits& limits,
                         const std::filesystem::path& /*folder*/) const override {
    return dataflow::file_lines(own(), limits);
  }

  Report report() const override {
    const Pipeline pipeline = build_pipeline(own());
    const Figures figures = dataflow::estimate(own(), pipeline);
    return {figures_json(own(), pipeline, figures, false),
            figures_summary(own(), pipeline, figures, false) +
                (has_shallow_join(own(), pipeline) ? shallow_join_line : "")};
  }

  Report simulate(const SimulationRequest& request) const override {
    auto outcome = dataflow::simulate(own());
    if (const auto* deadlock = std::get_if<Deadlock>(&outcome))
      return deadlock_report(*deadlock, request.vcd);
    auto& simulation = std::get<Simulation>(outcome);
    const Design& sized = simulation.design;
    const Pipeline pipeline = build_pipeline(sized);
    const ValueRun values = run_images(request, sized, [&](const RunOptions& options) {
      Run run = run_dataflow(sized, pipeline, options);
      ensure(run.deadlock.empty(), "a design that ran before has deadlocked");
      if (options.counted_frames > 0) follow_values(run, options.counted_frames, simulation);
      return std::pair(run.total_cycles, std::move(run.outputs));
    });
    return with_values({simulation_json(simulation, pipeline),
                        activity_summary(simulation, pipeline) + '\n' +
                            figures_summary(sized, pipeline, simulation.figures, true)},
                       simulation.frames, simulation.run.total_cycles, values,
                       dma.is_absent ? "port" : "DRAM");
  }

  Project emit(const EmitRequest& request) const override {
    if (request.target == "hls4ml") {
      throw InputError(
          "hls4ml has factors and casts of its own, so its design needs `target: hls4ml`; sweep "
          "the "
          "study with --set target=hls4ml");
    }
    if (request.target == "program")
      throw InputError("only an array runs a program; add --set array.engine=FOLDER/engine.yaml");
    const std::int64_t frames = request.images.count;
    if (request.target == "hls") return vitis_project(own(), frames);
    if (request.target == "pynq") return pynq_project(own(), load_images(request.images));
    return request.target == "verilog" ? verilog_project(own(), frames)
                                       : vectors_project(own(), frames);
  }

  std::vector<std::string> warnings_for(std::string_view target) const override {
    if (target == "vectors") return {};
    if (target == "hls") return hls_warnings();
    return synthesis_warnings(*this);
  }

  Listing listing() const override {
    return {.title = "dataflow", .emit_target = network().has_weights ? "verilog" : ""};
  }
  Json details() const override { return estimated_details(own()); }
  std::string caveats() const override { return yosys_caveats(*this) + serial_note(own()); }

  Measurement measure() const override {
    const auto outcome = dataflow::simulate(own());
    const auto* simulation = std::get_if<Simulation>(&outcome);
    if (simulation == nullptr) return {.deadlock = std::get<Deadlock>(outcome).advice};
    Json sizes{{"output", simulation->design.output_fifo_depth}};
    for (const LayerHardware& layer : simulation->design.layers)
      sizes["layers"].push_back(layer.fifo_depths);
    return {simulation->figures, simulated_details(*simulation), std::move(sizes)};
  }

  DesignPtr with_sizes(const Json& sizes) const override {
    if (sizes.is_null()) return any_design(with_fifo_depths(own(), build_pipeline(own())));
    Design sized = own();
    for (std::size_t layer = 0; layer < sized.layers.size(); ++layer)
      sizes["layers"][layer].get_to(sized.layers[layer].fifo_depths);
    sizes["output"].get_to(sized.output_fifo_depth);
    sized.fifo_pipeline_cycles = build_pipeline(sized).pipeline_cycles();
    return any_design(std::move(sized));
  }
  bool might_deadlock() const override {
    // A design in floats is emitted only as HLS, and has no pipeline.
    return own().arithmetic->is_fixed() && has_shallow_join(own(), build_pipeline(own()));
  }

  std::optional<double> host_fps(const Timing& timing) const override {
    if (dma.is_absent) return std::nullopt;
    return dataflow::host_fps(own(), timing);
  }
  DesignPtr with_shorter_transfers() const override {
    if (!chooses_frames_ || dma.frames_per_transfer == 1) return nullptr;
    Design shorter = own();
    shorter.dma.frames_per_transfer /= 2;
    return any_design(std::move(shorter), true);
  }

  Verification verify_systemc(const Golden& golden) const override {
    return dataflow::verify_systemc(own(), golden);
  }
  Rtl rtl() const override { return make_rtl(own()); }
  Verification verify_rtl(const Golden& golden, const VerilatedBench& bench) const override {
    return dataflow::verify_rtl(own(), golden, bench);
  }

 private:
  std::vector<std::string> hls_warnings() const {
    std::vector<std::string> warnings;
    if (const auto clock = hls_clock_warning(*this)) warnings.push_back(*clock);
    if (arithmetic->is_fixed() && has_weights_port(own(), build_pipeline(own()))) {
      warnings.emplace_back(
          "HLS cannot put constant weights in URAM, so they take block RAM, which the estimate "
          "does not count");
    }
    return warnings;
  }

  Report deadlock_report(const Deadlock& deadlock, const std::filesystem::path& vcd) const {
    if (!vcd.empty()) run_dataflow(own(), build_pipeline(own()), {.through_dma = true, .vcd = vcd});
    return {.json = {{"deadlock", deadlock.loop}, {"advice", deadlock.advice}},
            .failure = fmt::format("deadlock:\n  {}\n{}", fmt::join(deadlock.loop, "\n  "),
                                   deadlock.advice),
            .has_passed = false};
  }

  bool chooses_frames_;
};

}  // namespace

DesignPtr any_design(Design design, bool chooses_frames) {
  return std::make_shared<PipelineDesign>(std::move(design), chooses_frames);
}

}  // namespace dse::dataflow
