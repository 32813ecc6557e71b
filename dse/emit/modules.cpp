#include "dse/emit/modules.hpp"

#include <fmt/format.h>

#include <numeric>

#include "dse/emit/images.hpp"
#include "models/hardware/memories.hpp"
#include "models/hardware/widths.hpp"

namespace dse {
namespace {

std::string_view style(MemoryKind kind) {
  return kind == MemoryKind::Bram ? "bram" : kind == MemoryKind::Uram ? "uram" : "lutram";
}

std::string literal(Wide value, int width) {
  Bits bits;
  bits.append(value, width);
  return bits.literal();
}

int window_cycles(const Node& node) { return read_cycles(node.is_wired()) - 1; }

struct AxisNames {
  std::string size;
  std::string beat;
  std::string prefix;
};

void add_axis(Instance& module, const AxisNames& names, const AxisScan& axis, int size, int beat) {
  module.number(names.size, size)
      .number(names.beat, beat)
      .number(names.prefix + "PAD", axis.window.pad_before)
      .number(names.prefix + "UNITS", axis.units)
      .number(names.prefix + "STRIDE", axis.window.stride)
      .number(names.prefix + "TAPS", axis.taps)
      .number(names.prefix + "DILATION", axis.window.dilation);
}

void add_banks(Instance& module, const std::string& prefix, const AxisScan& axis, int banks,
               int turn_step) {
  module.number(prefix + "FOLDS", axis.folds())
      .number(prefix + "GROUPS", axis.groups)
      .number(prefix + "BANKS", banks)
      .number(prefix + "TURN_STEP", turn_step);
}

Instance& add_requantizer(Instance& module, const Design& design, const Stage& stage,
                          int drop_bits) {
  const FixedFormat& output = design.arithmetic->output_format(stage.layer);
  const bool computes = stage.kind != StageKind::Reorder;
  return module.number("DROP_BITS", drop_bits)
      .number("OUT_BITS", output.width)
      .flag("OUT_SIGNED", output.is_signed)
      .word("ROUNDING", to_string(output.rounding))
      .word("OVERFLOW", to_string(computes ? output.overflow : Overflow::Wrap))
      .flag("RELU",
            computes && design.network().layers[stage.layer].activation == Activation::Relu);
}

Instance matrix_unit(const Design& design, const Node& node, const WeightBanks& banks,
                     const std::string& prefix) {
  const Stage& stage = node.stage;
  const MatrixWidths widths = matrix_widths(design, stage);
  const FixedFormat& input = design.arithmetic->input_format(stage.layer);
  Instance unit("dse_matrix_unit", prefix + "_unit");
  unit.number("ROW_UNITS", stage.scan.rows.units).number("COLUMN_UNITS", stage.scan.columns.units);
  if (stage.positions() > 1)
    unit.number("TILE_ROWS", stage.scan.rows.taps).number("TILE_COLUMNS", stage.scan.columns.taps);
  unit.number("PE", stage.choice.pe)
      .number("SIMD", stage.choice.simd)
      .number("INPUT_FOLDS", stage.input_folds)
      .number("OUTPUT_FOLDS", stage.output.beats_per_token())
      .number("STEP_CYCLES", banks.cycles_per_step())
      .number("WINDOW_CYCLES", window_cycles(node))
      .number("IN_BITS", input.width)
      .flag("IN_SIGNED", input.is_signed)
      .number("VALUE_BITS", widths.value_bits)
      .number("WEIGHT_BITS", widths.weight_bits)
      .flag("USES_DSP", widths.uses_dsp)
      .number("MULTIPLY_CYCLES", widths.multiply_cycles)
      .number("PRODUCT_DROP_BITS", widths.product_drop_bits)
      .word("PRODUCT_ROUNDING", to_string(widths.product_rounding))
      .number("TERM_BITS", widths.term_bits)
      .number("DOT_BITS", widths.dot_bits)
      .number("DOT_SHIFT", widths.dot_shift)
      .number("SUM_BITS", widths.sum.width)
      .flag("SUM_SIGNED", widths.sum.is_signed)
      .word("BIAS_IMAGE", prefix + "_bias.mem");
  add_requantizer(unit, design, stage, widths.drop_bits);
  if (banks.is_constant())
    unit.flag("IS_CONSTANT", true).expression("WEIGHTS", constant_weights(design, stage).literal());
  return unit;
}

Instance pool_unit(const Design& design, const Node& node, std::string name) {
  const Stage& stage = node.stage;
  const PoolWidths widths = pool_widths(design, stage);
  Instance unit("dse_pool_unit", std::move(name));
  unit.number("UNITS", stage.scan.units())
      .number("LANES", stage.scan.channels)
      .number("TAPS", stage.terms)
      .number("INPUT_FOLDS", stage.input_folds)
      .number("OUTPUT_FOLDS", stage.output.beats_per_token())
      .number("WINDOW_CYCLES", window_cycles(node))
      .number("IN_BITS", widths.input.width)
      .flag("IN_SIGNED", widths.input.is_signed)
      .flag("TAKES_MAXIMUM", widths.takes_maximum);
  if (widths.guard_bits > 0)
    unit.number("GUARD_BITS", widths.guard_bits).flag("SKIPS_PADDING", widths.skips_padding);
  return add_requantizer(unit, design, stage, widths.drop_bits);
}

Instance add_unit(const Design& design, const Node& node, std::string name) {
  const Stage& stage = node.stage;
  const AddWidths widths = add_widths(design, stage);
  const FixedFormat& first = design.arithmetic->input_format(stage.layer, 0);
  const FixedFormat& second = design.arithmetic->input_format(stage.layer, 1);
  Instance unit("dse_add_unit", std::move(name));
  unit.number("LANES", stage.output.beat.size())
      .number("OUTPUT_FOLDS", stage.output.beats_per_token())
      .number("WINDOW_CYCLES", window_cycles(node))
      .number("FIRST_BITS", first.width)
      .flag("FIRST_SIGNED", first.is_signed)
      .number("FIRST_SHIFT", widths.first_shift)
      .number("SECOND_BITS", second.width)
      .flag("SECOND_SIGNED", second.is_signed)
      .number("SECOND_SHIFT", widths.second_shift)
      .number("SUM_BITS", widths.sum_bits);
  return add_requantizer(unit, design, stage, widths.drop_bits);
}

Instance argmax_unit(const Design& design, const Node& node, std::string name) {
  const Stage& stage = node.stage;
  const FixedFormat& input = design.arithmetic->input_format(stage.layer);
  const FixedFormat& output = design.arithmetic->output_format(stage.layer);
  return Instance("dse_argmax_unit", std::move(name))
      .number("LANES", stage.terms)
      .number("INPUT_FOLDS", stage.input_folds)
      .number("WINDOW_CYCLES", window_cycles(node))
      .number("IN_BITS", input.width)
      .flag("IN_SIGNED", input.is_signed)
      .number("OUT_BITS", output.width)
      .expression("ONE", literal(cast(1, 0, output).raw, output.width));
}

Instance port_unit(const Design& design, const Transfers& transfers, const Stage& stage,
                   std::string name) {
  const bool unpacks = stage.kind == StageKind::Unpack;
  const PortLayout& port = unpacks ? transfers.input : transfers.output;
  const Stream& stream = stage.output;
  const std::int64_t grain = std::gcd(stream.beat.size(), port.values_per_word);
  Instance unit(unpacks ? "dse_unpacker" : "dse_packer", std::move(name));
  unit.number("PORT_BITS", 8 * port.word_bytes())
      .number("SLOT_BITS", 8 * std::int64_t{port.value_bytes})
      .number("BITS", stream.value_bits)
      .number("WORD_VALUES", port.values_per_word)
      .number("LANES", stream.beat.size());
  if (unpacks)
    return unit.number("GRAIN", grain)
        .number("TOKEN_BEATS", stream.beats_per_token())
        .number("FRAME_TOKENS", stream.tokens());
  return unit.number("SLICE_LANES", grain)
      .flag("IS_SIGNED", design.arithmetic->output_format(stage.layer).is_signed)
      .number("FRAME_SLICES", stage.frame_cycles())
      .number("FRAMES", transfers.frames);
}

}  // namespace

std::string node_prefix(const Design& design, const Pipeline& pipeline, int node) {
  const StageKind kind = pipeline.nodes[node].stage.kind;
  return fmt::format("l{}_{}", node,
                     kind == StageKind::Pack      ? "output"
                     : kind == StageKind::Reorder ? "reorder"
                                                  : design.network().layers[node].name);
}

Instance fifo_module(const Board& board, const Link& link, std::string name) {
  return Instance("dse_fifo", std::move(name))
      .number("WIDTH", link.stream.beat_bits())
      .number("BEATS", link.stream.beats_per_token())
      .number("TOKENS", link.fifo_tokens)
      .word("STYLE", style(fifo_memory(board, link.stream, link.fifo_tokens).kind));
}

Instance windows_module(const Design& design, const Node& node, const Link& link,
                        std::string name) {
  const LineBuffer& buffer = link.buffer;
  const Stream& stream = buffer.stream;
  const Scan& scan = buffer.scan;
  Instance module(buffer.wired ? "dse_wired_windows" : "dse_window_generator", std::move(name));
  module.number("BITS", stream.value_bits).number("LANES", scan.channels);
  if (node.stage.kind == StageKind::Reduce &&
      design.network().layers[node.stage.layer].kind == LayerKind::MaxPool) {
    module.expression("FILL",
                      literal(raw_range(design.arithmetic->input_format(node.stage.layer)).low,
                              stream.value_bits));
  }
  add_axis(module, {"HEIGHT", "BEAT_ROWS", "ROW_"}, scan.rows, stream.tensor.height,
           stream.beat.height);
  add_axis(module, {"WIDTH", "BEAT_COLUMNS", "COLUMN_"}, scan.columns, stream.tensor.width,
           stream.beat.width);
  if (buffer.wired) return module.flag("IS_LATE", !node.is_wired());

  add_banks(module, "ROW_", scan.rows, buffer.row_banks, row_rotation_step(buffer));
  add_banks(module, "COLUMN_", scan.columns, buffer.column_banks, column_rotation_step(buffer));
  return module.number("RING_ROWS", buffer.ring_rows)
      .number("CHANNELS", stream.tensor.channels)
      .number("BEAT_LANES", stream.beat.channels)
      .number("SLICE_LANES", stream.beat.channels / buffer.slices_per_beat)
      .flag("WHOLE_FRAMES", scan.whole_frames)
      .word("STYLE", style(line_buffer_memories(*design.board, buffer).kind));
}

Instance weights_module(const Board& board, const WeightBanks& banks, const std::string& prefix) {
  const Memories memories = weight_memories(board, banks);
  return Instance("dse_weight_memory", prefix + "_weights")
      .number("READ_BITS", std::int64_t{banks.weights_per_cycle} * banks.weight_bits)
      .number("READS", banks.reads())
      .number("STEP_CYCLES", banks.cycles_per_step())
      .number("MEMORIES", memories.count)
      .number("PORTS", memories.shape.read_ports)
      .number("PORT_BITS", memories.shape.width_bits)
      .word("STYLE", style(memories.kind))
      .word("IMAGE", prefix + "_weights");
}

Instance unit_module(const Design& design, const Transfers& transfers, const Node& node,
                     const std::string& prefix) {
  const Stage& stage = node.stage;
  const std::string name = prefix + "_unit";
  if (stage.weights) return matrix_unit(design, node, *stage.weights, prefix);
  switch (reduction_of(design, stage)) {
    case Reduction::None: return port_unit(design, transfers, stage, name);
    case Reduction::Add: return add_unit(design, node, name);
    case Reduction::Argmax: return argmax_unit(design, node, name);
    default: return pool_unit(design, node, name);
  }
}

}  // namespace dse
