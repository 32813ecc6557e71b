#pragma once

#include <cstdint>
#include <vector>

#include "models/dataflow/branch_lag.hpp"

namespace dse::dataflow {

/// How a stage takes an input. With a Direct link it has no FIFO and no line buffer there: it
/// starts together with the sender, and takes each beat as it is computed. The sender then waits
/// for all that the stage would wait for.
enum class Coupling : std::uint8_t { Fifo, Direct, DirectIfUnrolled };

/// What the network and the pinned FIFOs settle about one input of a layer, whatever the foldings.
struct LinkPlan {
  int source = 0;
  /// The input is a skip, which `source` does not compute but takes out of its own windows.
  bool is_carried = false;
  bool feeds_skip = false;  ///< such a skip is taken out of this input's windows
  Coupling coupling = Coupling::Fifo;
  BranchLag lag;
};

using LinkPlans = std::vector<std::vector<LinkPlan>>;  ///< by layer and port

LinkPlans plan_links(const Design& design);

/// The depth that `choice` gives a FIFO; 0 if it is open.
int pinned_pixels(const LayerHardware& choice, std::size_t port);

}  // namespace dse::dataflow
