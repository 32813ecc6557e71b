#include <numeric>

#include "models/dataflow/tally.hpp"
#include "models/device/primitives.hpp"
#include "models/device/transfers.hpp"

namespace dse::dataflow {
namespace {

Tally port_tally(const Design& design, const Stage& stage) {
  const bool unpacks = stage.kind == StageKind::Unpack;
  const Transfers transfers =
      plan_transfers(design, design.io, design.network().size() - 1, stage.input_port);
  const std::int64_t word_values = (unpacks ? transfers.input : transfers.output).values_per_word;
  const std::int64_t grains = word_values / std::gcd(word_values, stage.output.beat.size());
  const int counter_bits = ceil_log2(stage.frame_cycles()) + ceil_log2(grains) +
                           ceil_log2(unpacks ? 1 : transfers.frames * stage.input_folds);

  Tally tally{.part = Part::Port};
  tally.add(Term::ControlLuts, 4 + (unpacks ? 0 : grains));
  tally.add(Term::ControlFfs, 2);
  // A frame that TLAST cuts short is filled up with zeros.
  if (unpacks && !transfers.sends_in_pieces())
    tally.add(Term::MaskLuts, word_values * stage.output.value_bits);
  tally.add(Term::CounterLuts, counter_bits);
  tally.add(Term::CounterFfs, counter_bits);
  tally.add(
      Term::MultiplexerLuts,
      unpacks ? multiplexer_luts(stage.output.beat_bits(), grains)
              : multiplexer_luts(stage.output.beat_bits() / stage.input_folds, stage.input_folds));
  tally.add(Term::DataFfs,
            (unpacks ? word_values - word_values / grains : word_values) * stage.output.value_bits);
  return tally;
}

}  // namespace

Tally unit_tally(const Design& design, const Stage& stage) {
  if (stage.weights) return matrix_tally(design, stage, *stage.weights);
  return reduction_of(design, stage) == Reduction::None ? port_tally(design, stage)
                                                        : reduce_tally(design, stage);
}

Tally slice_tally(const Design& design, const Stage& stage) {
  const Transfers transfers = plan_transfers(
      design, design.io, stage.kind == StageKind::Pack ? stage.layer : design.network().size() - 1,
      stage.input_port);
  const PortLayout& port = stage.kind == StageKind::Pack ? transfers.output : transfers.input;
  const std::int64_t bits = 8 * port.word_bytes();
  Tally tally{.part = Part::Port};
  tally.add(Term::MaskLuts, bits);
  tally.add(Term::OperandFfs, 2 * bits);
  tally.add(Term::ControlLuts, 4);
  tally.add(Term::ControlFfs, 3);
  return tally;
}

}  // namespace dse::dataflow
