#pragma once

#include <array>
#include <functional>
#include <optional>

#include "dse/architectures/dataflow/search/path.hpp"

namespace dse::dataflow {

// What a search looks for at each interval.

/// The fraction that a search may lose if it need not be exact.
inline constexpr double rough_tolerance = 0.02;

/// Minimises the sum of all resources' shares of the board.
Objective share_objective(const Board& board);
/// Minimises one resource. The share of the board only breaks ties.
Objective resource_objective(const Board& board, Resource resource);
/// Minimises the energy of a cycle. The stages of a design that is cheap for its interval work in
/// most cycles.
Objective energy_objective(const Energies& each);

/// Prices on the latency, from a small part of the design's size up to more than all of it.
inline constexpr std::array latency_prices{0.1, 0.4, 1.6};
/// `share` is that of the smallest design at `interval`.
Objective latency_objective(const Board& board, double share, Cycles interval, double price);

/// Returns the cost of a design with the fewest LUTs within a budget, if it finds one.
using FewestLuts = std::function<std::optional<Resources>(const Resources& budget, double to_beat)>;

/// Looks for a design that uses about equal shares of LUTs and of the other resources. Its size is
/// above `too_small`, and one of size `known` exists.
void balance(const Board& board, const Resources& budget, double too_small, double known,
             const FewestLuts& fewest_luts);

}  // namespace dse::dataflow
