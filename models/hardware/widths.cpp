#include "models/hardware/widths.hpp"

#include <algorithm>
#include <bit>

namespace dse {
namespace {

/// Wider operands need several DSP blocks on some board, and a second cycle to join them.
constexpr int widest_dsp_operand_bits = 18;
/// Synthesis builds a narrower product from LUTs, whatever it is told.
constexpr int narrowest_dsp_product_bits = 9;
/// A LUT multiplier adds this much of a weight in one cycle.
constexpr int lut_weight_bits_per_cycle = 8;

int signed_width(const FixedFormat& format) { return format.width + (format.is_signed ? 0 : 1); }

}  // namespace

const WeightTable& weight_table(const Design& design, const Stage& stage) {
  const LayerArithmetic& layer = design.arithmetic->layers[stage.layer];
  return stage.choice.datapath == Datapath::Winograd ? layer.winograd_weights.value()
                                                     : layer.weights;
}

MatrixWidths matrix_widths(const Design& design, const Stage& stage) {
  const LayerArithmetic& layer = design.arithmetic->layers[stage.layer];
  const FixedFormat& input = design.arithmetic->input_format(stage.layer);
  // Along each axis, Winograd's input transform adds a bit and its doubled weights add another.
  const int transformed_axes = ceil_log2(stage.positions()) / 2;

  MatrixWidths widths{.value_bits = signed_width(input) + transformed_axes,
                      .weight_bits = weight_table(design, stage).bits,
                      .sum = layer.accumulator};
  const int product_bits = widths.value_bits + widths.weight_bits;
  widths.uses_dsp = stage.choice.multiplier == MultiplierKind::Dsp &&
                    product_bits >= narrowest_dsp_product_bits &&
                    std::min(widths.value_bits, widths.weight_bits) > 1;
  const bool is_wide =
      widths.uses_dsp ? std::max(widths.value_bits, widths.weight_bits) > widest_dsp_operand_bits
                      : widths.weight_bits > lut_weight_bits_per_cycle;
  widths.multiply_cycles = is_wide ? 2 : 1;

  const int finer_bits = widths.sum.fraction_bits() - input.fraction_bits() -
                         std::get<FixedFormat>(layer.formats.weights).fraction_bits();
  if (layer.formats.accumulator) {
    widths.product_drop_bits = -finer_bits;
    widths.product_rounding = widths.sum.rounding;
  } else {
    widths.dot_shift = finer_bits;
  }
  // Sums wrap harmlessly on the way, since only the accumulator's bits of them are kept.
  const int most_bits = std::max(widths.sum.width - widths.dot_shift + transformed_axes, 2);
  const int used_bits = product_bits - (input.is_signed || transformed_axes > 0 ? 0 : 1);
  const int rounding_bits = widths.product_rounding == Rounding::Down ? 0 : 1;
  widths.term_bits = std::clamp(used_bits - widths.product_drop_bits + rounding_bits, 2, most_bits);
  widths.dot_bits = std::min(widths.term_bits + ceil_log2(stage.terms), most_bits);
  widths.drop_bits =
      widths.sum.fraction_bits() - design.arithmetic->output_format(stage.layer).fraction_bits();
  return widths;
}

PoolWidths pool_widths(const Design& design, const Stage& stage) {
  const Layer& layer = design.network().layers[stage.layer];
  const FixedFormat& output = design.arithmetic->output_format(stage.layer);
  if (stage.kind == StageKind::Reorder) return {.input = output, .sum_bits = output.width};

  const FixedFormat& input = design.arithmetic->input_format(stage.layer);
  PoolWidths widths{.input = input,
                    .takes_maximum = layer.kind != LayerKind::AveragePool,
                    .sum_bits = input.width,
                    .drop_bits = input.fraction_bits() - output.fraction_bits()};
  if (widths.takes_maximum) return widths;

  const Shape& shape = design.network().input_shape(stage.layer);
  const int count_bits = ceil_log2(layer.window.taps());
  widths.skips_padding = !layer.count_padding && (stage.scan.rows.hangs_over(shape.height) ||
                                                  stage.scan.columns.hangs_over(shape.width));
  if (widths.skips_padding || !std::has_single_bit(static_cast<unsigned>(layer.window.taps()))) {
    // A mean that is no tie is at least 1 / (2 x count) of the finer last bit from one. That must
    // be two last bits of the quotient, which may be off by one.
    widths.guard_bits = count_bits + 2 + std::max(-widths.drop_bits, 0);
    widths.sum_bits = signed_width(input);
  }
  widths.sum_bits += count_bits;
  widths.drop_bits += widths.guard_bits > 0 ? widths.guard_bits : count_bits;
  return widths;
}

AddWidths add_widths(const Design& design, const Stage& stage) {
  const FixedFormat& first = design.arithmetic->input_format(stage.layer, 0);
  const FixedFormat& second = design.arithmetic->input_format(stage.layer, 1);
  const int fraction_bits = std::max(first.fraction_bits(), second.fraction_bits());
  AddWidths widths{
      .first_shift = fraction_bits - first.fraction_bits(),
      .second_shift = fraction_bits - second.fraction_bits(),
      .drop_bits = fraction_bits - design.arithmetic->output_format(stage.layer).fraction_bits()};
  widths.sum_bits = 1 + std::max(signed_width(first) + widths.first_shift,
                                 signed_width(second) + widths.second_shift);
  return widths;
}

}  // namespace dse
