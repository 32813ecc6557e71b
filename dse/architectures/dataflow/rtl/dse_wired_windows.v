`default_nettype none

// Replaces the line buffer for a stage that takes a whole token in one cycle: its windows are wired to
// the output of its FIFO, or to the stage before it. They are delayed to match the CUTS of any line buffer on the
// stage's other inputs.
module dse_wired_windows #(
    parameter integer BITS = 8,
    parameter integer LANES = 1,
    parameter [BITS-1:0] FILL = 0,
    parameter [63:0] CUTS = 64'd0,
    parameter integer HEIGHT = 1, BEAT_ROWS = 1, ROW_PAD = 0, ROW_UNITS = 1, ROW_STRIDE = 1,
    parameter integer ROW_TAPS = 1, ROW_DILATION = 1,
    parameter integer WIDTH = 1, BEAT_COLUMNS = 1, COLUMN_PAD = 0, COLUMN_UNITS = 1,
    parameter integer COLUMN_STRIDE = 1, COLUMN_TAPS = 1, COLUMN_DILATION = 1,
    parameter integer CELLS = ROW_UNITS * COLUMN_UNITS * ROW_TAPS * COLUMN_TAPS
) (
    input  wire                                         clk_i,
    // From the FIFO
    input  wire                                         valid_i,
    input  wire [BEAT_ROWS*BEAT_COLUMNS*LANES*BITS-1:0] data_i,
    output wire                                         pop_o,
    // To the stage
    output wire                                         ready_o,
    input  wire                                         step_i,
    output wire [                 CELLS*LANES*BITS-1:0] windows_o,
    output wire [                            CELLS-1:0] inside_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (HEIGHT > BEAT_ROWS) begin : g_check
      HEIGHT_must_not_exceed_BEAT_ROWS i_error ();
    end else if (WIDTH > BEAT_COLUMNS) begin : g_check
      WIDTH_must_not_exceed_BEAT_COLUMNS i_error ();
    end
  endgenerate

  assign ready_o = valid_i;
  assign pop_o   = step_i;

  wire [BEAT_ROWS*BEAT_COLUMNS*LANES*BITS-1:0] block;
  dse_delay #(.WIDTH(BEAT_ROWS * BEAT_COLUMNS * LANES * BITS), .CUTS(CUTS)) i_late (
      .clk_i(clk_i), .rst_i(1'b0), .data_i(data_i), .data_o(block)
  );

  dse_window_taps #(
      .BITS(BITS), .LANES(LANES),
      .ROWS(BEAT_ROWS), .ROW_SHIFT(-ROW_PAD), .ROW_UNITS(ROW_UNITS), .ROW_STRIDE(ROW_STRIDE),
      .ROW_TAPS(ROW_TAPS), .ROW_DILATION(ROW_DILATION),
      .COLUMNS(BEAT_COLUMNS), .COLUMN_SHIFT(-COLUMN_PAD), .COLUMN_UNITS(COLUMN_UNITS),
      .COLUMN_STRIDE(COLUMN_STRIDE), .COLUMN_TAPS(COLUMN_TAPS), .COLUMN_DILATION(COLUMN_DILATION)
  ) i_taps (
      .block_i(block),
      .fill_i(FILL),
      .rows_inside_i({BEAT_ROWS{1'b1}} >> (BEAT_ROWS - HEIGHT)),
      .columns_inside_i({BEAT_COLUMNS{1'b1}} >> (BEAT_COLUMNS - WIDTH)),
      .windows_o(windows_o),
      .inside_o(inside_o)
  );
endmodule

`default_nettype wire
