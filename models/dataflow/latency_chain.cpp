#include "models/dataflow/latency_chain.hpp"

#include <algorithm>
#include <utility>

namespace dse::dataflow {
namespace {

constexpr int most_rounds = 8;

/// For each token or group of one image, a cycle counted from the first input beat.
using Schedule = std::vector<Cycles>;

/// The start of each token that a link takes. Of a stage's pieces, only the last sends one.
std::span<Cycles> sent_to(const Link& link, std::vector<Schedule>& starts) {
  return std::span(starts[link.source]).last(link.stream.tokens());
}

/// Maps each token's start cycle to the cycle when it is loaded, if the line buffer never fills.
Schedule loaded(const Link& link, std::span<const Cycles> sent) {
  Schedule tokens(sent.begin(), sent.end());
  const Cycles round_trip = link.round_trip_cycles();
  const Cycles load = link.buffer.load_cycles();
  Cycles previous = 0;
  for (Cycles& cycle : tokens) previous = cycle = std::max(cycle + round_trip, previous + load);
  return tokens;
}

/// Loads a link's tokens in order, each once the reader has freed room for it in the line buffer.
class Loader {
 public:
  Loader(Cycles group_cycles, const Link& link, std::span<const Cycles> sent, const Schedule& read)
      : buffer_(link.buffer),
        sent_(sent),
        read_(read),
        round_trip_(link.round_trip_cycles()),
        load_cycles_(link.buffer.load_cycles()),
        group_cycles_(group_cycles),
        row_tokens_(link.buffer.stream.token_columns()) {}

  /// Returns the cycle by which `tokens` tokens are loaded. `tokens` must never decrease.
  Cycles through(std::int64_t tokens) {
    for (; token_ < tokens; ++token_)
      done_ = std::max(sent_[token_] + round_trip_, std::max(done_, room()) + load_cycles_);
    return done_;
  }

 private:
  /// Room is freed and taken in whole rows.
  Cycles room() {
    if (buffer_.wired) return read_[token_];
    if (token_ == next_row_token_) {
      next_row_token_ += row_tokens_;
      const std::int64_t rows = buffer_.rows_through(token_) - buffer_.ring_rows;
      while (buffer_.rows_released(groups_done_) < rows)
        groups_done_ += buffer_.scan.columns.groups;
    }
    return groups_done_ > 0 ? read_[groups_done_ - 1] + group_cycles_ : 0;
  }

  const LineBuffer& buffer_;
  std::span<const Cycles> sent_;
  const Schedule& read_;
  Cycles round_trip_;
  Cycles load_cycles_;
  Cycles group_cycles_;
  int row_tokens_;
  std::int64_t token_ = 0;
  std::int64_t next_row_token_ = 0;
  std::int64_t groups_done_ = 0;
  Cycles done_ = 0;
};

/// The tokens that a buffer's groups need are the sum of a term for the row and one for the column.
class Needs {
 public:
  explicit Needs(const LineBuffer& buffer) : buffer_(buffer) {
    for (int column = 0; column < buffer.scan.columns.groups; ++column)
      by_column_.push_back(buffer.tokens_needed(0, column) - buffer.tokens_needed(0, 0));
  }

  /// Calls `visit(a group's start, the tokens that it needs)` for each group in turn.
  void for_each(Schedule& starts, const auto& visit) const {
    auto start = starts.begin();
    for (std::int64_t earlier = 0; start != starts.end(); earlier += buffer_.stream.tokens()) {
      for (int row = 0; row < buffer_.scan.rows.groups; ++row) {
        const std::int64_t first = earlier + buffer_.tokens_needed(row, 0);
        for (const std::int64_t further : by_column_) visit(*start++, first + further);
      }
    }
  }

