#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_set>

#include "models/hardware/primitives.hpp"
#include "models/hardware/tally.hpp"
#include "models/hardware/widths.hpp"

namespace dse {
namespace {

/// Adds `copies` of one dse_tree.
void add_trees(Tally& tally, std::int64_t copies, int terms, int bits, int most_bits,
               bool takes_maximum) {
  for (int level = 1; terms > 1; ++level) {
    if (!takes_maximum) bits = std::min(bits + 1, most_bits);
    tally.add(takes_maximum ? Term::MaskLuts : Term::AdderLuts, copies * (terms / 2) * bits);
    terms = ceil_div(terms, 2);
    if (level % 2 == 0 || terms == 1) tally.add(Term::DataFfs, copies * terms * bits);
  }
}

/// Adds `copies` of one dse_requantizer, with the register behind it.
void add_requantizers(Tally& tally, std::int64_t copies, int sum_bits, int drop_bits,
                      const FixedFormat& output, bool relu) {
  const int kept_bits = std::max(sum_bits - drop_bits, 1);
  const bool rounds = drop_bits > 0 && output.rounding != Rounding::Down;
  const bool saturates = output.overflow != Overflow::Wrap && (kept_bits > output.width || rounds);
  tally.add(Term::RequantizerLuts,
            copies * ((rounds ? 2 : 0) + (saturates || relu ? output.width : 0) +
                      (saturates ? 1 + std::max(kept_bits - output.width, 0) / 3 : 0)));
  tally.add(Term::DataFfs, copies * output.width);
}

void add_sequencer(Tally& tally, const Stage& stage) {
  const int bits = ceil_log2(stage.group_cycles());
  tally.add(Term::CounterLuts, bits);
  tally.add(Term::CounterFfs, bits);
  tally.add(Term::ControlLuts, 6);
  tally.add(Term::ControlFfs, 8);
}

/// Adds `copies` of one dse_lut_multiplier.
void add_lut_multipliers(Tally& tally, std::int64_t copies, int value_bits, int weight_bits,
                         int cycles) {
  const int digits = ceil_div(weight_bits, 2);
  const int chains = ceil_div(digits, 4);
  tally.add(Term::MultiplierLuts,
            copies * (digits * (value_bits + 2) +
                      (chains - 1) * (value_bits + weight_bits - 4 * chains)));
  tally.add(Term::ProductFfs, copies * (chains * value_bits + 2 * digits +
                                        (cycles - 1) * (value_bits + weight_bits)));
}

/// Products by constants in LUTs. Filters that have the same weight for an input share its product.
void add_constant_multipliers(Tally& tally, const Stage& stage, const WeightTable& table,
                              const MatrixWidths& widths) {
  // More than this many fit no board, and need no exact count.
  constexpr std::int64_t most_counted = 1 << 16;
  const std::int64_t inputs = std::ssize(table.values) / stage.choice.pe;
  const std::int64_t counted = std::min(inputs, ceil_div(most_counted, stage.choice.pe));
  std::int64_t adder_bits = 0;
  std::int64_t product_bits = 0;
  std::int64_t operand_bits = 0;
  for (std::int64_t input = 0; input < counted; ++input) {
    std::unordered_set<Raw> seen{0};
    for (int filter = 0; filter < stage.choice.pe; ++filter) {
      const Raw weight = table.values[filter * inputs + input];
      const std::uint64_t magnitude = weight < 0 ? -static_cast<std::uint64_t>(weight) : weight;
      if ((widths.uses_dsp && !std::has_single_bit(magnitude)) || !seen.insert(weight).second)
        continue;
      const int digits = std::popcount(magnitude ^ (3 * magnitude));
      const int bits = widths.value_bits + static_cast<int>(std::bit_width(magnitude)) -
                       std::countr_zero(magnitude);
      adder_bits += std::int64_t{std::max(digits - 1, weight < 0 ? 1 : 0)} * bits;
      product_bits += bits;
    }
    if (seen.size() > 1) operand_bits += widths.value_bits;
  }
  tally.add(Term::OperandFfs, stage.scan.units() * operand_bits * inputs / counted);
  tally.add(Term::ConstantLuts, stage.scan.units() * adder_bits * inputs / counted);
  tally.add(Term::ProductFfs,
            stage.scan.units() * product_bits * widths.multiply_cycles * inputs / counted);
}

void add_multipliers(Tally& tally, const Design& design, const Stage& stage,
                     const WeightBanks& banks, const MatrixWidths& widths) {
  const WeightTable& table = weight_table(design, stage);
  const std::int64_t operands = std::int64_t{stage.scan.units()} * stage.positions() * stage.terms;
  if (widths.uses_dsp) {
    const std::int64_t count =
        banks.is_constant() ? table.nontrivial * stage.scan.units() : stage.multipliers();
    tally.blocks.dsp = dsp_blocks(*design.board, count, widths.value_bits, widths.weight_bits);
  }
  if (banks.is_constant()) {
    add_constant_multipliers(tally, stage, table, widths);
  } else if (!widths.uses_dsp) {
    add_lut_multipliers(tally, stage.multipliers(), widths.value_bits, widths.weight_bits,
                        widths.multiply_cycles);
    tally.add(Term::OperandFfs, operands * widths.value_bits +
                                    std::int64_t{banks.weights_per_step} * widths.weight_bits);
  }
  if (widths.product_rounding != Rounding::Down) {
    tally.add(Term::RequantizerLuts, 2 * stage.multipliers());
    tally.add(Term::DataFfs, stage.multipliers() * widths.term_bits);
  }
}

void add_winograd_transforms(Tally& tally, const Stage& stage, const MatrixWidths& widths,
                             int input_bits) {
  const bool is_square = stage.positions() == 16;
  const std::int64_t tiles_in = std::int64_t{stage.scan.units()} * stage.terms;
  const std::int64_t tiles_out = std::int64_t{stage.scan.units()} * stage.choice.pe;
  tally.add(Term::TransformLuts, tiles_in * (is_square ? 32 : 4) * widths.value_bits +
                                     tiles_out * (is_square ? 24 : 4) * (widths.dot_bits + 2));
  tally.add(Term::DataFfs, tiles_in * stage.positions() * input_bits +
                               tiles_out * (is_square ? 12 : 4) * (widths.dot_bits + 1));
}

Tally matrix_tally(const Design& design, const Stage& stage, const WeightBanks& banks) {
  const MatrixWidths widths = matrix_widths(design, stage);
  const std::int64_t lanes = stage.output.beat.size();
  Tally tally{.part = Part::Matrix};
  add_sequencer(tally, stage);
  add_multipliers(tally, design, stage, banks, widths);

  // A constant zero is no term at all.
  const WeightTable& table = weight_table(design, stage);
  const auto terms = static_cast<int>(
      banks.is_constant() ? ceil_div(stage.terms * table.nonzero, banks.weights) : stage.terms);
  add_trees(tally, std::int64_t{stage.scan.units()} * stage.choice.pe * stage.positions(), terms,
            widths.term_bits, widths.dot_bits, false);
  if (stage.positions() > 1)
    add_winograd_transforms(tally, stage, widths,
                            design.arithmetic->input_format(stage.layer).width);

  const int folds = stage.output.beats_per_token();
  tally.add(stage.input_folds > 1 ? Term::AccumulatorLuts : Term::AdderLuts,
            lanes * widths.sum.width);
  tally.add(Term::DataFfs, lanes * widths.sum.width);
  if (folds > 1) {
    const auto& bias = std::get<FixedFormat>(design.arithmetic->layers[stage.layer].formats.bias);
    const MemoryShape biases{
        folds, std::int64_t{stage.choice.pe} * std::min(bias.width, widths.sum.width), true};
    tally.add(Term::RomLuts, memory_use(*design.board, biases, MemoryKind::Lutram).storage_luts);
    tally.add(Term::CounterFfs, distinct_columns(biases) + ceil_log2(folds));
  }
  add_requantizers(tally, lanes, widths.sum.width, widths.drop_bits,
                   design.arithmetic->output_format(stage.layer),
                   design.network().layers[stage.layer].activation == Activation::Relu);
  return tally;
}

/// Adds `copies` of one dse_reduction.
void add_reductions(Tally& tally, std::int64_t copies, const Stage& stage, int bits, int sum_bits,
                    bool takes_maximum) {
  tally.add(Term::OperandFfs, copies * stage.terms * bits);
  add_trees(tally, copies, stage.terms, bits, sum_bits, takes_maximum);
  if (stage.input_folds == 1) return;
  tally.add(takes_maximum ? Term::MaskLuts : Term::AccumulatorLuts, copies * sum_bits);
  tally.add(Term::DataFfs, copies * sum_bits);
}

Tally reduce_tally(const Design& design, const Stage& stage) {
  const Layer& layer = design.network().layers[stage.layer];
  const FixedFormat& output = design.arithmetic->output_format(stage.layer);
  const Reduction reduction = reduction_of(design, stage);
  const bool relu = stage.kind == StageKind::Reduce && layer.activation == Activation::Relu;
  const std::int64_t lanes = stage.output.beat.size();
  Tally tally{.part = Part::Reduce};
  add_sequencer(tally, stage);

  if (reduction == Reduction::Argmax) {
    const int key_bits = design.arithmetic->input_format(stage.layer).width + ceil_log2(lanes);
    add_reductions(tally, 1, stage, key_bits, key_bits, true);
    tally.add(Term::RequantizerLuts, lanes);
    tally.add(Term::DataFfs, lanes);
  } else if (reduction == Reduction::Add) {
    const AddWidths widths = add_widths(design, stage);
    tally.add(Term::OperandFfs, lanes * (design.arithmetic->input_format(stage.layer, 0).width +
                                         design.arithmetic->input_format(stage.layer, 1).width));
    tally.add(Term::AdderLuts, lanes * widths.sum_bits);
    tally.add(Term::DataFfs, lanes * widths.sum_bits);
    add_requantizers(tally, lanes, widths.sum_bits, widths.drop_bits, output, relu);
  } else {
    const PoolWidths widths = pool_widths(design, stage);
    add_reductions(tally, lanes, stage, widths.input.width, widths.sum_bits, widths.takes_maximum);
    const int quotient_bits = widths.sum_bits + widths.guard_bits;
    if (widths.guard_bits > 0) {
      add_lut_multipliers(tally, lanes, quotient_bits + 1, widths.sum_bits, 2);
      tally.add(Term::DataFfs, lanes * quotient_bits);
    }
    add_requantizers(tally, lanes, quotient_bits, widths.drop_bits, output, relu);
  }
  return tally;
}

Tally port_tally(const Design& design, const Stage& stage) {
  const bool unpacks = stage.kind == StageKind::Unpack;
  const Transfers transfers = plan_transfers(design);
  const std::int64_t word_values = (unpacks ? transfers.input : transfers.output).values_per_word;
  const std::int64_t grains = word_values / std::gcd(word_values, stage.output.beat.size());
  const int counter_bits = ceil_log2(stage.frame_cycles()) + ceil_log2(grains) +
                           ceil_log2(unpacks ? 1 : transfers.frames * stage.input_folds);

  Tally tally{.part = Part::Port};
  tally.add(Term::ControlLuts, 4 + (unpacks ? 0 : grains));
  tally.add(Term::ControlFfs, unpacks ? 0 : 2);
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

}  // namespace dse
