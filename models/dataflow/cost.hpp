#pragma once

#include <array>

#include "models/dataflow/pipeline.hpp"

namespace dse::dataflow {

Resources fifo_cost(const Board& board, const Stream& stream, std::int64_t tokens);
/// The least that a FIFO of `tokens` or more takes, in LUT RAM and in block RAM.
std::array<Resources, 2> least_fifo_costs(const Board& board, Stream stream, std::int64_t tokens);
Resources skip_cost(const Board& board, const Stage& stage, const Stream& skip);

/// All of a link but its FIFO.
Resources windows_cost(const Board& board, const Link& link);
/// The stage alone, without its links.
Resources stage_cost(const Design& design, const Stage& stage);
/// The stage and the links into it.
Resources node_cost(const Design& design, const Node& node);

}  // namespace dse::dataflow
