#pragma once

#include <vector>

#include "dse/search/label_search.hpp"

namespace dse {

/// The sum of the shares of the board.
Objective share_objective(const Board& board);
/// One resource; the share of the board only breaks ties.
Objective resource_objective(const Board& board, Resource resource);

/// Searches the designs of a trellis whose interval is at most a limit.
class PathFinder {
 public:
  PathFinder(const Trellis& trellis, Cycles interval) : graph_(trellis, interval) {}

  /// The best design, whatever it takes of the board.
  Path cheapest(const Objective& objective) const;

  /// The best design within `budget`, if one has a value below `to_beat`. See search_labels for
  /// when it is not exact.
  ///
  /// Prices on the resources give a lower bound, which rules out nearly all arcs. What is left is
  /// cut in two at its coarsest choices and priced again, before partial designs are listed.
  PathResult cheapest_within(const Objective& objective, const Resources& budget, double to_beat,
                             double tolerance = 0);

 private:
  Subgraph graph_;
  std::vector<Path> known_;  ///< met in earlier searches; they give the next one good prices sooner
};

}  // namespace dse
