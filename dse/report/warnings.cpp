#include "dse/report/warnings.hpp"

#include <fmt/core.h>

#include "dse/search/verdict.hpp"
#include "models/hardware/calibration.hpp"
#include "sim/systems/simulation.hpp"

namespace dse {

std::optional<std::string> clock_warning(const Design& design) {
  if (design.clock_mhz <= validated_clock_mhz) return std::nullopt;
  return fmt::format("the clock of {:g} MHz is unvalidated: logic delays were checked for {:g} MHz",
                     design.clock_mhz, validated_clock_mhz);
}

std::vector<std::string> hardware_warnings(const Design& design) {
  std::vector<std::string> warnings;
  if (const auto clock = clock_warning(design)) warnings.push_back(*clock);
  if (const auto excess = explain_excess(design, estimate(design)))
    warnings.push_back("the design does not fit: " + *excess);
  const auto outcome = simulate(design);
  if (const auto* deadlock = std::get_if<Deadlock>(&outcome))
    warnings.push_back("the design deadlocks; " + deadlock->advice);
  return warnings;
}

}  // namespace dse
