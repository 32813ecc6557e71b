#pragma once

#include <cstdint>

#include "dse/emit/files.hpp"
#include "models/hardware/pipeline.hpp"

namespace dse {

/// tb/: a self-checking testbench around dse_top, for `golden_frames` frames in vectors/. Monitors
/// watch the stages of our own Verilog; without them it suits any hardware with the same ports.
Files testbench(const Design& design, const Pipeline& pipeline, std::int64_t golden_frames,
                bool has_monitors);

}  // namespace dse
