// One product in each DSP block, with the bias, the cascade's sum and the accumulator in the blocks
// too: dse_accumulating_core.

#include <algorithm>

#include "models/dataflow/cores/packed.hpp"

namespace dse::dataflow {
namespace {

std::string_view accumulating_obstacle(const Block& block) {
  constexpr int accumulator_bits = 48;
  const Family& family = *block.board().family;
  const MatrixWidths& widths = block.widths;
  const auto [narrow_bits, wide_bits] = std::minmax(widths.value_bits, widths.weight_bits);
  if (block.casts_products()) return casts_obstacle;
  if (!has_cascade(block.board())) return "only the DSP blocks of AMD parts are set up for it";
  if (wide_bits > family.dsp_modes.front().wide_bits ||
      narrow_bits > family.dsp_modes.front().narrow_bits || widths.sum.width > accumulator_bits)
    return "its operands or its sums are too wide for one DSP block";
  if (widths.dot_shift != 0) return "its biases are finer than its products";
  if (block.steps_in_a_row == 0)
    return "Winograd, planes, lut_filters, too few banks or a window in pieces come between its "
           "products and its sums";
  if (block.terms > longest_chain_terms) return "its `simd` is too long for one cascade";
  if (block.terms > 1 && block.steps_in_a_row > 1 && !family.fabric.accumulates_in_cascade)
    return "a DSP block of this family cannot accumulate in a cascade, so its `simd` must be 1";
  return "";
}

/// Some constants need no multiplier, which only the other cores make use of.
bool is_accumulating_promising(const Block& block) {
  return !block.is_constant && block.terms <= most_chain_terms(block.platform);
}

void cut_accumulating(const Block& block, Pipeliner& pipeline, CoreCuts& cuts) {
  pipeline.add({"way to the DSPs", pipeline.delays().block_input_ns});
  pipeline.cut(cuts.multiply, 0);
  pipeline.note({chain_ns(pipeline.delays(), block.terms), "DSPs' cascade"});
}

Tally accumulating_tally(const Block& block, const CoreCuts& /*cuts*/) {
  return {.part = Part::PackedCore, .blocks = {.dsp = block.products()}};
}

}  // namespace

extern constexpr Core accumulating_core{MultiplierKind::Dsp,       accumulating_obstacle,
                                        is_accumulating_promising, cut_accumulating,
                                        accumulating_tally,        true};

}  // namespace dse::dataflow
