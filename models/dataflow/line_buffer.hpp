#pragma once

#include <cstdint>
#include <optional>

#include "models/dataflow/shuffle.hpp"
#include "models/dataflow/stream.hpp"
#include "models/device/pipeliner.hpp"

namespace dse::dataflow {

/// How a stage walks along one axis of its input. It computes a group of units (output pixels or
/// Winograd tiles) at a time, in steps that each read part of every unit's window.
struct AxisScan {
  Axis window;      ///< the window of one unit
  int units = 1;    ///< units in a group
  int taps = 1;     ///< window cells that one step reads
  int groups = 1;   ///< groups along the axis
  int repeats = 1;  ///< adjacent groups that read the same cells

  int group_stride() const { return units * window.stride; }
  int origin(int group) const { return group / repeats * group_stride() - window.pad_before; }
  int group_span() const { return (units - 1) * window.stride + window.span(); }
  int step_span() const { return (units - 1) * window.stride + (taps - 1) * window.dilation + 1; }
  int folds() const { return window.kernel / taps; }
  bool hangs_over(int size) const {
    return window.pad_before > 0 || origin(groups - 1) + group_span() > size;
  }
  auto operator<=>(const AxisScan&) const = default;
};

/// A stage's read pattern: all that its line buffers need to know about it.
struct Scan {
  AxisScan rows;
  AxisScan columns;
  int channels = 1;           ///< channels that one step reads
  bool single_cycle = false;  ///< a group takes one cycle
  bool whole_frames = false;  ///< the stage waits for its whole input
  /// The stage begins with logic, so its windows come from a register.
  bool wants_register = false;
  /// In a grouped convolution, one group's channels take `group_folds` words of each pixel. These
  /// words are read `passes` times: once for each beat of that group's filters.
  int group_folds = 1;
  int passes = 1;
  std::optional<Shuffle> shuffle;  ///< if set, the buffer's frame is one period of the shuffle
  /// The stage goes through its inputs one after the other, each pixel by pixel. `rows` and
  /// `columns` then have no groups of their own.
  bool takes_turns = false;
  int planes = 1;                        ///< a step reads one of this many digits of each value
  Raw offset = 0;                        ///< is added to each value, so that none is negative
  MemoryKind memory = MemoryKind::Auto;  ///< of the line buffers

  int units() const { return rows.units * columns.units; }
  int taps() const { return rows.taps * columns.taps; }
  std::int64_t groups() const { return std::int64_t{rows.groups} * columns.groups; }
  auto operator<=>(const Scan&) const = default;
};

/// The memory between a FIFO and a stage: a circular buffer of rows, written a token at a time and
/// read a step's block at a time. Adjacent rows and columns lie in different banks, so either
/// access takes one cycle. The buffer converts stream widths, generates windows and reorders
/// Winograd tiles.
///
/// Tokens, groups and rows are counted from reset, across frames.
struct LineBuffer {
  /// The input stream as the buffer divides it into frames. A pixelwise stage needs no rows, so its
  /// frames are as small as a token and a group allow. A long 1-D signal is transposed from 1 x N
  /// to N x 1, so that the circular buffer holds only a part of it.
  Stream stream;
  Scan scan;
  /// The stage reads the FIFO directly, since a token is exactly one single-cycle group's input.
  bool wired = false;
  int slices_per_beat = 1;  ///< cycles to narrow a beat to the width of the banks
  /// What a token's last beat takes beyond those, to end with the last of the token's words. It is
  /// negative if that word ends before the beat does.
  int filling_slices = 0;
  int row_banks = 1;
  int column_banks = 1;
  int ring_rows = 1;
  Cuts cuts = 0;  ///< of its dse_window_generator
  TimingPath slowest;

  int frame_rows() const { return stream.token_rows() * stream.beat.height; }
  bool has_padding() const {
    return scan.rows.hangs_over(stream.tensor.height) ||
           scan.columns.hangs_over(stream.tensor.width);
  }
  int column_words() const {
    return ceil_div(stream.token_columns() * stream.beat.width, column_banks);
  }
  int channel_folds() const { return ceil_div(stream.tensor.channels, scan.channels); }
  int digit_bits() const { return ceil_div(stream.value_bits, scan.planes); }
  std::int64_t word_bits() const { return std::int64_t{scan.channels} * digit_bits(); }
  /// The values of one step.
  std::int64_t window_values() const {
    return std::int64_t{scan.units()} * scan.taps() * scan.channels;
  }
  /// Whether a dse_decoder follows the windows. An offset has made the codes plain numbers.
  bool is_decoded() const { return stream.coding != Coding::Plain && scan.offset == 0; }
  /// A bank address concatenates a column word, a row word, and a channel fold or a plane.
  std::int64_t bank_depth() const;
  /// The writes to each bank in one frame.
  std::int64_t writes() const { return stream.tokens() * channel_folds(); }
  Cycles load_cycles() const {
    return Cycles{stream.beats_per_token()} * slices_per_beat + filling_slices;
  }
  int last_beat_slices() const { return slices_per_beat + filling_slices; }

  /// The tokens of a frame that must have arrived before the group at this position can start.
  std::int64_t tokens_needed(int group_row, int group_column) const;
  /// The first row of a frame that `group_row` or a later group row still reads.
  int first_live_row(int group_row) const;

  std::int64_t tokens_needed(std::int64_t group) const;
  /// The rows that no group from `group` on will read.
  std::int64_t rows_released(std::int64_t group) const;
  /// The rows written so far, released ones included, once `token` has been loaded.
  std::int64_t rows_through(std::int64_t token) const {
    return (token / stream.token_columns() + 1) * stream.beat.height;
  }
};

LineBuffer make_line_buffer(const Stream& stream, const Scan& scan);

/// For a pixelwise stage that takes each beat of `stream` as it comes.
LineBuffer make_wired_buffer(const Stream& stream, const Scan& scan);

/// A read can start only in every n-th bank; these return n along rows and along columns. The
/// multiplexers after the banks have one input for each possible starting bank.
int row_rotation_step(const LineBuffer& buffer);
int column_rotation_step(const LineBuffer& buffer);

}  // namespace dse::dataflow
