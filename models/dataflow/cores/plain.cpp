// A multiplier for each product, in a DSP block or in LUTs, and a tree of adders: dse_plain_core.

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "models/dataflow/cores/core.hpp"
#include "models/device/operator_cuts.hpp"
#include "models/device/tally_pieces.hpp"

namespace dse::dataflow {
namespace {

void cut_plain(const Block& block, Pipeliner& pipeline, CoreCuts& cuts) {
  const MatrixWidths& widths = block.widths;
  const int product_bits = widths.value_bits + widths.weight_bits;
  if (block.is_constant && !widths.uses_dsp) {
    // No weight has more canonical signed digits than half of its bits.
    pipe_constant_multiplier(pipeline, cuts.multiply, 1, ceil_div(widths.weight_bits, 2),
                             product_bits);
  } else {
    pipe_multiplier(pipeline, cuts.multiply, widths.product(), false, block.products());
  }
  if (widths.product_rounding != Rounding::Down) {
    const CastWidths cast{{.width = widths.term_bits, .rounding = widths.product_rounding}};
    pipe_requantizer(pipeline, cuts.round, product_bits, widths.product_drop_bits, cast);
  }
  pipe_tree(pipeline, cuts.tree, block.terms, widths.term_bits, widths.dot_bits, false);
}

/// Counts constant multipliers in LUTs. Filters with the same weight for an input share a product.
void add_constant_multipliers(Tally& tally, const Block& block, Cuts cuts) {
  // More multipliers than this fit no board, so they need no exact count.
  constexpr std::int64_t most_counted = 1 << 16;
  const MatrixWidths& widths = block.widths;
  const std::int64_t inputs = block.unit_values();
  const int filters = block.filters / block.groups;
  const std::int64_t length = inputs / block.groups;
  const std::int64_t counted = std::min(inputs, ceil_div(most_counted, filters));
  std::int64_t adder_bits = 0;
  std::int64_t product_bits = 0;
  std::int64_t operand_bits = 0;
  for (std::int64_t input = 0; input < counted; ++input) {
    std::unordered_set<Raw> seen{0};
    for (int filter = 0; filter < filters; ++filter) {
      const Raw weight =
          block.weights.values[(input / length * filters + filter) * length + input % length];
      const std::uint64_t magnitude = weight < 0 ? -static_cast<std::uint64_t>(weight) : weight;
      if ((widths.uses_dsp && !std::has_single_bit(magnitude)) || !seen.insert(weight).second)
        continue;

      const int bits = widths.value_bits + static_cast<int>(std::bit_width(magnitude)) -
                       std::countr_zero(magnitude);
      adder_bits += std::int64_t{std::max(constant_adders(magnitude), weight < 0 ? 1 : 0)} * bits;
      product_bits += bits;
    }
    if (seen.size() > 1) operand_bits += widths.value_bits;
  }
  // Each cut carries the value on, for the adders after it. A DSP's latency is matched by a plain
  // delay.
  const int product_cuts = std::popcount(cuts >> 1);
  const int operand_cuts = widths.uses_dsp ? 1 : std::max(product_cuts - 1, 0);
  tally.add(Term::OperandFfs, block.units * operand_bits * operand_cuts * inputs / counted);
  tally.add(Term::ConstantLuts, block.units * adder_bits * inputs / counted);
  tally.add(Term::ProductFfs, block.units * product_bits * product_cuts * inputs / counted);
}

/// Counts constant multipliers whose weights are unknown, assuming the most nonzero digits.
void add_unknown_constants(Tally& tally, const Block& block, Cuts cuts) {
  const MatrixWidths& widths = block.widths;
  if (widths.uses_dsp) return;
  const std::int64_t product_bits = block.products() * (widths.value_bits + widths.weight_bits);
  tally.add(Term::ConstantLuts, product_bits * std::max(ceil_div(widths.weight_bits, 2) - 1, 1));
  tally.add(Term::ProductFfs, product_bits * std::popcount(cuts));
}

Tally plain_tally(const Block& block, const CoreCuts& cuts) {
  const MatrixWidths& widths = block.widths;
  const WeightTable& weights = block.weights;
  Tally tally{.part = Part::PlainCore};
  if (!block.is_constant) {
    add_multipliers(tally, block.board(), block.products(), widths.product(), cuts.multiply);
  } else {
    if (widths.uses_dsp)
      add_multipliers(tally, block.board(), weights.nontrivial * block.units, widths.product(),
                      cuts.multiply);
    weights.values.empty() ? add_unknown_constants(tally, block, cuts.multiply)
                           : add_constant_multipliers(tally, block, cuts.multiply);
  }
  if (widths.product_rounding != Rounding::Down) {
    tally.add(Term::RequantizerLuts, 2 * block.products());
    tally.add(Term::DataFfs, block.products() * widths.term_bits * std::popcount(cuts.round));
  }

  // A constant weight of zero adds no term to the adder tree.
  const auto terms = static_cast<int>(
      block.is_constant ? ceil_div(block.terms * weights.nonzero, weights.count) : block.terms);
  add_trees(tally, block.dots(), terms, widths.term_bits, widths.dot_bits, false, cuts.tree);
  return tally;
}

}  // namespace

extern constexpr Core plain_core{
    .obstacle = [](const Block&) { return std::string_view(); },
    .is_promising = [](const Block& block) { return !block.has_digits; },
    .cut = cut_plain,
    .tally = plain_tally};

}  // namespace dse::dataflow
