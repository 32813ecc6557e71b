#include "sim/core/run_options.hpp"

#include <algorithm>

#include "models/support/integers.hpp"

namespace dse {

std::int64_t frames_for_steady_state(Cycles interval) {
  // The first frame finds the hardware idle, so the gap to measure is between the second and the
  // third. Short frames queue up in the FIFOs, and leave in a pattern that only a longer run
  // averages out.
  return std::clamp<std::int64_t>(4000 / interval, 3, 256);
}

Cycles steady_interval(const std::vector<Cycles>& completions) {
  const auto gaps = std::max<std::int64_t>((std::ssize(completions) - 1) / 2, 1);
  // Round up, unless the excess is small enough to come from a cut-off pattern of gaps.
  return ceil_div(completions.back() - *(completions.end() - 1 - gaps) - gaps / 10, gaps);
}

}  // namespace dse
