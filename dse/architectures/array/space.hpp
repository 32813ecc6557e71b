#pragma once

#include <array>
#include <functional>
#include <vector>

#include "dse/architectures/array/keys.hpp"
#include "models/array/engine.hpp"
#include "models/array/lowering.hpp"

namespace dse::array {

/// The candidates for one of an array's sizes or kinds, in rising order where they have one.
struct Knob {
  std::vector<int> values;
  std::function<void(Design&, int)> set;
  /// Its value in an array of good proportions, given the knobs before it. Null if all its values
  /// are equally good places for a search to start.
  std::function<int(const Design&)> suits;
  bool is_memory = false;
  bool shapes_grid = false;
};

/// An index into each knob's values.
using Picks = std::vector<int>;

/// The arrays that a study's keys allow on one platform.
class ArraySpace {
 public:
  /// A key that is left out takes a range in a `sweep`, and otherwise one value. Throws InputError
  /// if no engine runs the networks.
  ArraySpace(const ArrayKeys& keys, const DesignBase& base, bool sweep);

  const Design& base() const { return base_; }
  const std::vector<Knob>& knobs() const { return knobs_; }
  double size() const;

  /// Sizes that the hardware cannot have are moved to the nearest that it can, so picks may share
  /// an array.
  Design design_at(const Picks& picks) const;
  const std::shared_ptr<const Lowerings>& lowerings(const Design& design) const {
    return lowerings_.at(static_cast<std::size_t>(design.hardware.datapath));
  }
  Engine engine_of(const Design& design) const {
    return {design, design.hardware, lowerings(design)->widths};
  }
  Resources resources_of(const Design& design) const;
  /// For one image of each network; 0 if some layer has no legal tile.
  Cycles rough_cycles(const Design& design) const;

  /// The one design of a study that is not swept. Its `auto` memories are the smallest with which
  /// it is within a hundredth of its speed with the largest that fit.
  Design only_design() const;

 private:
  void add_grid_knobs(const ArrayKeys& keys, bool sweep);
  void add_flow_knobs(const ArrayKeys& keys, bool sweep);
  void add_memory_knobs(const ArrayKeys& keys);

  Design base_;
  std::array<std::shared_ptr<const Lowerings>, 2> lowerings_;  ///< by datapath
  std::vector<Knob> knobs_;
};

}  // namespace dse::array
