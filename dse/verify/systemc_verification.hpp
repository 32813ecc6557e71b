#pragma once

#include "dse/verify/verification.hpp"

namespace dse {

/// Runs a design's SystemC model on the golden frames, and on the first few again under random
/// stalls. Compares every layer's values, and those of the ports, with the golden ones.
Verification verify_systemc(const Design& design, const Golden& golden);

}  // namespace dse
