#pragma once

#include <vector>

#include "dse/architectures/dataflow/search/option_costs.hpp"
#include "dse/architectures/dataflow/space.hpp"
#include "models/dataflow/design.hpp"
#include "models/dataflow/stream.hpp"

namespace dse::dataflow {

/// A subset of a design space, for a network whose many parallel branches make the whole too large.
class ThinnedSpace {
 public:
  explicit ThinnedSpace(const DesignSpace& whole);

  /// Drops every second shape of each layer's output stream. Throws InputError if none can go.
  void halve();

  const DesignSpace& space() const { return space_; }
  const OptionCosts& least_costs() const { return least_costs_; }
  bool is_whole() const { return space_.options == whole_.options; }
  std::vector<int> in_whole(std::vector<int> options) const;

  /// A lower bound on a resource for any design of the whole space at an interval: the sum of the
  /// multiplying stages alone, each at its cheapest.
  double least_possible(Resource resource, Cycles interval) const;

 private:
  const DesignSpace& whole_;
  DesignSpace space_;
  std::vector<std::vector<int>> numbers_in_whole_;
  OptionCosts least_costs_;
};

}  // namespace dse::dataflow
