#include "sim/systems/dataflow.hpp"

#include "models/support/error.hpp"
#include "sim/parts/axi_dma.hpp"
#include "sim/parts/dram.hpp"
#include "sim/parts/waveforms.hpp"
#include "sim/systems/accelerator.hpp"

namespace dse {
namespace {

/// What stands around the accelerator in one run.
struct Harness {
  Kernel& kernel;
  Accelerator& accelerator;
  const Transfers& transfers;
  const RunOptions& options;

  Stalls input_stalls() const { return {options.stall_seed, -1}; }
  Stalls output_stalls() const { return {options.stall_seed, -2}; }
};

Bytes run_through_dma(const Harness& harness, Bytes memory, std::vector<Cycles>& completions) {
  const Transfers& transfers = harness.transfers;
  const DmaJob job{.frames = harness.options.frames,
                   .output_address = round_up(std::ssize(memory), axi_page_bytes),
                   .read_stalls = harness.input_stalls(),
                   .write_stalls = harness.output_stalls()};
  memory.resize(job.output_address + job.frames * transfers.output.frame_bytes());
  Dram dram("dram", harness.kernel, std::move(memory),
            std::int64_t{transfers.max_burst_beats} * transfers.input.bus_bytes,
            transfers.dram_latency_cycles);
  AxiDma dma("dma", harness.kernel, transfers, job, harness.accelerator.input,
             harness.accelerator.output);
  dma.memory.bind(dram.socket);
  harness.kernel.run();
  ensure(dma.fault().empty(), dma.fault());
  completions = dma.completions();
  return {dram.contents().begin() + job.output_address, dram.contents().end()};
}

Bytes run_with_ideal_ports(const Harness& harness, const Bytes& images,
                           std::vector<Cycles>& completions) {
  const Kernel& kernel = harness.kernel;
  const PortLayout& input = harness.transfers.input;
  const PortLayout& output = harness.transfers.output;
  Bytes results;
  const auto source = [&, stalls = harness.input_stalls()]() mutable {
    for (std::int64_t word = 0; word < harness.options.frames * input.words(); ++word) {
      kernel.wait_until(word * harness.options.pace_cycles / input.words());
      harness.accelerator.input.send(
          {std::span(images).subspan(word * input.word_bytes(), input.word_bytes())});
      kernel.wait(1 + stalls.next());
    }
  };
  const auto sink = [&, stalls = harness.output_stalls()]() mutable {
    for (std::int64_t word = 1; word <= harness.options.frames * output.words(); ++word) {
      const auto data = harness.accelerator.output.receive().data;
      results.insert(results.end(), data.begin(), data.end());
      if (word % output.words() == 0) {
        completions.push_back(kernel.now() + 1 - harness.accelerator.input.first_handshake());
      }
      kernel.wait(1 + stalls.next());
    }
  };
  sc_core::sc_spawn(source, "source");
  sc_core::sc_spawn(sink, "sink");
  harness.kernel.run();
  return results;
}

void check_books(const Pipeline& pipeline, const Run& run, std::int64_t frames) {
  for (int index = 0; index < pipeline.size(); ++index) {
    const Activity& activity = run.nodes[index].activity;
    ensure(activity.total() == run.total_cycles, "a cycle went unaccounted");
    ensure(activity[StageState::Busy] == frames * pipeline.nodes[index].stage.frame_cycles(),
           "a stage did more or less work than its layer has");
  }
}

}  // namespace

Run run_dataflow(const Design& design, const Pipeline& pipeline, const RunOptions& options) {
  const Transfers& transfers = pipeline.transfers;
  Bytes images = pack_frames(transfers.input, options.images);
  images.resize(options.frames * transfers.input.frame_bytes());

  Kernel kernel(design.clock_mhz);
  Accelerator accelerator("accelerator", kernel, design, pipeline, options);
  std::optional<Waveforms> waveforms;
  if (!options.vcd.empty()) accelerator.add_traces(waveforms.emplace(options.vcd).file());

  Run run;
  const Harness harness{kernel, accelerator, transfers, options};
  const Bytes results = options.through_dma
                            ? run_through_dma(harness, std::move(images), run.completions)
                            : run_with_ideal_ports(harness, images, run.completions);
  if (waveforms) waveforms->save();
  run.total_cycles = kernel.now();
  run.nodes = accelerator.node_runs(run.total_cycles);
  run.deadlock = accelerator.deadlock();
  if (!run.deadlock.empty()) return run;

  check_books(pipeline, run, options.frames);
  if (!options.images.empty()) {
    const bool is_signed = design.arithmetic->output_format(design.network().size() - 1).is_signed;
    run.outputs = unpack_frames(transfers.output, is_signed, results);
  }
  return run;
}

}  // namespace dse
