#pragma once

#include <vector>

#include "models/hardware/calibration.hpp"
#include "models/hardware/design.hpp"

namespace dse {

/// The seeded designs that a fabric is calibrated on. They are small, to be quick to synthesise,
/// and share no network with the examples.
std::vector<Design> calibration_designs(Fabric fabric);

}  // namespace dse
