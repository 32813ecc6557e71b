#pragma once

#include <string>

#include "dse/emit/instance.hpp"
#include "models/dataflow/pipeline.hpp"

namespace dse::dataflow {

// The module instances that dse_top is wired from, each with its parameters but no ports yet.

/// The prefix of the names of a node's instances, signals and files, such as "l3_conv2".
std::string node_prefix(const Design& design, const Pipeline& pipeline, int node);

/// The name of a tap's AXI4-Stream.
std::string tap_port(int layer);

Instance fifo_module(const Board& board, const Link& link, std::string name);
Instance windows_module(const Design& design, const Node& node, const Link& link, std::string name);
Instance skip_module(const Node& node, const Stream& skip, std::string name);
Instance weights_module(const Board& board, const WeightBanks& banks, Cuts cuts,
                        const std::string& prefix);
Instance unit_module(const Design& design, const Transfers& transfers, const Node& node,
                     const std::string& prefix);
Instance activation_module(const Design& design, const Stage& stage, const Requantiser& requantiser,
                           const std::string& prefix);

}  // namespace dse::dataflow
