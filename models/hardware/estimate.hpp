#pragma once

#include <optional>
#include <vector>

#include "models/hardware/pipeline.hpp"

namespace dse {

struct Timing {
  Cycles latency = 0;   ///< one image on idle hardware, from first input beat to last output beat
  Cycles interval = 0;  ///< between images, in steady state
  Cycles system_latency = 0;  ///< the same from DRAM to DRAM
  Cycles system_interval = 0;

  auto operator<=>(const Timing&) const = default;
};

struct NodeFigures {
  Cycles latency = 0;   ///< from its first step on an image until its last result is out
  Cycles interval = 0;  ///< the shortest that it allows
  Resources resources;
};

/// What a design takes, as estimated or as simulated.
struct Figures {
  Timing timing;
  Resources resources;
  std::vector<NodeFigures> nodes;

  /// The node with the longest interval.
  int bottleneck() const;
};

Figures estimate(const Design& design, const Pipeline& pipeline);
Figures estimate(const Design& design);

/// The board's capacity, less the share that the design may not take.
Resources budget(const Design& design);

/// What is used of a resource over what is available. Any use of one that is absent is above 1.
double load(const Resources& used, const Resources& available, Resource resource);

/// The resource that is furthest over budget; nothing if all fit.
std::optional<Resource> worst_excess(const Resources& used, const Resources& available);

/// The shortest interval at which the DMA can move frames.
Cycles dma_interval(const Transfers& transfers);

}  // namespace dse
