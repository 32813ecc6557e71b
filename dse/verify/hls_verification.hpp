#pragma once

#include "dse/verify/verification.hpp"

namespace dse {

/// Runs an hls4ml design's SystemC model on the golden frames, at full speed and then under random
/// stalls, and compares every layer's values with the golden ones.
Verification verify_hls(const Design& design, const Golden& golden);

}  // namespace dse
