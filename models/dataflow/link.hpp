#pragma once

#include <cstdint>
#include <vector>

#include "models/dataflow/link_plan.hpp"
#include "models/dataflow/stage.hpp"

namespace dse::dataflow {

/// Returns a FIFO depth at which a reader that keeps up never stalls the sender. It covers the
/// tokens in the sender's pipeline and, at a join, those that wait for the other branch.
std::int64_t sufficient_fifo_tokens(const Stream& stream, const BranchLag& lag = {});

/// The FIFO and the line buffer that feed one input of a stage.
struct Link {
  int source = 0;           ///< the sending stage
  bool is_carried = false;  ///< it takes the sender's Node::skip, and not its output
  bool is_direct = false;   ///< it has no FIFO; see Coupling
  Stream stream;
  std::int64_t fifo_tokens = 1;
  bool is_pinned = false;  ///< the design sets the FIFO's depth
  LineBuffer buffer;
  int delay_cycles = 0;  ///< after the windows, to meet those of a direct link

  std::int64_t fifo_pixels() const { return fifo_tokens * stream.beat.pixels(); }
  /// The credit round trip: from a group's start until the FIFO space that it reserved is free.
  Cycles round_trip_cycles() const;
  /// The cycles to load one frame into the line buffer.
  Cycles loading_cycles() const { return stream.tokens() * buffer.load_cycles(); }
  /// The cycles from the reader's step until the link has its values.
  int window_cycles() const;
  /// The shortest interval that the link allows.
  Cycles frame_cycles() const;
};

/// `fifo_pixels` is 0 where the design leaves the depth open.
Link make_link(const Platform& platform, const Stream& stream, const Stage& reader, int fifo_pixels,
               const LinkPlan& plan);

}  // namespace dse::dataflow
