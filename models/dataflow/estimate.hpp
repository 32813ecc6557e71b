#pragma once

#include <vector>

#include "models/dataflow/pipeline.hpp"
#include "models/device/figures.hpp"

namespace dse::dataflow {

Figures estimate(const Design& design, const Pipeline& pipeline);
Figures estimate(const Design& design);

/// The least latency from DRAM to DRAM of a design that takes `latency` from port to port.
Cycles least_system_latency(const Design& design, Cycles latency);

/// The shortest interval at which the DMA can move frames.
Cycles dma_interval(const Transfers& transfers);

}  // namespace dse::dataflow
