#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "dse/architectures/dataflow/search/floors.hpp"
#include "dse/architectures/dataflow/search/path.hpp"

namespace dse::dataflow {

/// An objective, worked out over the chains of SpaceFloors.
///
/// For every real design, the chains have one that is no slower and no larger, so what they cannot
/// reach, none can. They have no state for a skip or for timing, so they are quick to search, and
/// their best designs point to the few options that are worth an exact trellis.
class Relaxation {
 public:
  static constexpr std::size_t any_breadth = std::numeric_limits<std::size_t>::max();

  Relaxation(const SpaceFloors& floors, const Objective& objective, Paces paces);

  /// The value of the best design, whatever the budget; infinite if none keeps the paces.
  double least() const { return least_; }

  /// The designs that are less than `slack` above the best, through at most `breadth` states at
  /// each step. There must be a design.
  Trellis near_best(double slack, std::size_t breadth) const;
  /// For a segment that is a chain of its own: its best option for each shape of its output, if
  /// that is less than `slack` above the very best.
  std::vector<int> best_of_each_shape(std::size_t segment, double slack) const;

 private:
  /// The cost to go from each state of one segment.
  struct Rest {
    std::vector<double> at_kinds;  ///< less `offset`, so that repeated blocks get equal values
    double offset = 0;
    std::vector<double> at_shapes;
    std::vector<double> at_exits;
  };
  class Unroller;

  double value(const Resources& cost) const { return objective_.value(cost, 0); }
  double least_of(const Floors& floors, Cycles pace) const;
  Cycles link_pace(std::size_t segment) const;
  std::vector<double> rest_before(std::size_t heir) const;
  Rest rest_of(std::size_t segment) const;
  double least_of_chain(std::size_t first) const;

  const std::vector<Segment>* segments_;
  Objective objective_;
  Paces paces_;
  std::vector<std::shared_ptr<const Rest>> rests_;  ///< by segment
  double least_ = 0;
};

/// The intervals at which some floor comes within reach, ascending.
std::vector<Cycles> intervals_of(const SpaceFloors& floors);

}  // namespace dse::dataflow
