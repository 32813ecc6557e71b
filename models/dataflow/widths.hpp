#pragma once

#include "models/dataflow/stage.hpp"
#include "models/device/operators.hpp"

namespace dse::dataflow {

// The widths inside each kind of stage. The Verilog takes them as parameters, and the cost model
// counts them.

struct MatrixWidths {
  int value_bits = 0;  ///< the multiplier's operands, as two's complement
  int weight_bits = 0;
  bool uses_dsp = false;
  int product_drop_bits = 0;  ///< rounds a product to the LSB of a given accumulator
  Rounding product_rounding = Rounding::Down;
  int term_bits = 0;  ///< a product after that rounding
  int dot_bits = 0;   ///< the sum of a step's terms
  int dot_shift = 0;  ///< aligns that sum with an exact accumulator's LSB
  FixedFormat sum;
  int drop_bits = 0;  ///< from the accumulator's LSB to the cast's LSB

  ProductWidths product() const { return {value_bits, weight_bits, uses_dsp}; }
};

/// Whether each product is cast before it is added, as in an accumulator with a format of its own.
bool casts_products(const Arithmetic& arithmetic, int layer);

/// The format of the values in a Matrix stage's windows; only its width and its sign count.
FixedFormat window_format(const Design& design, const Stage& stage);

MatrixWidths matrix_widths(const Design& design, const Stage& stage);

/// Stages that only pass values on use these widths too, as a max pool over one cell.
struct PoolWidths {
  FixedFormat input;
  bool takes_maximum = true;
  bool skips_padding = false;  ///< the divisor varies
  int guard_bits = 0;          ///< the quotient's extra fraction bits; 0 where a shift divides
  int sum_bits = 0;
  int drop_bits = 0;

  /// A divider multiplies a reciprocal by the sum.
  ProductWidths division() const { return {sum_bits + guard_bits + 1, sum_bits}; }
};

PoolWidths pool_widths(const Design& design, const Stage& stage);

/// How one input of an add or a concat is scaled to the LSB that all inputs share.
struct Alignment {
  FixedFormat input;
  std::int64_t factor = 1;  ///< odd
  int shift = 0;

  int bits() const { return signed_width(input) + ceil_log2(factor) + shift; }
};

struct JoinWidths {
  std::vector<Alignment> ports;
  int bits = 0;  ///< the width of the exact values
};

JoinWidths join_widths(const Design& design, const Stage& stage);

ProductWidths product_widths(const Design& design, const Stage& stage);

CastWidths cast_widths(const Design& design, const Stage& stage);

/// The bits that the cast of a join or a softmax drops from the exact values.
int exact_drop_bits(const Design& design, const Stage& stage);

/// The weights that a Matrix stage multiplies by.
const WeightTable& weight_table(const Design& design, const Stage& stage);

}  // namespace dse::dataflow
