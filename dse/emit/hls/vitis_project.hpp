#pragma once

#include "dse/emit/files.hpp"
#include "models/hardware/design.hpp"

namespace dse {

/// What `emit --to hls` writes: a Vitis HLS project, with `images` as its testbench's. The design
/// may be in float. Throws InputError.
Files vitis_project(const Design& design, const Batch& images);

}  // namespace dse
