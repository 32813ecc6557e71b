#include "models/hardware/critical_path.hpp"

#include <algorithm>
#include <utility>

namespace dse {
namespace {

constexpr int most_rounds = 8;

/// For each token or group of one image, a cycle counted from the first input beat.
using Schedule = std::vector<Cycles>;

/// When each token has been loaded, given when it was started and the earliest that it had room.
Schedule loaded(const Link& link, const Schedule& starts, Schedule room = {}) {
  const Cycles round_trip = link.round_trip_cycles();
  const Cycles load = link.buffer.load_cycles();
  room.resize(starts.size());
  Cycles previous = 0;
  for (std::size_t token = 0; token < starts.size(); ++token) {
    previous = room[token] =
        std::max(starts[token] + round_trip, std::max(previous, room[token]) + load);
  }
  return room;
}

/// When the line buffer has room for each token, given when its reader starts each group.
Schedule room_times(const Node& reader, const Link& link, const Schedule& starts) {
  if (link.buffer.wired) return starts;
  Schedule room(link.stream.tokens());
  std::int64_t groups_done = 0;
  for (std::int64_t token = 0; token < std::ssize(room); ++token) {
    const std::int64_t rows = link.buffer.rows_through(token) - link.buffer.ring_rows;
    while (link.buffer.rows_released(groups_done) < rows) ++groups_done;
    if (groups_done > 0) room[token] = starts[groups_done - 1] + reader.stage.group_cycles();
  }
  return room;
}

/// Delays each group of a stage until its input is there.
void wait_for_input(const LineBuffer& buffer, const Schedule& arrived, Schedule& starts) {
  // A wired stage starts on a token in the cycle that would have loaded it.
  const Cycles head_start = buffer.wired ? 1 : 0;
  const std::int64_t tokens = buffer.stream.tokens();
  auto start = starts.begin();
  for (std::int64_t earlier = 0; start != starts.end(); earlier += tokens) {
    for (int row = 0; row < buffer.scan.rows.groups; ++row) {
      for (int column = 0; column < buffer.scan.columns.groups; ++column, ++start) {
        *start =
            std::max(*start, arrived[earlier + buffer.tokens_needed(row, column) - 1] - head_start);
      }
    }
  }
}

/// Delays each group until the one before has ended, and a shallow FIFO has passed its tokens on.
void wait_for_turn(const Pipeline& pipeline, int index, Schedule& starts) {
  std::vector<std::pair<std::size_t, Cycles>> spacings{
      {1, pipeline.nodes[index].stage.group_cycles()}};
  for (const Node& reader : pipeline.nodes) {
    for (const Link& link : reader.inputs) {
      if (link.source == index && link.is_pinned)
        spacings.emplace_back(link.fifo_tokens, link.round_trip_cycles());
    }
  }
  for (std::size_t group = 1; group < starts.size(); ++group) {
    for (const auto& [back, cycles] : spacings) {
      if (group >= back) starts[group] = std::max(starts[group], starts[group - back] + cycles);
    }
  }
}

/// `starts` has a schedule for each node but the last.
void pass_forward(const Pipeline& pipeline, std::vector<Schedule>& starts) {
  for (int index = 0; index < std::ssize(starts); ++index) {
    for (const Link& link : pipeline.nodes[index].inputs) {
      wait_for_input(link.buffer, loaded(link, starts[link.source]), starts[index]);
    }
    wait_for_turn(pipeline, index, starts[index]);
  }
}

void pass_back(const Pipeline& pipeline, std::vector<Schedule>& starts) {
  for (auto index = static_cast<int>(starts.size()); index-- > 1;) {
    const Node& reader = pipeline.nodes[index];
    wait_for_turn(pipeline, index, starts[index]);
    for (const Link& link : reader.inputs) {
      Schedule& sent = starts[link.source];
      const Schedule freed = loaded(link, sent, room_times(reader, link, starts[index]));
      for (std::int64_t token = link.fifo_tokens; token < std::ssize(sent); ++token) {
        sent[token] = std::max(sent[token], freed[token - link.fifo_tokens]);
      }
    }
  }
}

}  // namespace

Latencies critical_path(const Pipeline& pipeline) {
  std::vector<Schedule> starts;
  for (int index = 0; index + 1 < pipeline.size(); ++index)
    starts.emplace_back(pipeline.nodes[index].stage.output.tokens());
  pass_forward(pipeline, starts);
  bool may_change =
      std::ranges::any_of(pipeline.nodes, [](const Node& node) { return node.inputs.size() > 1; });
  for (int round = 0; round < most_rounds && may_change; ++round) {
    const Cycles before = starts.back().back();
    pass_back(pipeline, starts);
    pass_forward(pipeline, starts);
    may_change = starts.back().back() != before;
  }

  // The last word leaves its register in the cycle after its last slice.
  const Link& last = pipeline.nodes.back().inputs.front();
  Latencies latencies{.total = loaded(last, starts.back()).back() + 1};
  for (int index = 0; index < std::ssize(starts); ++index) {
    const Stream& output = pipeline.nodes[index].stage.output;
    latencies.nodes.push_back(starts[index].back() - starts[index].front() + output.token_cycles() +
                              output.pipeline_cycles);
  }
  const Cycles first_slice =
      starts.back().front() + last.stream.beat_cycles + last.stream.pipeline_cycles;
  latencies.nodes.push_back(latencies.total - 1 - first_slice);
  return latencies;
}

}  // namespace dse
