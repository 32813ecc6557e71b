#pragma once

#include <array>
#include <memory>
#include <vector>

#include "dse/architectures/dataflow/search/stage_table.hpp"

namespace dse::dataflow {

/// One way in which a part of a design might be built, at best.
struct Floor {
  Cycles interval = 0;
  Resources cost;

  auto operator<=>(const Floor&) const = default;
};

/// However the part is built, one of these is no slower and takes no more of any resource.
using Floors = std::vector<Floor>;

/// A line buffer between one shape of stream and one kind of stage.
struct LinkFloor {
  Cycles loading_cycles = 0;
  int passing_cycles = 0;
  std::array<Resources, 2> costs;  ///< in each kind of RAM, or twice in the only worthwhile one
};

/// The links into a layer.
struct Entrance {
  std::vector<std::vector<LinkFloor>> links;  ///< by its kind, and the shape of its input
  std::vector<Floors> best_links;             ///< by its kind, from any shape
  std::vector<Floors> skips;                  ///< by its kind: the FIFO of a skip that it carries
};

/// From one shape of a layer's output, through its FIFOs and the layers without weights that follow
/// from it alone, to a shape of its heir's input.
struct Exit {
  int shape = 0;  ///< 0 if it has no heir
  Floor floor;

  auto operator<=>(const Exit&) const = default;
};
using Exits = std::vector<std::vector<Exit>>;  ///< by the layer's own shape

/// A layer that has a choice of its own: one with weights, the input, or a join of FIFOs. The last
/// two have a table of one stage that takes nothing.
///
/// Of the layers with weights that read it, one is its heir. The link to that one is costed for the
/// very pair of shape and kind, so segments form chains. Any other reader is taken to get the shape
/// that suits it best, and a join's links are left out.
struct Segment {
  int layer = 0;
  const StageTable* table = nullptr;
  const Entrance* entrance = nullptr;
  const Exits* exits = nullptr;
  bool has_feeder = false;  ///< it is the heir of the segment before it
  bool has_heir = false;
  bool feeds_heir_directly = false;  ///< the heir's own FIFO takes the very pixels that it computes
};

/// The least that the parts of a design take. Like segments share their tables.
struct SpaceFloors {
  std::vector<Segment> segments;  ///< chain after chain
  /// The least time from a token's arrival to its result, for each layer without weights.
  std::vector<Cycles> passing_cycles;
  std::shared_ptr<const void> storage;  ///< of all that the segments point to
};

/// `tables` must outlive the result.
SpaceFloors find_floors(const LayerMoves& moves, const StageTables& tables);

}  // namespace dse::dataflow
