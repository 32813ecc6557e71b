#include "models/hardware/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "models/hardware/cost.hpp"

namespace dse {
namespace {

/// For each token or group of one image, a cycle counted from the first input beat.
using Schedule = std::vector<Cycles>;

/// When each token is there for its reader, given when the sender started it.
Schedule arrivals(const Link& link, const Schedule& starts) {
  const Cycles round_trip = link.round_trip_cycles();
  const Cycles load = link.buffer.load_cycles();
  Schedule arrived(starts.size());
  Cycles previous = 0;
  for (std::size_t token = 0; token < starts.size(); ++token) {
    previous = std::max(starts[token] + round_trip, previous + load);
    arrived[token] = previous;
  }
  // A wired stage starts on a token in the cycle that would have loaded it.
  if (link.buffer.wired) {
    for (Cycles& cycle : arrived) --cycle;
  }
  return arrived;
}

/// Delays each group of a stage until its input is there.
void wait_for_input(const LineBuffer& buffer, const Schedule& arrived, Schedule& starts) {
  const std::int64_t tokens = buffer.stream.tokens();
  auto start = starts.begin();
  for (std::int64_t earlier = 0; start != starts.end(); earlier += tokens) {
    for (int row = 0; row < buffer.scan.rows.groups; ++row) {
      for (int column = 0; column < buffer.scan.columns.groups; ++column, ++start) {
        *start = std::max(*start, arrived[earlier + buffer.tokens_needed(row, column) - 1]);
      }
    }
  }
}

/// Delays each group until the one before has ended, and the FIFOs have room for its result.
void wait_for_turn(const Pipeline& pipeline, int index, Schedule& starts) {
  std::vector<std::pair<std::size_t, Cycles>> spacings{
      {1, pipeline.nodes[index].stage.group_cycles()}};
  for (const Node& reader : pipeline.nodes) {
    for (const Link& link : reader.inputs) {
      if (link.source == index) spacings.emplace_back(link.fifo_tokens, link.round_trip_cycles());
    }
  }
  for (std::size_t group = 1; group < starts.size(); ++group) {
    for (const auto& [back, cycles] : spacings) {
      if (group >= back) starts[group] = std::max(starts[group], starts[group - back] + cycles);
    }
  }
}

/// Follows one image's critical path. It takes readers to keep up, which the line buffers are sized
/// for; what is lost when they do not is the estimate's error.
void time_one_image(const Pipeline& pipeline, Figures& figures) {
  std::vector<Schedule> starts(pipeline.size());
  for (int index = 0; index + 1 < pipeline.size(); ++index) {
    const Node& node = pipeline.nodes[index];
    const Stream& output = node.stage.output;
    starts[index].resize(output.tokens());
    for (const Link& link : node.inputs) {
      wait_for_input(link.buffer, arrivals(link, starts[link.source]), starts[index]);
    }
    wait_for_turn(pipeline, index, starts[index]);
    figures.nodes[index].latency = starts[index].back() - starts[index].front() +
                                   output.token_cycles() + output.pipeline_cycles;
  }

  // The last word leaves its register in the cycle after its last slice.
  Link last = pipeline.nodes.back().inputs.front();
  last.buffer.wired = false;
  const Schedule& sent = starts[last.source];
  const Cycles first_slice = sent.front() + last.stream.beat_cycles + last.stream.pipeline_cycles;
  figures.timing.latency = arrivals(last, sent).back() + 1;
  figures.nodes.back().latency = figures.timing.latency - first_slice;
}

Cycles system_latency(const Transfers& dma, Cycles latency, Cycles output_cycles) {
  // A port that is wider than the bus waits for all of a word; a stream overlaps with the DMA.
  const Cycles gathering = dma.input.bus_words() / dma.input.words() - 1;
  const Cycles scattering = dma.output.bus_words() / dma.output.words() - 1;
  const Cycles restarts = (dma.input_pieces(1) - 1) * dma.read_start_cycles();
  const Cycles last_word =
      std::max(latency + (gathering > 0 ? restarts : 0), dma.input.words() + restarts);
  const Cycles first_word = dma.output.words() == 1 ? last_word : last_word - output_cycles + 1;
  return dma.read_start_cycles() + gathering +
         std::max(last_word + scattering + dma_write_gap_cycles + dma_write_delay_cycles,
                  first_word - 1 + dma.write_cycles(1));
}

}  // namespace

int Figures::bottleneck() const {
  return static_cast<int>(std::ranges::max_element(nodes, {}, &NodeFigures::interval) -
                          nodes.begin());
}

Figures estimate(const Design& design, const Pipeline& pipeline) {
  Figures figures;
  for (const Node& node : pipeline.nodes) {
    figures.nodes.push_back(
        {.interval = node.frame_cycles(), .resources = node_cost(design, node)});
    figures.resources += figures.nodes.back().resources;
  }
  time_one_image(pipeline, figures);

  Timing& timing = figures.timing;
  timing.interval = figures.nodes[figures.bottleneck()].interval;
  timing.system_interval = std::max(timing.interval, dma_interval(pipeline.transfers));
  timing.system_latency =
      system_latency(pipeline.transfers, timing.latency, figures.nodes.back().latency);
  return figures;
}

Figures estimate(const Design& design) { return estimate(design, build_pipeline(design)); }

Resources budget(const Design& design) {
  Resources available;
  for (const Resource resource : all_resources) {
    // The margin keeps 0.29 x 100 from rounding down to 28.
    const double share = static_cast<double>(design.board->capacity[resource]) * design.utilization;
    available[resource] = static_cast<std::int64_t>(std::floor(share + 1e-6));
  }
  return available;
}

double load(const Resources& used, const Resources& available, Resource resource) {
  return static_cast<double>(used[resource]) /
         std::max(static_cast<double>(available[resource]), 0.5);
}

std::optional<Resource> worst_excess(const Resources& used, const Resources& available) {
  const Resource worst = std::ranges::max(
      all_resources, {}, [&](Resource resource) { return load(used, available, resource); });
  return used[worst] > available[worst] ? std::optional(worst) : std::nullopt;
}

Cycles dma_interval(const Transfers& transfers) {
  const int frames = transfers.frames;
  return ceil_div(std::max(transfers.read_cycles(frames), transfers.write_cycles(frames)), frames);
}

}  // namespace dse
