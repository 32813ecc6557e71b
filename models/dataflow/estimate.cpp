#include "models/dataflow/estimate.hpp"

#include <algorithm>
#include <limits>

#include "models/dataflow/clock.hpp"
#include "models/dataflow/cost.hpp"
#include "models/dataflow/events.hpp"
#include "models/dataflow/latency_chain.hpp"

namespace dse::dataflow {
namespace {

Cycles system_latency(const Transfers& dma, const Timing& timing, Cycles output_cycles) {
  // A port wider than the bus must wait for each whole word; a narrower one overlaps with the DMA.
  const auto word_cycles = [&](const PortLayout& port) {
    return port.bus_words() / port.words() * dma.cycles_per_beat;
  };
  const Cycles gathering = word_cycles(dma.input) - 1;
  const Cycles scattering = word_cycles(dma.output) - 1;
  const Cycles restarts = (dma.input_pieces(1) - 1) * dma.read_start_cycles();
  // If the input arrives more slowly than the pipeline's interval, the difference adds to latency.
  const Cycles arrival = (dma.input.words() - 1) * dma.cycles_per_beat + 1;
  const Cycles latency = timing.latency + std::max<Cycles>(arrival - timing.interval, 0);
  const Cycles last_word = dma.input.bus_words() > dma.input.words() || restarts == 0
                               ? latency + restarts
                               : std::max(latency, arrival + restarts);
  const Cycles first_word = dma.output.words() == 1 ? last_word : last_word - output_cycles + 1;
  return dma.read_start_cycles() + gathering +
         std::max(last_word + scattering + dma_write_gap_cycles + dma_write_delay_cycles,
                  first_word - 1 + dma.write_cycles(1));
}

}  // namespace

Figures estimate(const Design& design, const Pipeline& pipeline) {
  const Latencies latencies = chained_latencies(pipeline);
  Figures figures{.timing = {.latency = latencies.total},
                  .fmax_mhz = critical_path(*design.board, pipeline).path.fmax_mhz()};
  for (int index = 0; index < pipeline.size(); ++index) {
    const Node& node = pipeline.nodes[index];
    figures.nodes.push_back({latencies.nodes[index], node.frame_cycles(), node_cost(design, node)});
    figures.nodes.back().events =
        node_events(design, pipeline, node, figures.nodes.back().resources);
    figures.resources += figures.nodes.back().resources;
  }
  figures.add_up_events();
  Timing& timing = figures.timing;
  timing.interval = figures.nodes[figures.bottleneck()].interval;
  if (design.dma.is_absent) {
    timing = port_to_port(timing);
    return figures;
  }
  timing.system_interval = std::max(timing.interval, dma_interval(pipeline.transfers));
  for (const auto& [layer, tap] : pipeline.taps)
    timing.system_interval = std::max(timing.system_interval, dma_interval(tap));
  timing.system_latency = system_latency(pipeline.transfers, timing, figures.nodes.back().latency);
  for (const auto& [port, input] : pipeline.further_inputs) {
    timing.system_interval = std::max(timing.system_interval, dma_interval(input));
    timing.system_latency = std::max(timing.system_latency,
                                     system_latency(input, timing, figures.nodes.back().latency));
  }
  return figures;
}

Figures estimate(const Design& design) { return estimate(design, build_pipeline(design)); }

Cycles least_system_latency(const Design& design, Cycles latency) {
  if (design.dma.is_absent) return latency;
  // A longer interval hides more of the input's arrival, and a longer output starts sooner.
  constexpr Cycles endless = std::numeric_limits<Cycles>::max() / 2;
  return system_latency(plan_transfers(design, design.io), {latency, endless}, latency);
}

Cycles dma_interval(const Transfers& transfers) {
  const int frames = transfers.frames;
  return ceil_div(std::max(transfers.read_cycles(frames), transfers.write_cycles(frames)), frames);
}

}  // namespace dse::dataflow
