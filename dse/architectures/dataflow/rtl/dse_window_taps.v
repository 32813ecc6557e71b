`default_nettype none

// Selects the windows of a group's units from a block of cells, ordered [unit][tap][lane]. Padding cells
// become `fill_i`. Position (row, column) is cell (row + ROW_SHIFT, column + COLUMN_SHIFT) of the block, and
// any position outside the block is padding.
module dse_window_taps #(
    parameter integer BITS = 8,
    parameter integer LANES = 1,
    parameter integer ROWS = 1, ROW_SHIFT = 0, ROW_UNITS = 1, ROW_STRIDE = 1,
    parameter integer ROW_TAPS = 1, ROW_DILATION = 1,
    parameter integer COLUMNS = 1, COLUMN_SHIFT = 0, COLUMN_UNITS = 1, COLUMN_STRIDE = 1,
    parameter integer COLUMN_TAPS = 1, COLUMN_DILATION = 1,
    parameter integer CELLS = ROW_UNITS * COLUMN_UNITS * ROW_TAPS * COLUMN_TAPS
) (
    input  wire [ROWS*COLUMNS*LANES*BITS-1:0] block_i,
    input  wire [                   BITS-1:0] fill_i,
    input  wire [                   ROWS-1:0] rows_inside_i,
    input  wire [                COLUMNS-1:0] columns_inside_i,
    output wire [       CELLS*LANES*BITS-1:0] windows_o,
    output wire [                  CELLS-1:0] inside_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (ROWS < 1 || ROW_UNITS < 1 || ROW_TAPS < 1) begin : g_check
      ROWS_ROW_UNITS_and_ROW_TAPS_must_be_positive i_error ();
    end else if (COLUMNS < 1 || COLUMN_UNITS < 1 || COLUMN_TAPS < 1) begin : g_check
      COLUMNS_COLUMN_UNITS_and_COLUMN_TAPS_must_be_positive i_error ();
    end
  endgenerate

  localparam integer WORD = LANES * BITS;
  localparam integer TAPS = ROW_TAPS * COLUMN_TAPS;

  // Strides and dilation skip some cells. `covered` gives a bit for each of an axis's `size` cells,
  // which is set if some window reads that cell.
  localparam integer LONGEST = ROWS > COLUMNS ? ROWS : COLUMNS;
  function [LONGEST-1:0] covered(input integer size, shift, units, stride, taps, dilation);
    integer window, place;
    begin
      covered = 0;
      for (window = shift; window < shift + units * stride; window = window + stride) begin
        for (place = window; place < window + taps * dilation; place = place + dilation) begin
          if (place >= 0 && place < size) covered[place] = 1'b1;
        end
      end
    end
  endfunction
  localparam [LONGEST-1:0] READS_ROW = covered(ROWS, ROW_SHIFT, ROW_UNITS, ROW_STRIDE, ROW_TAPS, ROW_DILATION);
  localparam [LONGEST-1:0] READS_COLUMN =
      covered(COLUMNS, COLUMN_SHIFT, COLUMN_UNITS, COLUMN_STRIDE, COLUMN_TAPS, COLUMN_DILATION);
  wire unused_flags = |{rows_inside_i & ~READS_ROW[ROWS-1:0], columns_inside_i & ~READS_COLUMN[COLUMNS-1:0]};

  genvar unit, tap, high, low;
  generate
    for (unit = 0; unit < ROW_UNITS * COLUMN_UNITS; unit = unit + 1) begin : g_unit
      for (tap = 0; tap < TAPS; tap = tap + 1) begin : g_tap
        localparam integer CELL = unit * TAPS + tap;
        localparam integer ROW =
            ROW_SHIFT + unit / COLUMN_UNITS * ROW_STRIDE + tap / COLUMN_TAPS * ROW_DILATION;
        localparam integer COLUMN =
            COLUMN_SHIFT + unit % COLUMN_UNITS * COLUMN_STRIDE + tap % COLUMN_TAPS * COLUMN_DILATION;
        if (ROW >= 0 && ROW < ROWS && COLUMN >= 0 && COLUMN < COLUMNS) begin : g_cell
          wire is_inside = rows_inside_i[ROW] && columns_inside_i[COLUMN];
          assign inside_o[CELL] = is_inside;
          assign windows_o[CELL*WORD+:WORD] =
              is_inside ? block_i[(ROW*COLUMNS+COLUMN)*WORD+:WORD] : {LANES{fill_i}};
        end else begin : g_padding
          assign inside_o[CELL] = 1'b0;
          assign windows_o[CELL*WORD+:WORD] = {LANES{fill_i}};
        end
      end
    end

    // The loop is split in two, because a whole frame can have more cells than a tool will unroll.
    for (high = 0; high < ROWS * COLUMNS; high = high + 256) begin : g_cells
      for (low = high; low < high + 256 && low < ROWS * COLUMNS; low = low + 1) begin : g_cell
        if (!READS_ROW[low/COLUMNS] || !READS_COLUMN[low%COLUMNS]) begin : g_skipped
          wire [WORD-1:0] unused_cell = block_i[low*WORD+:WORD];
        end
      end
    end
  endgenerate
endmodule

`default_nettype wire
