#pragma once

#include <span>
#include <vector>

#include "dse/architectures/dataflow/search/path.hpp"
#include "dse/architectures/dataflow/search/trellis.hpp"

namespace dse::dataflow {

/// An objective, worked out over a subgraph.
struct Valuation {
  std::vector<double> moves;
  /// The cost to go: for each state, the least that the remaining steps add.
  std::vector<double> rest;

  /// The value of the best path; infinite if there is none.
  double least() const { return rest.front(); }
};

/// Splits the moves of one step by whether they take more than `amount` of a resource.
struct Cut {
  std::size_t step = 0;
  Resource resource = Resource::Lut;
  std::int64_t amount = 0;
};

/// Some of the arcs of a trellis, which must outlive it. It numbers its own states and moves, so
/// that a small part of a large trellis is quick to search.
class Subgraph {
 public:
  static constexpr int first_state = 0;
  static constexpr int last_state = 1;

  /// The designs whose interval is at most `interval`.
  explicit Subgraph(const Trellis& trellis, Cycles interval = any_interval);

  std::size_t steps() const { return step_starts_.size() - 1; }
  int states() const { return states_; }
  const Move& move(int number) const { return *moves_[number]; }
  std::span<const Arc> arcs(std::size_t step) const {
    return {arcs_.begin() + step_starts_[step], arcs_.begin() + step_starts_[step + 1]};
  }
  std::int64_t arc_count() const { return std::ssize(arcs_); }

  Valuation value(const Objective& objective) const;
  /// There must be a path.
  Path cheapest(const Valuation& valuation) const;
  /// Only the arcs of paths with a value below `limit`.
  Subgraph below(const Valuation& valuation, double limit) const;
  /// Only the arcs on one side of a cut.
  Subgraph side(const Cut& cut, bool above) const;
  /// Only the arcs that take within `leeway` of as much of a resource as those of `path` do.
  Subgraph like(const Path& path, Resource resource, std::int64_t leeway) const;
  Path path_of(const std::vector<int>& moves) const;

 private:
  class Copier;

  Subgraph() = default;
  /// `keeps` takes a step and a move.
  Subgraph filtered(const auto& keeps) const;

  std::vector<Arc> arcs_;
  std::vector<int> step_starts_{0};  ///< in `arcs_`, and then its end
  std::vector<const Move*> moves_;
  int states_ = 2;
};

}  // namespace dse::dataflow
