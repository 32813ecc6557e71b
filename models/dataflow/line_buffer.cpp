#include "models/dataflow/line_buffer.hpp"

#include <algorithm>
#include <numeric>

namespace dse::dataflow {
namespace {

/// Counts the blocks of `block` cells, along an axis of `size`, that a group must wait for.
int blocks_needed(const AxisScan& axis, int group, int size, int block) {
  return ceil_div(std::clamp(axis.origin(group) + axis.group_span(), 1, size), block);
}

/// Shrinks the frame of a pixelwise stage to one token, or to a short run of pixels.
void drop_rows(Stream& stream, Scan& scan) {
  if (scan.whole_frames || scan.rows.window != Axis{} || scan.columns.window != Axis{} ||
      scan.rows.repeats > 1 || scan.columns.repeats > 1)
    return;
  const int run = std::lcm(stream.beat.width, scan.columns.units);
  const bool same_block = stream.beat.height == scan.rows.units &&  //
                          stream.beat.width == scan.columns.units;
  const bool single_rows = stream.beat.height == 1 && scan.rows.units == 1;
  if (!same_block && !(single_rows && stream.tensor.width % run == 0)) return;
  stream.tensor = {stream.beat.height, run, stream.tensor.channels};
  scan.rows.groups = 1;
  scan.columns.groups = run / scan.columns.units;
}

/// Transposes a 1 x N signal to N x 1, if it is long enough for that to save line buffer memory.
void stand_upright(Stream& stream, Scan& scan) {
  constexpr int longest_whole_signal = 16;
  const bool is_signal =
      stream.tensor.height == 1 && stream.beat.height == 1 && scan.rows == AxisScan{};
  if (!is_signal || scan.whole_frames || stream.tensor.width <= longest_whole_signal ||
      2 * scan.columns.group_span() > stream.tensor.width)
    return;
  std::swap(stream.tensor.height, stream.tensor.width);
  std::swap(stream.beat.height, stream.beat.width);
  std::swap(scan.rows, scan.columns);
}

void slice_beats(LineBuffer& buffer) {
  const Stream& stream = buffer.stream;
  const int slice_lanes = std::gcd(stream.beat.channels, buffer.scan.channels);
  buffer.slices_per_beat = stream.beat.channels / slice_lanes;
  buffer.filling_slices = buffer.channel_folds() * (buffer.scan.channels / slice_lanes) -
                          stream.beats_per_token() * buffer.slices_per_beat + buffer.scan.planes -
                          1;
}

LineBuffer make_shuffle_buffer(const Stream& stream, const Scan& scan, const Shuffle& shuffle) {
  LineBuffer buffer{.stream = stream,
                    .scan = scan,
                    .row_banks = stream.beat.height,
                    .column_banks = stream.beat.width};
  buffer.stream.tensor = shuffle.period;
  slice_beats(buffer);
  buffer.ring_rows = 2 * buffer.frame_rows();
  return buffer;
}

/// Returns the rows with which the writer and the reader can both run at a constant rate, frame
/// after frame. Any faster schedule then works too, so the buffer never lengthens the interval.
int rows_for_even_pace(const LineBuffer& buffer) {
  const std::int64_t tokens = buffer.stream.tokens();
  const std::int64_t groups = buffer.scan.groups();
  const int group_rows = buffer.scan.rows.groups;
  const int group_columns = buffer.scan.columns.groups;

  // The time unit is chosen so that a token takes `groups` and a group takes `tokens`. The reader's
  // lag is the sum of a term that depends on the row and a term that depends on the column.
  const auto lag_at = [&](int row, int column) {
    const std::int64_t group = std::int64_t{row} * group_columns + column;
    return buffer.tokens_needed(row, column) * groups - group * tokens;
  };
  std::int64_t row_lag = 0;
  std::int64_t column_lag = 0;
  for (int row = 0; row < group_rows; ++row) row_lag = std::max(row_lag, lag_at(row, 0));
  for (int column = 0; column < group_columns; ++column) {
    column_lag = std::max(column_lag, lag_at(0, column) - lag_at(0, 0));
  }

  std::int64_t rows = 0;
  for (int row = 0; row < group_rows; ++row) {
    const std::int64_t end =
        row_lag + column_lag + (row + std::int64_t{1}) * group_columns * tokens;
    const std::int64_t newest_token = ceil_div(end, groups) - 1;
    rows = std::max(rows, buffer.rows_through(newest_token) - buffer.first_live_row(row));
  }
  return static_cast<int>(rows);
}

int rotation_step(const AxisScan& axis, int banks) {
  if (axis.groups > 1) banks = std::gcd(banks, axis.group_stride());
  if (axis.folds() > 1) banks = std::gcd(banks, axis.taps * axis.window.dilation);
  return banks;
}

}  // namespace

std::int64_t LineBuffer::bank_depth() const {
  if (scan.shuffle) return 2 * std::max<std::int64_t>(writes(), 2);
  return std::int64_t{column_words()} * (ring_rows / row_banks)
         << ceil_log2(std::int64_t{channel_folds()} * scan.planes);
}

std::int64_t LineBuffer::tokens_needed(int group_row, int group_column) const {
  if (scan.whole_frames) return stream.tokens();
  const int rows = blocks_needed(scan.rows, group_row, stream.tensor.height, stream.beat.height);
  return (rows - std::int64_t{1}) * stream.token_columns() +
         blocks_needed(scan.columns, group_column, stream.tensor.width, stream.beat.width);
}

int LineBuffer::first_live_row(int group_row) const {
  return std::clamp(scan.rows.origin(group_row), 0, frame_rows());
}

std::int64_t LineBuffer::tokens_needed(std::int64_t group) const {
  const auto within = static_cast<int>(group % scan.groups());
  return group / scan.groups() * stream.tokens() +
         tokens_needed(within / scan.columns.groups, within % scan.columns.groups);
}

std::int64_t LineBuffer::rows_released(std::int64_t group) const {
  const auto within = static_cast<int>(group % scan.groups());
  return group / scan.groups() * frame_rows() + first_live_row(within / scan.columns.groups);
}

LineBuffer make_line_buffer(const Stream& stream, const Scan& scan) {
  if (scan.shuffle) return make_shuffle_buffer(stream, scan, *scan.shuffle);
  LineBuffer buffer{.stream = stream, .scan = scan};
  // When a concat passes all channels at once, each input supplies only its own channels.
  buffer.scan.channels = std::min(scan.channels, stream.tensor.channels);
  if (scan.takes_turns) {
    buffer.scan.rows.groups = stream.tensor.height;
    buffer.scan.columns.groups = stream.tensor.width;
  }
  drop_rows(buffer.stream, buffer.scan);
  stand_upright(buffer.stream, buffer.scan);
  buffer.wired = scan.single_cycle && buffer.scan.groups() == 1 && buffer.stream.tokens() == 1 &&
                 stream.beats_per_token() == 1;
  if (buffer.wired) {
    buffer.ring_rows = buffer.frame_rows();
    return buffer;
  }
  slice_beats(buffer);
  // The bank counts are multiples of a beat's size, so the same lane always writes each bank.
  buffer.row_banks = round_up(buffer.scan.rows.step_span(), buffer.stream.beat.height);
  buffer.column_banks = round_up(buffer.scan.columns.step_span(), buffer.stream.beat.width);
  // Each bank holds a power-of-two number of rows, so that addresses wrap without arithmetic.
  buffer.ring_rows = buffer.row_banks
                     << ceil_log2(ceil_div(rows_for_even_pace(buffer), buffer.row_banks));
  return buffer;
}

LineBuffer make_wired_buffer(const Stream& stream, const Scan& scan) {
  LineBuffer buffer{.stream = stream, .scan = scan, .wired = true, .ring_rows = stream.beat.height};
  buffer.scan.whole_frames = false;
  drop_rows(buffer.stream, buffer.scan);
  return buffer;
}

int row_rotation_step(const LineBuffer& buffer) {
  return std::gcd(rotation_step(buffer.scan.rows, buffer.row_banks), buffer.frame_rows());
}

int column_rotation_step(const LineBuffer& buffer) {
  return rotation_step(buffer.scan.columns, buffer.column_banks);
}

}  // namespace dse::dataflow
