#include "models/dataflow/cores/packed.hpp"

#include <algorithm>
#include <tuple>

#include "models/device/operator_cuts.hpp"
#include "models/device/tally_pieces.hpp"

namespace dse::dataflow {
namespace {

/// The dse_packed_dots of a core.
std::int64_t packs(const Block& block, const DspPacking& packing) {
  return std::int64_t{block.cells} * ceil_div(block.units, packing.values.lanes) * block.groups *
         ceil_div(block.filters / block.groups, packing.weights.lanes);
}

ProductWidths operand_widths(const DspPacking& packing) {
  return {packing.wide().bits, packing.narrow().bits, true};
}

bool subtracts_in_luts(const Board& board, const DspPacking& packing,
                       const PackedOperand& operand) {
  return operand.borrows && !(has_cascade(board) && &operand == &packing.wide());
}

std::string_view packed_obstacle(const Block& block) {
  if (block.casts_products()) return casts_obstacle;
  const std::optional<DspPacking> packing = packing_of(block);
  if (!packing) return "its operands are too wide for one DSP block";
  if (!has_cascade(block.board()) && !takes_dsp(*block.board().family, MultiplierKind::Dsp,
                                                packing->wide().bits, packing->narrow().bits))
    return "its operands are too narrow for a DSP block";
  return "";
}

bool is_packed_promising(const Block& block) {
  const DspPacking packing = packing_of(block).value();
  return !block.has_digits && (packing.lanes() > 1 || packing.chain_terms > 1);
}

void cut_packed(const Block& block, Pipeliner& pipeline, CoreCuts& cuts) {
  const DspPacking packing = packing_of(block).value();
  const Delays& delays = pipeline.delays();
  int carry_bits = 0;
  for (const PackedOperand* operand : {&packing.values, &packing.weights}) {
    if (subtracts_in_luts(block.board(), packing, *operand))
      carry_bits = std::max(carry_bits, operand->bits);
  }
  if (carry_bits > 0) {
    pipeline.add_adder("packing", carry_bits);
    pipeline.allow_cut(cuts.multiply, 0);
  }

  if (has_cascade(block.board())) {
    pipeline.add({"way to the DSPs", delays.block_input_ns});
    for (int place = 1; place <= (packing.wide().borrows ? 4 : 3); ++place)
      pipeline.cut(cuts.multiply, place);
    pipeline.note({chain_ns(delays, packing.chain_terms), "DSPs' cascade"});
    pipeline.launch_from("DSPs", delays.dsp_output_ns);
  } else {
    pipe_dsp_multiplier(pipeline, cuts.multiply, 1, operand_widths(packing),
                        packs(block, packing) * block.terms);
    if (packing.lanes() > 1) {
      pipeline.add_adder("unpacking", (packing.lanes() - 1) * packing.lane_bits);
      pipeline.allow_cut(cuts.round, 0);
    }
  }
  pipe_tree(pipeline, cuts.tree, ceil_div(block.terms, packing.chain_terms), packing.lane_bits,
            block.widths.dot_bits, false);
}

Tally packed_tally(const Block& block, const CoreCuts& cuts) {
  const DspPacking packing = packing_of(block).value();
  const Board& board = block.board();
  const std::int64_t blocks = packs(block, packing) * block.terms;
  Tally tally{.part = Part::PackedCore};

  // Synthesis packs an operand once for all blocks that take it.
  const std::int64_t packed_values =
      block.unit_values() * ceil_div(block.units, packing.values.lanes);
  const std::int64_t packed_weights = blocks / ceil_div(block.units, packing.values.lanes);
  for (const auto& [operand, count, bits] :
       {std::tuple{&packing.values, packed_values, block.widths.value_bits},
        {&packing.weights, packed_weights, block.widths.weight_bits}}) {
    if (block.is_constant && operand == &packing.weights) continue;
    if (subtracts_in_luts(board, packing, *operand))
      tally.add(Term::MaskLuts, count * (operand->lanes - 1) * (bits + 1));
    if (is_cut(cuts.multiply, 0)) tally.add(Term::OperandFfs, count * operand->lanes * (bits + 1));
  }

  if (has_cascade(board)) {
    tally.blocks.dsp = blocks;
  } else {
    add_multipliers(tally, board, blocks, operand_widths(packing), cuts.multiply >> 1);
    tally.add(Term::AdderLuts, blocks * (packing.lanes() - 1) * packing.lane_bits);
    if (cuts.round != 0) tally.add(Term::DataFfs, blocks * packing.lanes() * packing.lane_bits);
  }
  tally.add(Term::ControlLuts, block.dots());
  add_trees(tally, block.dots(), ceil_div(block.terms, packing.chain_terms), packing.lane_bits,
            block.widths.dot_bits, false, cuts.tree);
  return tally;
}

}  // namespace

bool has_cascade(const Board& board) { return board.family->delays.cascade_ns > 0; }

double chain_ns(const Delays& delays, int terms) {
  return delays.deep_dsp_ns + (terms - 1) * delays.cascade_ns;
}

int most_chain_terms(const Platform& platform) {
  const Pipeliner clock(platform);
  int terms = 1;
  while (has_cascade(*platform.board) && terms < longest_chain_terms &&
         !clock.is_too_slow(chain_ns(clock.delays(), terms + 1)))
    ++terms;
  return terms;
}

std::optional<DspPacking> packing_of(const Block& block) {
  const bool is_signed = block.values.low < 0;
  return best_packing(
      block.board().family->dsp_modes.front(),
      {block.values, block.widths.value_bits - (is_signed ? 0 : 1), is_signed, block.units},
      {block.weights.range, block.widths.weight_bits, true, block.filters / block.groups},
      block.terms, most_chain_terms(block.platform));
}

extern constexpr Core packed_core{MultiplierKind::Dsp, packed_obstacle, is_packed_promising,
                                  cut_packed, packed_tally};

}  // namespace dse::dataflow
