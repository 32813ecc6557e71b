#pragma once

#include "dse/emit/top.hpp"
#include "dse/emit/vectors.hpp"

namespace dse {

/// rtl/: dse_top, the modules that it needs, and its memory images.
Files rtl_project(const Design& design, const Pipeline& pipeline, const Top& top);

/// What `emit --to verilog` writes: the RTL, its testbench and vectors, and the way to Vivado.
Files verilog_project(const Design& design, const Golden& golden);

/// What `emit --to vectors` writes: vectors and a testbench for the user's own hardware.
Files vectors_project(const Design& design, const Golden& golden);

}  // namespace dse
