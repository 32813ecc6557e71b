#include <algorithm>

#include "models/dataflow/cores/core.hpp"
#include "models/dataflow/memories.hpp"
#include "models/dataflow/sequencer_tally.hpp"
#include "models/dataflow/tally.hpp"
#include "models/dataflow/widths.hpp"
#include "models/device/tally_pieces.hpp"

namespace dse::dataflow {
namespace {

void add_winograd_transforms(Tally& tally, const Stage& stage, const MatrixWidths& widths) {
  const bool is_square = stage.positions() == 16;
  const std::int64_t tiles_in = std::int64_t{stage.scan.units()} * stage.terms;
  const std::int64_t tiles_out = std::int64_t{stage.scan.units()} * stage.choice.pe;
  tally.add(Term::TransformLuts, tiles_in * (is_square ? 32 : 4) * widths.value_bits +
                                     tiles_out * (is_square ? 24 : 4) * (widths.dot_bits + 2));
  if (is_cut(stage.cuts.input, 0))
    tally.add(Term::DataFfs, tiles_in * stage.positions() * widths.value_bits);
  // The output transform halves the cells along each axis, at its second adder.
  const int across = stage.scan.columns.taps > 1 ? stage.positions() / 2 : stage.positions();
  for (int place = 0; const int cells : {stage.positions(), across, across,
                                         stage.positions() / (is_square ? 4 : 2)}) {
    if (is_cut(stage.cuts.transform, place++))
      tally.add(Term::DataFfs, tiles_out * cells * (widths.dot_bits + 1));
  }
}

void add_accumulators(Tally& tally, const Board& board, const Stage& stage, int sum_bits) {
  const std::int64_t bits = stage.output.beat.size() * sum_bits;
  tally.add(stage.accumulates() ? Term::AccumulatorLuts : Term::AdderLuts, bits);
  if (stage.cuts.sum != 0) tally.add(Term::DataFfs, bits);
  add_ring(tally, board, stage, sum_bits);
  // The choice among a bias, an earlier piece's sum and the running sum no longer fits the adder's
  // LUTs.
  if (stage.pieces > 1 && stage.input_folds > 1)
    tally.add(Term::MultiplexerLuts, multiplexer_luts(bits, 2));
}

}  // namespace

Tally matrix_tally(const Design& design, const Stage& stage, const WeightBanks& banks) {
  const MatrixWidths widths = matrix_widths(design, stage);
  const std::int64_t lanes = stage.output.beat.size();
  Tally tally{.part = Part::Matrix};
  add_sequencer(tally, stage);
  if (is_cut(stage.cuts.input, 1)) {
    const std::int64_t values =
        std::int64_t{stage.scan.units()} * stage.positions() * stage.terms * stage.groups;
    tally.add(Term::OperandFfs, values * widths.value_bits);
    if (!banks.is_constant())
      tally.add(Term::OperandFfs, std::int64_t{banks.weights_per_step} * widths.weight_bits);
  }
  if (stage.positions() > 1) add_winograd_transforms(tally, stage, widths);

  const int folds = stage.output.beats_per_token();
  if (!core_of(stage.choice.core).accumulates)
    add_accumulators(tally, *design.board, stage, widths.sum.width);
  if (folds > 1) {
    const auto& bias = std::get<FixedFormat>(design.arithmetic->layers[stage.layer].formats.bias);
    const MemoryShape biases{
        folds,
        std::int64_t{stage.choice.pe} *
            (stage.scan.offset != 0 ? widths.sum.width : std::min(bias.width, widths.sum.width)),
        true};
    tally.add(Term::RomLuts, memory_use(*design.board, biases, MemoryKind::Lutram).storage_luts);
    tally.add(Term::CounterFfs, distinct_columns(biases) + ceil_log2(folds));
  }
  add_requantizers(tally, lanes, widths.sum.width, widths.drop_bits, cast_widths(design, stage),
                   stage.cuts.cast);
  return tally;
}

}  // namespace dse::dataflow
