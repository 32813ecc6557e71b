#include "dse/report/warnings.hpp"

#include <fmt/core.h>

#include <set>

#include "dse/search/verdict.hpp"
#include "models/hardware/calibration.hpp"
#include "sim/systems/simulation.hpp"

namespace dse {

std::vector<std::string> accuracy_warnings(const Plan& plan) {
  constexpr double alarming_drop = 0.1;
  std::set<std::string> warnings;
  for (const Variant& variant : plan.variants) {
    if (!variant.accuracy) continue;
    if (variant.accuracy->float_near_chance) {
      return {
          fmt::format("float's top-1 is {:.1f}%, near chance: the preprocessing is probably wrong; "
                      "check data.scale, data.mean and data.std",
                      100 * variant.accuracy->float_top1)};
    }
    if (variant.accuracy->drop() > alarming_drop) {
      warnings.insert(
          fmt::format("{} loses {:.1f} points of top-1; `dse infer` on one of its designs shows "
                      "which layers overflow",
                      variant.precision, 100 * variant.accuracy->drop()));
    }
  }
  return {warnings.begin(), warnings.end()};
}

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
