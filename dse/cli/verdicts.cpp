#include "dse/cli/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "dse/report/cells.hpp"
#include "models/support/error.hpp"

namespace dse {
namespace {

const Variant& least_lossy(const std::vector<const Variant*>& variants) {
  return *std::ranges::min(variants, {}, [](const Variant* variant) {
    return std::pair(variant->verdict, loss_of(*variant));
  });
}

/// The fastest of a plan's designs of one architecture that fits, has Verilog and meets the limits.
std::optional<double> least_latency_us(const Plan& plan, const Architecture* architecture) {
  std::optional<double> least;
  for (const Variant& variant : plan.variants) {
    if (&variant.design->architecture() != architecture) continue;
    if (const std::optional<double> own = variant.space->quick_latency_us(variant, plan.limits))
      least = std::min(least.value_or(HUGE_VAL), *own);
  }
  return least;
}

/// Suggests another architecture, if the study has only the default one and the other would fit.
std::string last_resort(const Arguments& arguments, const Plan& plan) {
  const Architecture* usual = architectures().front();
  const auto is_usual = [&](const Variant& variant) {
    return &variant.design->architecture() == usual;
  };
  if (!std::ranges::all_of(plan.variants, is_usual)) return "";
  for (const Architecture* other : architectures()) {
    if (other->last_resort.empty()) continue;
    std::vector<std::string> overrides = arguments.overrides;
    overrides.push_back(fmt::format("architecture=[{}, {}]", usual->name, other->name));
    try {
      if (const auto latency_us =
              least_latency_us(rehearse_plan(arguments.file, overrides), other)) {
        return fmt::format("\n{} does fit, at about {} us for an image. Add --set '{}'",
                           other->last_resort, readable(*latency_us), overrides.back());
      }
    } catch (const InputError&) {  // the study has keys that this architecture refuses
    }
  }
  return "";
}

}  // namespace

SweepVerdict sweep_verdict(const Plan& plan, const Sweep& result) {
  if (const std::optional<std::size_t>& recommended = result.highlights.recommended) {
    const Variant& variant = *result.front[*recommended].variant;
    if (!variant.fidelity || variant.verdict == Verdict::Faithful) return {};
    return {
        .warning =
            (variant.verdict == Verdict::Lossy ? "the recommended design is not faithful: " : "") +
            plan.explain(variant)};
  }
  std::vector<const Variant*> variants;
  for (const Point& point : result.front) {
    if (!point.is_passed_over()) variants.push_back(point.variant);
  }
  if (variants.empty() || least_lossy(variants).verdict < Verdict::Lost) return {};
  const Variant& best = least_lossy(variants);
  return {.failure = fmt::format(
              "no design is recommended, since {}{}",
              best.verdict == Verdict::Lost ? "none that fits computes the model: " : "",
              plan.explain(best))};
}

std::string empty_front_failure(const Arguments& arguments, const Plan& plan, const Sweep& result) {
  if (result.nothing_fits) return result.failure + last_resort(arguments, plan);
  std::vector<const Variant*> variants;
  for (const Variant& variant : plan.variants) variants.push_back(&variant);
  const Variant& best = least_lossy(variants);
  const bool is_for_fidelity = best.fidelity && missed_fidelity_limit(*best.fidelity, plan.limits);
  return is_for_fidelity ? fmt::format("{}\n{}", result.failure, plan.explain(best))
                         : result.failure;
}

}  // namespace dse
