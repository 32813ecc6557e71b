#include <algorithm>
#include <bit>

#include "models/dataflow/memories.hpp"
#include "models/dataflow/tally.hpp"
#include "models/dataflow/widths.hpp"
#include "models/device/tally_pieces.hpp"

namespace dse::dataflow {
namespace {

/// Counts the counter bits of one dse_axis_scan, and of the buffer's writer along the same axis.
int axis_counter_bits(const AxisScan& axis, int banks, int turns, int beat, int size) {
  const int position_bits =
      axis.hangs_over(size) ? ceil_log2(size + axis.window.pad_before + 1) + 1 : 0;
  return ceil_log2(axis.groups) + ceil_log2(axis.folds()) + position_bits + ceil_log2(turns) +
         ceil_log2(banks / beat);
}

/// Counts the bits of the two balances in a dse_fill_level.
int balance_bits(const LineBuffer& buffer) {
  const int token_rows =
      2 * buffer.stream.token_rows() + buffer.ring_rows / buffer.stream.beat.height;
  return ceil_log2(std::int64_t{token_rows} * buffer.stream.token_columns() + 1) +
         ceil_log2(token_rows + 1) + 2;
}

/// Adds a buffer's banks, with the registers before and after them.
void add_banks(Tally& tally, const Board& board, const LineBuffer& buffer, const Memories& banks) {
  const std::int64_t word_bits = banks.shape.width_bits;
  add_memories(tally, board, banks);
  if (is_cut(buffer.cuts, 0)) {
    tally.add(Term::OperandFfs, buffer.stream.beat.pixels() * word_bits);
    tally.add(Term::ControlFfs,
              banks.count + (1 + buffer.column_banks) * ceil_log2(banks.shape.depth));
  }
  if (banks.kind == MemoryKind::Lutram) tally.add(Term::DataFfs, banks.count * word_bits);
  if (is_cut(buffer.cuts, 2))
    tally.add(Term::OperandFfs,
              banks.count * word_bits * memory_use(board, banks.shape, banks.kind).pieces);
}

Tally shuffle_tally(const Board& board, const LineBuffer& buffer) {
  const Memories banks = line_buffer_memories(board, buffer);
  const Memories order = order_memory(board, buffer);
  const std::int64_t word_bits = banks.shape.width_bits;
  Tally tally{.part = Part::Windows};
  add_banks(tally, board, buffer, banks);
  add_tables(tally, board, order);
  add_counters(tally, ceil_log2(banks.shape.depth) + ceil_log2(order.shape.depth) +
                          ceil_log2(buffer.slices_per_beat) + 3);
  tally.add(Term::MultiplexerLuts,
            multiplexer_luts(banks.count * word_bits, buffer.slices_per_beat) +
                multiplexer_luts(word_bits, banks.count));
  tally.add(Term::DataFfs, std::popcount(buffer.cuts >> 3) * word_bits);
  tally.add(Term::ControlLuts, 6);
  return tally;
}

}  // namespace

Tally fifo_tally(const Board& board, const Stream& stream, std::int64_t tokens) {
  const Memories memory = fifo_memory(board, stream, tokens);
  Tally tally = fifo_logic_tally(board, memory);
  add_memories(tally, board, memory);
  return tally;
}

Tally fifo_logic_tally(const Board& board, const Memories& memory) {
  Tally tally{.part = Part::Fifo};
  add_counters(tally, 3 * ceil_log2(memory.shape.depth));
  tally.add(Term::ControlLuts, 4);
  tally.add(Term::ControlFfs, 2);
  tally.add(Term::ControlFfs, ceil_log2(memory.shape.depth));

  // Block RAM is bypassed by a beat that is one or two cycles old, and late LUT RAM by the former.
  const int bypasses = memory.kind == MemoryKind::Bram     ? 2
                       : board.family->lut_ram.writes_late ? 1
                                                           : 0;
  if (bypasses > 0)
    tally.add(Term::MaskLuts, memory.shape.width_bits + ceil_log2(memory.shape.depth));
  tally.add(Term::DataFfs, bypasses * memory.shape.width_bits);
  return tally;
}

Tally windows_tally(const Board& board, const LineBuffer& buffer) {
  if (buffer.scan.shuffle) return shuffle_tally(board, buffer);
  Tally tally{.part = Part::Windows};
  if (buffer.wired) {
    add_delays(tally, board, buffer.stream.beat_bits(), std::popcount(buffer.cuts));
    return tally;
  }
  const Scan& scan = buffer.scan;
  const Stream& stream = buffer.stream;
  const Memories banks = line_buffer_memories(board, buffer);
  const std::int64_t word_bits = banks.shape.width_bits;
  const std::int64_t slice_bits = stream.beat_bits() / buffer.slices_per_beat;
  const std::int64_t gathered_bits = stream.beat.pixels() * scan.channels * stream.value_bits;
  const int row_turns = buffer.row_banks / row_rotation_step(buffer);
  const int column_turns = buffer.column_banks / column_rotation_step(buffer);
  const std::int64_t rows = std::min(scan.rows.step_span(), scan.rows.units * scan.rows.taps);
  const std::int64_t columns =
      std::min(scan.columns.step_span(), scan.columns.units * scan.columns.taps);

  add_banks(tally, board, buffer, banks);
  tally.add(Term::DataFfs, gathered_bits - slice_bits);
  if (is_cut(buffer.cuts, 3)) tally.add(Term::DataFfs, word_bits * rows * buffer.column_banks);
  tally.add(Term::DataFfs, std::popcount(buffer.cuts >> 4) * word_bits * rows * columns);
  tally.add(Term::MultiplexerLuts,
            multiplexer_luts(slice_bits, buffer.slices_per_beat) +
                multiplexer_luts(word_bits * rows * buffer.column_banks, row_turns) +
                multiplexer_luts(word_bits * rows * columns, column_turns));
  tally.add(Term::MultiplexerLuts, multiplexer_luts(stream.beat.pixels() * word_bits, scan.planes));
  if (scan.offset != 0 && stream.coding == Coding::Wrapped)
    tally.add(Term::AdderLuts, stream.beat_bits());
  if (buffer.has_padding()) {
    // A mask shares LUTs with the multiplexer before it, and without one it takes as many as one.
    const bool rotates = row_turns > 1 || column_turns > 1;
    tally.add(rotates ? Term::MaskLuts : Term::MultiplexerLuts, word_bits * rows * columns);
    tally.add(Term::ControlFfs, std::popcount(buffer.cuts) * (rows + columns));
    tally.add(Term::ControlLuts, 2 * (rows + columns));
  }

  const int address_bits = ceil_log2(banks.shape.depth);
  add_counters(tally, 2 * address_bits + balance_bits(buffer) + ceil_log2(buffer.slices_per_beat) +
                          ceil_log2(gathered_bits / slice_bits) +
                          (buffer.filling_slices != 0 ? ceil_log2(stream.beats_per_token()) : 0) +
                          ceil_log2(std::int64_t{scan.group_folds} * scan.passes) +
                          axis_counter_bits(scan.rows, buffer.row_banks, row_turns,
                                            stream.beat.height, stream.tensor.height) +
                          axis_counter_bits(scan.columns, buffer.column_banks, column_turns,
                                            stream.beat.width, stream.tensor.width));
  tally.add(Term::AdderLuts,
            (row_turns > 1 ? buffer.row_banks : 0) +
                (column_turns > 1 ? buffer.column_banks * ceil_log2(buffer.column_words()) : 0) +
                banks.count / stream.beat.pixels());
  tally.add(Term::ControlLuts, 10);
  tally.add(Term::ControlFfs,
            8 + std::popcount(buffer.cuts) * (ceil_log2(row_turns) + ceil_log2(column_turns)));
  return tally;
}

Tally skip_tally(const Stage& stage, const Stream& skip) {
  Tally tally{.part = Part::Windows};
  add_counters(tally, ceil_log2(stage.group_cycles()) + 1);
  tally.add(Term::ControlLuts, 4);
  tally.add(Term::ControlFfs, 3 + skip.pipeline_cycles);
  tally.add(Term::DataFfs, skip.beat_bits() * (2 * stage.scan.planes - 1) / stage.scan.planes);
  if (stage.scan.offset != 0 && skip.coding == Coding::Wrapped)
    tally.add(Term::AdderLuts, skip.beat_bits());
  return tally;
}

Tally delay_tally(const Board& board, std::int64_t bits, int cycles) {
  Tally tally{.part = Part::Windows};
  add_delays(tally, board, bits, cycles);
  return tally;
}

Tally decoder_tally(const Board& board, std::int64_t count, int code_bits, Coding coding) {
  Tally tally{.part = Part::Windows};
  if (coding == Coding::Wrapped)
    tally.add(Term::MaskLuts, count * ceil_div(code_bits - 1, board.family->delays.lut_inputs - 1));
  return tally;
}

Tally weights_tally(const Board& board, const WeightBanks& banks, Cuts cuts) {
  Memories memories = weight_memories(board, banks);
  const bool word_is_a_step = banks.cycles_per_step() == 1 && memories.shape.read_ports == 1;
  if (word_is_a_step && memories.shape.is_read_only)
    memories.shape.width_bits -= banks.constant_bits_per_step;
  const std::int64_t read_bits = std::int64_t{banks.weights_per_cycle} * banks.weight_bits;
  Tally tally{.part = Part::Weights};
  add_memories(tally, board, memories);
  add_counters(tally, ceil_log2(banks.reads()) + ceil_log2(memories.count));
  tally.add(Term::MultiplexerLuts, multiplexer_luts(read_bits, memories.count));
  tally.add(Term::ControlLuts, 2);
  tally.add(Term::DataFfs, (banks.cycles_per_step() - 1) * read_bits);
  if (memories.kind == MemoryKind::Lutram) {
    tally.add(Term::OperandFfs,
              memories.count * memories.shape.read_ports * distinct_columns(memories.shape));
  }
  const std::int64_t word_bits = memories.shape.read_ports * memories.shape.width_bits;
  if (is_cut(cuts, 1))
    tally.add(Term::DataFfs, ceil_div(banks.reads(), weight_run_reads(board, banks)) * word_bits);
  if (is_cut(cuts, 2)) tally.add(Term::DataFfs, word_bits);
  if (memories.kind == MemoryKind::Uram) tally.add(Term::DataFfs, round_up(read_bits, 32) - 32);
  return tally;
}

}  // namespace dse::dataflow
