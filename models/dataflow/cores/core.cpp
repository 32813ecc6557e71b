#include "models/dataflow/cores/core.hpp"

#include <array>

#include "models/dataflow/coding.hpp"

namespace dse::dataflow {

extern const Core plain_core, packed_core, compressor_core, graph_core, digits_core,
    accumulating_core;

const Core& core_of(CoreKind kind) {
  static constexpr std::array table{&plain_core, &packed_core, &compressor_core,
                                    &graph_core, &digits_core, &accumulating_core};
  static_assert(table.size() == core_kinds.size());
  return *table[static_cast<std::size_t>(kind)];
}

std::string_view constants_obstacle(const Block& block) {
  constexpr int widest_product_bits = 96;
  if (block.casts_products()) return casts_obstacle;
  if (!block.is_constant)
    return "its weights are not constants; those need `reuse: 1` and banks that give them all at "
           "once";
  if (block.weights.values.empty()) return "the model has no weights";
  if (block.widths.value_bits + block.widths.weight_bits > widest_product_bits)
    return "its products have over 96 bits";
  return "";
}

Block block_of(const Design& design, const Stage& stage) {
  const WeightBanks& banks = stage.weights.value();
  const Scan& scan = stage.scan;
  RawRange values =
      output_range(*design.arithmetic, design.network().layers[stage.layer].inputs.front());
  values = scan.planes > 1 ? raw_range(window_format(design, stage))
                           : RawRange{values.low + scan.offset, values.high + scan.offset};

  // Along each axis, Winograd's input transform adds or subtracts two values.
  for (int cells = stage.positions(); cells > 1; cells /= 4)
    values = RawRange{2 * values.low, 2 * values.high}.joined(
        {values.low - values.high, values.high - values.low});
  const bool is_in_a_row = stage.positions() == 1 && stage.pieces == 1 && scan.planes == 1 &&
                           banks.cycles_per_step() == 1 && stage.choice.lut_filters == 0;
  return {.platform = design,
          .units = stage.scan.units(),
          .cells = stage.positions(),
          .filters = stage.choice.pe - stage.choice.lut_filters,
          .groups = stage.groups,
          .terms = stage.terms,
          .widths = matrix_widths(design, stage),
          .values = values,
          .weights = weight_table(design, stage),
          .is_constant = banks.is_constant(),
          .has_bipolar_values = stage.positions() == 1 && reads_bipolar(design, stage.layer),
          .has_bipolar_weights = banks.coding == Coding::Signs,
          .has_digits = scan.planes > 1,
          .steps_in_a_row = is_in_a_row ? stage.input_folds : 0};
}

std::vector<CorePart> core_parts(const Design& design, const Stage& stage) {
  std::vector<CorePart> parts{{stage.choice.core, block_of(design, stage)}};
  if (stage.choice.lut_filters == 0) return parts;
  Block block = parts.front().block;
  block.filters = stage.choice.lut_filters;
  block.widths.uses_dsp = false;
  const bool compresses =
      compressor_core.obstacle(block).empty() && compressor_core.is_promising(block);
  parts.push_back({compresses ? CoreKind::Compressor : CoreKind::Plain, block});
  return parts;
}

}  // namespace dse::dataflow
