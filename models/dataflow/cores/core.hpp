#pragma once

#include <optional>
#include <string_view>

#include "models/dataflow/widths.hpp"
#include "models/device/calibration.hpp"

namespace dse::dataflow {

/// The dot products of one step of a Matrix stage: all that a core needs to know of it.
struct Block {
  const Platform& platform;
  int units = 1;
  int cells = 1;  ///< of a Winograd tile
  int filters = 1;
  int groups = 1;  ///< the filters of a group share their values
  int terms = 1;
  MatrixWidths widths;
  RawRange values;
  const WeightTable& weights;
  bool is_constant = false;  ///< each multiplier only ever sees one weight
  bool has_bipolar_values = false;
  bool has_bipolar_weights = false;
  bool has_digits = false;  ///< each value is one digit of an input
  /// The steps of one sum, if they come in as many cycles in a row, and nothing but the bias is
  /// added to them; otherwise 0.
  std::int64_t steps_in_a_row = 0;

  const Board& board() const { return *platform.board; }
  std::int64_t dots() const { return std::int64_t{units} * cells * filters; }
  std::int64_t products() const { return dots() * terms; }
  std::int64_t unit_values() const { return std::int64_t{cells} * groups * terms; }
  /// Whether each product is cast before it is added, as in an accumulator with a format of its
  /// own.
  bool casts_products() const { return widths.product_drop_bits != 0; }
};

/// For a stage with `lut_filters`, this is the block of its other filters.
Block block_of(const Design& design, const Stage& stage);

/// A core, and the filters of a step that it builds.
struct CorePart {
  CoreKind kind;
  Block block;
};

/// Lists the stage's own core, and then any for its `lut_filters`.
std::vector<CorePart> core_parts(const Design& design, const Stage& stage);

/// One way to build a Block. None changes a bit of the result.
struct Core {
  /// What it builds its products from; nothing if the layer's `multiplier` says.
  std::optional<MultiplierKind> multiplier;
  /// Why it cannot build the block, as "its weights ..."; empty if it can.
  std::string_view (*obstacle)(const Block& block);
  /// Whether a sweep should try it for a block that it can build.
  bool (*is_promising)(const Block& block);
  /// Adds its logic to the stage's pipeline, from the operands to the dot products.
  void (*cut)(const Block& block, Pipeliner& pipeline, CoreCuts& cuts);
  Tally (*tally)(const Block& block, const CoreCuts& cuts);
  /// It takes the biases, and gives whole sums in place of a step's dot products.
  bool accumulates = false;
};

const Core& core_of(CoreKind kind);

/// The obstacle of the cores that build the weights into their logic.
std::string_view constants_obstacle(const Block& block);

inline constexpr std::string_view casts_obstacle = "its accumulator's format casts each product";

}  // namespace dse::dataflow
