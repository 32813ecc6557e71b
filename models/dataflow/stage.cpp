#include "models/dataflow/stage.hpp"

#include <algorithm>
#include <numeric>

#include "models/dataflow/coding.hpp"
#include "models/dataflow/folding.hpp"
#include "models/dataflow/memories.hpp"
#include "models/dataflow/stage_steps.hpp"
#include "models/dataflow/thresholds.hpp"
#include "models/dataflow/unit_pipeline.hpp"
#include "models/dataflow/weight_order.hpp"
#include "models/dataflow/widths.hpp"

namespace dse::dataflow {
namespace {

Axis winograd_axis(const Axis& axis) {
  return {tile_inputs(axis), tile_outputs(axis), 1, axis.pad_before, axis.pad_after};
}

/// Stores each weight in a bit less, where its range allows that and it saves memory.
void code_weights(const Design& design, Stage& stage, bool has_spare_lanes) {
  const WeightTable& table = weight_table(design, stage);
  WeightBanks& banks = stage.weights.value();
  banks.weight_bits = table.bits;
  if (banks.is_constant()) return;

  // The spare lanes of a last step need weights of zero.
  if (table.is_bipolar() && !has_spare_lanes) banks.coding = Coding::Signs;
  if (design.network().layers[stage.layer].weight_bits + 1 == table.bits &&
      can_wrap(table.range, table.bits)) {
    const auto cost_at = [&](int weight_bits) {
      banks.weight_bits = weight_bits;
      const Memories memories = weight_memories(*design.board, banks);
      const Resources cost = memory_cost(*design.board, memories.shape, memories.kind);
      return std::pair(cost.bram + cost.uram, cost.lut);
    };
    auto wrapped = cost_at(table.bits - 1);
    wrapped.second += std::int64_t{2} * banks.weights_per_step;
    if (wrapped < cost_at(table.bits)) banks.coding = Coding::Wrapped;
  }
  banks.weight_bits = stored_bits(table.bits, banks.coding);
}

/// Values with a zero point fit their stored bits once they are unsigned, and digits are unsigned
/// too. The biases make up for the offset, which they can only if no product is cast.
Raw value_offset(const Design& design, const Stage& stage) {
  const int input = design.network().layers[stage.layer].inputs.front();
  const bool has_digits = stage.choice.planes > 1;
  if (stream_coding(design, input) != Coding::Wrapped)
    return has_digits ? -static_cast<Raw>(raw_range(design.arithmetic->output_format(input)).low)
                      : 0;
  // An unrolled stage may have no line buffer, which is what adds the offset.
  const bool is_unrolled = stage.weights.value().is_constant() && !has_digits;
  return is_unrolled || casts_products(*design.arithmetic, stage.layer)
             ? 0
             : -static_cast<Raw>(output_range(*design.arithmetic, input).low);
}

}  // namespace

Shape unit_block(int parallel, int unit_columns) {
  const int columns = std::gcd(parallel, unit_columns);
  return {parallel / columns, columns};
}

Scan make_scan(const Design& design, const Window& window, const Shape& grid, const Shape& block,
               int taps, int channels) {
  const int column_taps = std::gcd(taps, window.columns.kernel);
  return {
      .rows = {window.rows, block.height, taps / column_taps, ceil_div(grid.height, block.height)},
      .columns = {window.columns, block.width, column_taps, ceil_div(grid.width, block.width)},
      .channels = channels,
      .whole_frames = design.io == Io::Parallel};
}

bool may_take_pieces(const Design& design, int index) {
  const Layer& layer = design.network().layers[index];
  if (design.io != Io::Stream ||
      !is<op::Convolution, op::Dense, op::MaxPool, op::AveragePool>(layer))
    return false;
  const Shape& input = design.network().input_shape(index);
  const Window& window = layer.window;
  return input.pixels() > 1 && window.rows.kernel == input.height &&
         window.columns.kernel == input.width && !is_padded(window);
}

void take_in_pieces(const Design& design, int sum_bits, Stage& stage) {
  const Layer& layer = design.network().layers[stage.layer];
  const Shape& input = design.network().input_shape(stage.layer);
  if (!may_take_pieces(design, stage.layer) || stage.choice.whole_input == WholeInput::Frames ||
      stage.choice.datapath != Datapath::Im2col ||
      std::int64_t{layer.shape.channels} * sum_bits >
          2 * input.size() * stream_bits(design, layer.inputs.front()))
    return;
  stage.pieces = std::int64_t{stage.scan.rows.folds()} * stage.scan.columns.folds();
  if (stage.pieces == 1) return;
  stage.input_folds /= stage.pieces;
  for (AxisScan* axis : {&stage.scan.rows, &stage.scan.columns})
    *axis = {.window = {.kernel = axis->taps, .stride = axis->taps},
             .taps = axis->taps,
             .groups = axis->folds()};
}

Stage finish_stage(const Design& design, Stage stage, Stream output) {
  const bool leaves = stage.kind == StageKind::Reorder || stage.kind == StageKind::Pack;
  output.coding = leaves ? Coding::Plain : stream_coding(design, stage.layer);
  output.value_bits =
      stored_bits(design.arithmetic->output_format(stage.layer).width, output.coding);
  output.beat_cycles *= stage.input_folds;
  output.idle_cycles += (stage.pieces - 1) * output.token_cycles();
  output.is_unrolled = output.token_cycles() == 1 && stage.kind != StageKind::Unpack;
  output.memory = stage.choice.rams.fifos;
  stage.output = output;
  stage.thresholds = threshold_count(design, stage);
  if (!stage.is_port()) cut_unit(design, stage);
  stage.scan.memory = stage.choice.rams.buffers;
  // Weights from a memory are asked for a cycle before their windows, which a line buffer allows.
  stage.scan.single_cycle = stage.group_cycles() == 1 && !stage.scan.takes_turns &&
                            (!stage.weights || stage.weights->is_constant());
  return stage;
}

std::string_view datapath_name(const Design& design, const Stage& stage) {
  const Layer& layer = design.network().layers[stage.layer];
  if (is<op::Dense>(layer)) return "dense";
  if (stage.choice.datapath == Datapath::Winograd) return "winograd";
  return layer.window.taps() == 1 ? "pointwise" : "im2col";
}

Stage make_unpack_stage(const Design& design, const LayerHardware& choice, int input_port) {
  const Shape& tensor = design.network().layers[input_ports(design)[input_port].layer].shape;
  const PortLayout port =
      plan_transfers(design, design.io, design.network().size() - 1, input_port).input;
  const auto word = static_cast<int>(port.values_per_word);
  const Shape widest{1, largest_divisor(tensor.width, word / tensor.channels),
                     largest_divisor(tensor.channels, word)};
  return finish_stage(
      design,
      {.kind = StageKind::Unpack, .choice = {.rams = choice.rams}, .input_port = input_port},
      {tensor, design.io == Io::Parallel ? tensor : widest});
}

Stage fold_matrix(const Design& design, int layer, const LayerHardware& choice) {
  const Workload work = workload(design.network(), layer, choice.datapath);
  const Window& window = design.network().layers[layer].window;
  const Shape grid{work.unit_rows, work.unit_columns};
  const Shape block = unit_block(choice.parallel, work.unit_columns);
  const int weights_per_step = choice.pe * choice.simd * work.positions;

  Stage stage{.kind = StageKind::Matrix,
              .layer = layer,
              .choice = choice,
              .input_folds = work.input_folds(choice.simd),
              .terms = choice.simd};
  if (choice.datapath == Datapath::Winograd) {
    const Window tile{winograd_axis(window.rows), winograd_axis(window.columns)};
    stage.scan = make_scan(design, tile, grid, block, tile.taps(), choice.simd);
  } else {
    const int channels = work.channel_lanes(choice.simd);
    if (work.group_filters > 0) stage.groups = ceil_div(choice.pe, work.group_filters);
    stage.scan =
        make_scan(design, window, grid, block, choice.simd / channels, stage.groups * channels);
    if (work.group_filters > choice.pe) {
      stage.scan.group_folds = work.group_channels / channels;
      stage.scan.passes = work.group_filters / choice.pe;
    }
  }
  stage.weights = make_weight_banks(work.reuse(choice.pe, choice.simd), weights_per_step, choice);
  code_weights(design, stage, work.inputs % choice.simd != 0);
  take_in_pieces(design, design.arithmetic->layers[layer].accumulator.width, stage);
  stage.scan.planes = choice.planes;
  stage.input_folds *= choice.planes;
  stage.scan.offset = value_offset(design, stage);
  return stage;
}

Stage make_matrix_stage(const Design& design, int layer, const LayerHardware& choice) {
  Stage stage = fold_matrix(design, layer, choice);
  stage.weights.value().constant_bits_per_step = constant_bits_per_step(design, stage);
  const Scan& scan = stage.scan;
  const auto pixels = [&](const AxisScan& axis) {
    return axis.units * (choice.datapath == Datapath::Winograd ? axis.window.stride : 1);
  };
  return finish_stage(design, stage,
                      {.tensor = design.network().layers[layer].shape,
                       .beat = {pixels(scan.rows), pixels(scan.columns), choice.pe},
                       .beat_cycles = stage.weights->cycles_per_step()});
}

Stage make_reorder_stage(const Design& design, int layer, const Stream& input,
                         const PortLayout& port) {
  const Shape& tensor = input.tensor;
  const auto word = static_cast<int>(port.values_per_word);
  const int pixels =
      word % tensor.channels == 0 ? std::gcd(tensor.width, word / tensor.channels) : 1;
  const Shape beat =
      design.io == Io::Parallel ? tensor : Shape{1, pixels, std::gcd(tensor.channels, word)};
  return finish_stage(design,
                      {.kind = StageKind::Reorder,
                       .layer = layer,
                       .choice = {.rams = {.buffers = input.memory, .fifos = input.memory}},
                       .scan = make_scan(design, {}, tensor, beat, 1, beat.channels)},
                      {tensor, beat});
}

Stage make_pack_stage(const Design& design, int layer, const Stream& input,
                      const PortLayout& port) {
  // A beat is cut into slices whose size divides a port word, so that no slice straddles two words.
  const std::int64_t slices = input.beat.size() / std::gcd(input.beat.size(), port.values_per_word);
  return finish_stage(design, {.kind = StageKind::Pack, .layer = layer, .input_folds = slices},
                      {input.tensor, input.beat});
}

}  // namespace dse::dataflow