 private:
  const LineBuffer& buffer_;
  std::vector<std::int64_t> by_column_;
};

/// Delays each group of a stage until its input has arrived.
void wait_for_input(const LineBuffer& buffer, const Schedule& arrived, Schedule& starts) {
  // A wired stage has no line buffer to load, so it starts on a token one cycle earlier.
  const Cycles head_start = buffer.wired ? 1 : 0;
  Needs(buffer).for_each(starts, [&](Cycles& start, std::int64_t tokens) {
    start = std::max(start, arrived[tokens - 1] - head_start);
  });
}

/// A link that splits its beats into slices cannot load far ahead while its join waits for another
/// input. The link's load rate then limits the join.
void wait_for_narrowing(const Node& join, const Link& link, std::span<const Cycles> sent,
                        Schedule& starts) {
  Loader loader(join.stage.group_cycles(), link, sent, starts);
  Cycles turn = 0;
  Needs(link.buffer).for_each(starts, [&](Cycles& start, std::int64_t tokens) {
    start = std::max({start, turn, loader.through(tokens)});
    turn = start + join.stage.group_cycles();
  });
}

/// Follows a stage that sends all of one input, a beat at a time, and then all of the next.
void take_turns(const Node& node, std::vector<Schedule>& starts) {
  auto beat = starts[node.stage.layer].begin();
  Cycles turn = 0;
  for (const Link& link : node.inputs) {
    const int pixel_beats = link.buffer.channel_folds();
    Schedule pixels(link.stream.tensor.pixels());
    Loader loader(pixel_beats, link, sent_to(link, starts), pixels);
    for (std::int64_t pixel = 0; pixel < std::ssize(pixels); ++pixel) {
      turn = pixels[pixel] = std::max(turn, loader.through(link.buffer.tokens_needed(pixel)));
      for (int fold = 0; fold < pixel_beats; ++fold) *beat++ = turn++;
    }
  }
}

/// Two stages with a direct link between them start together.
void wait_for_partner(std::span<const Cycles> partner, std::span<Cycles> starts) {
  std::ranges::transform(starts, partner, starts.begin(), std::ranges::max);
}

/// What keeps the groups of a stage apart.
struct Spacing {
  Cycles group_cycles = 0;
  /// For each pinned FIFO that it fills: its tokens, and the round trip of a credit.
  std::vector<std::pair<std::size_t, Cycles>> credits;
};
using Spacings = std::vector<Spacing>;  ///< by node

Spacings spacings_of(const Pipeline& pipeline) {
  Spacings spacings;
  for (const Node& node : pipeline.nodes) spacings.push_back({node.stage.group_cycles()});
  for (const Node& reader : pipeline.nodes) {
    for (const Link& link : reader.inputs) {
      if (link.is_pinned && pipeline.nodes[link.source].stage.pieces == 1)
        spacings[link.source].credits.emplace_back(link.fifo_tokens, link.round_trip_cycles());
    }
  }
  return spacings;
}

/// Delays each group until the previous group has ended, and every pinned FIFO has a free credit.
void wait_for_turn(const Spacing& spacing, Schedule& starts) {
  const Cycles group_cycles = spacing.group_cycles;
  Cycles turn = 0;
  for (std::size_t group = 0; group < starts.size(); ++group) {
    for (const auto& [tokens, round_trip] : spacing.credits) {
      if (group >= tokens) turn = std::max(turn, starts[group - tokens] + round_trip);
    }
    turn = std::max(turn, starts[group]);
    starts[group] = turn;
    turn += group_cycles;
  }
}

/// A tap's port takes tokens as they come, and applies backpressure to a faster sender.
void wait_for_tap(const Link& link, std::span<Cycles> sent) {
  const Schedule taken = loaded(link, sent);
  for (std::int64_t token = link.fifo_tokens; token < std::ssize(sent); ++token) {
    sent[token] = std::max(sent[token], taken[token - link.fifo_tokens]);
  }
}

void wait_for_inputs(const Node& node, std::vector<Schedule>& starts, Schedule& own) {
  for (const Link& link : node.inputs) {
    if (link.is_direct)
      wait_for_partner(sent_to(link, starts), own);
    else
      wait_for_input(link.buffer, loaded(link, sent_to(link, starts)), own);
  }
  for (const Link& link : node.inputs) {
    if (node.inputs.size() > 1 && link.buffer.slices_per_beat > 1)
      wait_for_narrowing(node, link, sent_to(link, starts), own);
  }
}

/// `starts` has a schedule for each node but the last.
void pass_forward(const Pipeline& pipeline, const Spacings& spacings,
                  std::vector<Schedule>& starts) {
  for (int index = 0; index < std::ssize(starts); ++index) {
    if (pipeline.nodes[index].stage.kind == StageKind::Unpack)
      wait_for_turn(spacings[index], starts[index]);
  }
  for (int index = 0; index < std::ssize(starts); ++index) {
    const Node& node = pipeline.nodes[index];
    if (node.stage.is_port()) continue;
    if (node.stage.scan.takes_turns)
      take_turns(node, starts);
    else
      wait_for_inputs(node, starts, starts[index]);
    wait_for_turn(spacings[index], starts[index]);
  }
}

void pass_back(const Pipeline& pipeline, const Spacings& spacings, std::vector<Schedule>& starts) {
  for (auto index = static_cast<int>(starts.size()); index-- > 1;) {
    const Node& reader = pipeline.nodes[index];
    if (reader.stage.kind == StageKind::Pack) {
      wait_for_tap(reader.inputs.front(), sent_to(reader.inputs.front(), starts));
      continue;
    }
    wait_for_turn(spacings[index], starts[index]);
    // The FIFOs of outputs that take turns hold all that has to wait.
    if (reader.stage.scan.takes_turns) continue;
    for (const Link& link : reader.inputs) {
      const std::span<Cycles> sent = sent_to(link, starts);
      if (link.is_direct) {
        wait_for_partner(starts[index], sent);
        continue;
      }
      Loader loader(reader.stage.group_cycles(), link, sent, starts[index]);
      for (std::int64_t token = link.fifo_tokens; token < std::ssize(sent); ++token) {
        sent[token] = std::max(sent[token], loader.through(token - link.fifo_tokens + 1));
      }
    }
  }
}

}  // namespace

Latencies chained_latencies(const Pipeline& pipeline) {
  std::vector<Schedule> starts;
  for (const Node& node : std::span(pipeline.nodes).first(pipeline.size() - 1))
    starts.emplace_back(node.stage.output.tokens() * node.stage.pieces);
  const Spacings spacings = spacings_of(pipeline);
  pass_forward(pipeline, spacings, starts);
  const Link& last = pipeline.nodes.back().inputs.front();
  const std::span<const Cycles> last_starts = sent_to(last, starts);
  bool may_change =
      !pipeline.taps.empty() ||
      std::ranges::any_of(pipeline.nodes, [](const Node& node) { return node.inputs.size() > 1; });
  for (int round = 0; round < most_rounds && may_change; ++round) {
    const Cycles before = last_starts.back();
    pass_back(pipeline, spacings, starts);
    pass_forward(pipeline, spacings, starts);
    may_change = last_starts.back() != before;
  }

  // The last word leaves its register in the cycle after its last slice.
  Latencies latencies{.total = loaded(last, last_starts).back() + 1};
  for (int index = 0; index < std::ssize(starts); ++index) {
    const Stream& output = pipeline.nodes[index].stage.output;
    if (pipeline.nodes[index].stage.kind == StageKind::Pack) {
      const Link& link = pipeline.nodes[index].inputs.front();
      starts[index] = loaded(link, sent_to(link, starts));
    }
    latencies.nodes.push_back(starts[index].back() - starts[index].front() + output.token_cycles() +
                              pipeline.nodes[index].stage.own_pipeline_cycles());
  }
  const Cycles first_slice =
      last_starts.front() + last.stream.beat_cycles + last.stream.pipeline_cycles;
  latencies.nodes.push_back(latencies.total - 1 - first_slice);
  if (pipeline.has_port_slices) latencies.total += 2;
  return latencies;
}

}  // namespace dse::dataflow
