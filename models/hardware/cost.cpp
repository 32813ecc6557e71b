#include "models/hardware/cost.hpp"

#include <algorithm>
#include <numeric>

#include "models/hardware/primitives.hpp"

namespace dse {
namespace {

/// A register and a LUT for each bit: a counter, an adder or a selector.
Resources registered(std::int64_t bits) { return {.lut = bits, .ff = bits}; }

Resources tree_cost(int terms, int bits, bool grows) {
  Resources cost;
  for (int level = 1; terms > 1; ++level) {
    bits += grows ? 1 : 0;
    cost.lut += std::int64_t{terms / 2} * bits * (grows ? 1 : 2);
    terms = ceil_div(terms, 2);
    if (level % 2 == 0 || terms == 1) cost.ff += std::int64_t{terms} * bits;
  }
  return cost;
}

Resources multiplier_cost(const Design& design, const Stage& stage, const WeightBanks& weights) {
  const LayerArithmetic& arithmetic = design.arithmetic->layers[stage.layer];
  const WeightTable& table =
      stage.positions() > 1 ? arithmetic.winograd_weights.value() : arithmetic.weights;
  const auto [input_bits, weight_bits] = operand_bits(design, stage);
  const std::int64_t count =
      weights.is_constant() ? table.nontrivial * stage.scan.units() : stage.multipliers();
  if (stage.choice.multiplier == MultiplierKind::Dsp) {
    return {.dsp = dsp_blocks(*design.board, count, input_bits, weight_bits)};
  }
  // A row of adders for each bit of the weight; a constant has about a third as many.
  const int rows = weights.is_constant() ? ceil_div(weight_bits, 3) : weight_bits;
  return count *
         Resources{.lut = std::int64_t{rows} * (input_bits + 1), .ff = input_bits + weight_bits};
}

Resources weight_cost(const Board& board, const WeightBanks& weights) {
  if (weights.is_constant()) return {};
  const std::int64_t step_bits = std::int64_t{weights.weights_per_step} * weights.weight_bits;
  Resources cost = Resources{.ff = step_bits} +
                   registered(ceil_log2(weights.weights / weights.weights_per_cycle));
  if (weights.partition == Partition::Complete) {
    return cost + memory_cost(board, {weights.steps(), step_bits, true}, MemoryKind::Lutram);
  }
  MemoryShape bank{weights.bank_depth(), weights.weight_bits, true, weights.ports};
  if (weights.partition == Partition::Block) {
    cost.lut += std::int64_t{weights.ports} * weights.weight_bits * multiplexer_luts(weights.banks);
    return cost + weights.banks * memory_cost(board, bank, weights.memory);
  }
  // Cyclic banks are all read at the same address, so they are one wide memory.
  bank.width_bits *= weights.banks;
  return cost + memory_cost(board, bank, weights.memory);
}

/// The accumulator and the requantiser behind each lane of a stage's output.
Resources lane_cost(const Stage& stage, int sum_bits) {
  const int output_bits = stage.output.value_bits;
  return stage.output.beat.size() *
         (registered(sum_bits) +
          Resources{.lut = 2 * std::int64_t{output_bits}, .ff = output_bits});
}

Resources matrix_cost(const Design& design, const Stage& stage, const WeightBanks& weights) {
  const int sum_bits = design.arithmetic->layers[stage.layer].accumulator.width;
  const auto [input_bits, weight_bits] = operand_bits(design, stage);
  const std::int64_t units = stage.scan.units();
  const std::int64_t trees = units * stage.choice.pe * stage.positions();
  const int product_bits = std::min(input_bits + weight_bits - 1, sum_bits);
  Resources cost = multiplier_cost(design, stage, weights) + weight_cost(*design.board, weights) +
                   trees * tree_cost(stage.terms, product_bits, true) + lane_cost(stage, sum_bits);
  if (stage.output.beats_per_token() > 1) {
    const MemoryShape bias{stage.output.beats_per_token(), std::int64_t{stage.choice.pe} * sum_bits,
                           true};
    cost += memory_cost(*design.board, bias, MemoryKind::Lutram);
  }
  if (stage.positions() > 1) {
    const bool is_square = stage.positions() == 16;
    cost += units * stage.choice.simd * input_bits *
            Resources{.lut = is_square ? 32 : 4, .ff = stage.positions()};
    cost +=
        units * stage.choice.pe * (is_square ? 12 : 2) * sum_bits * Resources{.lut = 2, .ff = 1};
  }
  return cost;
}

Resources reduce_cost(const Design& design, const Stage& stage) {
  const Layer& layer = design.network().layers[stage.layer];
  const int bits = design.arithmetic->input_format(stage.layer).width;
  if (layer.kind == LayerKind::Argmax) {
    return tree_cost(stage.terms + 1, bits + ceil_log2(layer.shape.channels), false) +
           registered(layer.shape.channels);
  }
  const bool sums = layer.kind == LayerKind::AveragePool || layer.kind == LayerKind::Add;
  const int sum_bits = bits + (sums ? ceil_log2(stage.terms * stage.input_folds) : 0);
  Resources lane = tree_cost(stage.terms, bits, sums);
  if (needs_divider(design, stage))
    lane += {.lut = std::int64_t{sum_bits} * sum_bits, .ff = 3 * std::int64_t{sum_bits}};
  return stage.output.beat.size() * lane + lane_cost(stage, sum_bits);
}

}  // namespace

Resources fifo_cost(const Board& board, const Stream& stream, std::int64_t tokens) {
  const MemoryShape shape{tokens * stream.beats_per_token(), stream.beat_bits()};
  Resources cost = memory_cost(board, shape, MemoryKind::Auto);
  // LUT RAM is read without a register. Block RAM needs a way around it for the newest beat.
  cost += cost.bram > 0 ? registered(shape.width_bits) : Resources{.ff = -shape.width_bits};
  return cost + registered(3 * ceil_log2(shape.depth + 1) + ceil_log2(tokens + 1));
}

Resources line_buffer_cost(const Board& board, const LineBuffer& buffer) {
  const Scan& scan = buffer.scan;
  const Stream& stream = buffer.stream;
  if (buffer.wired) return {.ff = stream.beat_bits()};

  const std::int64_t word_bits = std::int64_t{scan.channels} * stream.value_bits;
  const std::int64_t slice_bits = stream.beat_bits() / buffer.slices_per_beat;
  const MemoryShape bank{std::int64_t{buffer.ring_rows / buffer.row_banks} * buffer.row_words(),
                         word_bits};
  const int address_bits = ceil_log2(bank.depth);
  const std::int64_t read_rows = std::min(scan.rows.step_span(), scan.rows.units * scan.rows.taps);
  const std::int64_t read_columns =
      std::min(scan.columns.step_span(), scan.columns.units * scan.columns.taps);
  const bool masks =
      scan.rows.hangs_over(stream.tensor.height) || scan.columns.hangs_over(stream.tensor.width);

  const Resources narrow{.lut = slice_bits * multiplexer_luts(buffer.slices_per_beat),
                         .ff = stream.beat.pixels() * word_bits - slice_bits};
  const Resources banks =
      std::int64_t{buffer.row_banks} * buffer.column_banks *
      (memory_cost(board, bank, MemoryKind::Auto) + Resources{.lut = address_bits});
  const Resources rotate{
      .lut = word_bits * read_rows *
             (buffer.column_banks * multiplexer_luts(buffer.row_banks / row_rotation_step(buffer)) +
              read_columns * multiplexer_luts(buffer.column_banks / column_rotation_step(buffer))),
      .ff = word_bits * read_rows * read_columns};
  const Resources masking{.lut = masks ? 4 * (read_rows + read_columns) : 0};
  return narrow + banks + rotate + masking +
         registered(4 * address_bits + 2 * ceil_log2(stream.tokens()) + 8);
}

Resources stage_cost(const Design& design, const Stage& stage) {
  const Resources control = registered(ceil_log2(stage.frame_cycles()) + 16);
  const std::int64_t beat_bits = stage.output.beat_bits();
  if (stage.weights) return control + matrix_cost(design, stage, *stage.weights);
  if (stage.kind == StageKind::Reduce) return control + reduce_cost(design, stage);
  if (stage.kind == StageKind::Reorder) return control;
  if (design.io == Io::Parallel && stage.kind == StageKind::Unpack) return control;
  const std::int64_t word_bits = design.io == Io::Parallel
                                     ? stage.output.tensor.size() * stage.output.value_bits
                                     : design.dma.bus_bits;
  return control + Resources{.lut = 2 * beat_bits, .ff = word_bits};
}

Resources node_cost(const Design& design, const Node& node) {
  Resources cost = stage_cost(design, node.stage);
  for (const Link& link : node.inputs) {
    cost += fifo_cost(*design.board, link.stream, link.fifo_tokens) +
            line_buffer_cost(*design.board, link.buffer);
  }
  return cost;
}

}  // namespace dse
