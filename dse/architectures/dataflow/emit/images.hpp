#pragma once

#include <string>
#include <vector>

#include "models/dataflow/pipeline.hpp"

namespace dse::dataflow {

// The contents of a Matrix stage's memories.

/// Returns a $readmemh file for each of a stage's weight memories, unless they are URAM.
std::vector<std::string> weight_images(const Design& design, const Stage& stage);
std::string bias_image(const Design& design, const Stage& stage);

bool is_loaded_at_run_time(const Design& design, const Stage& stage);
bool has_weights_port(const Design& design, const Pipeline& pipeline);
/// What the weights port takes after a reset, layer by layer, as 32-bit words in hexadecimal.
std::vector<std::string> run_time_weights(const Design& design, const Pipeline& pipeline);

}  // namespace dse::dataflow
