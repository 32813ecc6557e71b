#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "dse/search/trellis.hpp"

namespace dse {

/// A weighted sum to minimise.
struct Objective {
  std::array<double, all_resources.size()> resource_weights{};
  double fill_weight = 0;

  double value(const Resources& cost, Cycles fill_cycles) const;
};

/// The sum of the shares of the board.
Objective share_objective(const Board& board);
/// One resource; the share of the board only breaks ties.
Objective resource_objective(const Board& board, Resource resource);

struct Path {
  std::vector<int> options;  ///< for each layer
  Resources cost;
  Cycles fill_cycles = 0;
};

struct PathResult {
  std::optional<Path> path;
  double slack = 0;  ///< no design within budget is better by more than this; 0 unless thinned
};

/// Searches the designs of a trellis whose interval is at most a limit.
class PathFinder {
 public:
  PathFinder(const Trellis& trellis, Cycles interval);

  /// The best design, whatever it takes of the board.
  std::optional<Path> cheapest(const Objective& objective) const;

  /// The best design within `budget`, if one has a value below `to_beat`. It is exact unless a
  /// state collects too many partial designs, or `tolerance` allows a share of the value to be
  /// lost.
  PathResult cheapest_within(const Objective& objective, const Resources& budget, double to_beat,
                             double tolerance = 0);

 private:
  /// For each step and each state before it: the least that the remaining steps add.
  using Remainders = std::vector<std::vector<double>>;
  class LabelSearch;

  Remainders remainders(const Objective& objective) const;
  std::optional<Path> follow(const Objective& objective, const Remainders& rest) const;
  Path path_of(const std::vector<int>& moves) const;

  const Trellis& trellis_;
  std::vector<std::span<const Arc>> arcs_;  ///< of each step, within the interval
  std::array<Remainders, all_resources.size()> least_of_resource_;  ///< filled when first needed
};

}  // namespace dse
