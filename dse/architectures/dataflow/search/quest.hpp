#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "dse/architectures/dataflow/search/path.hpp"

namespace dse::dataflow {

struct PathResult {
  std::optional<Path> path;
  /// A lower bound on the designs that the search skipped. It is infinite if the search was exact.
  double least_missed = std::numeric_limits<double>::infinity();
  ResourceWeights prices{};  ///< those that gave the highest bound
};

/// The work that a search may do, counted in arcs visited and partial designs compared. Unlike a
/// clock, it stops a search at the same place on every machine.
struct Effort {
  std::int64_t allowed = 0;
  std::int64_t spent = 0;

  std::int64_t left() const { return allowed - spent; }
};

inline constexpr double no_rival = std::numeric_limits<double>::infinity();

/// The search for the best design within a budget.
struct Quest {
  Objective objective;
  Resources budget;
  double to_beat = no_rival;
  double tolerance = 0;      ///< the share of the value that may be lost
  ResourceWeights prices{};  ///< any prices are valid; best_prices rules out the most
};

}  // namespace dse::dataflow
