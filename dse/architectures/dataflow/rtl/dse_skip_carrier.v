`default_nettype none

// Takes a residual block's skip out of the windows of its first convolution, so that the skip's FIFO need not hold
// the rows that this line buffer has anyway. It sends the input's pixels that lie where the group's results do.
//
// A beat of LANES channels takes STEPS steps. The pixels come in number STEP of those, or with several PLANES a digit
// in each. They are the cells of each window from (ROW, COLUMN) on: one, or those under a Winograd tile's results.
// The windows repeat for each of the stage's OUTPUT_FOLDS.
module dse_skip_carrier #(
    parameter integer BITS = 8, LANES = 1, PLANES = 1,
    parameter [BITS-1:0] OFFSET = 0,  // as in dse_window_generator
    parameter integer STEPS = 1, STEP = 0, BEATS = 1, OUTPUT_FOLDS = 1,
    parameter integer WINDOW_CYCLES = 1,  // the latency from a step to its windows
    parameter integer ROW_UNITS = 1, ROW_TAPS = 1, ROW = 0, BEAT_ROWS = 1,
    parameter integer COLUMN_UNITS = 1, COLUMN_TAPS = 1, COLUMN = 0, BEAT_COLUMNS = 1,
    parameter integer DIGIT_BITS = (BITS + PLANES - 1) / PLANES,
    parameter integer CELLS = ROW_UNITS * COLUMN_UNITS * ROW_TAPS * COLUMN_TAPS
) (
    input  wire                                         clk_i,
    input  wire                                         rst_i,
    input  wire                                         step_i,
    input  wire [           CELLS*LANES*DIGIT_BITS-1:0] windows_i,
    output reg                                          valid_o,
    output wire [BEAT_ROWS*BEAT_COLUMNS*LANES*BITS-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (STEP < 0 || STEP >= STEPS) begin : g_check
      STEP_must_be_one_of_the_STEPS i_error ();
    end
  endgenerate

  localparam integer STEP_BITS = STEPS > 1 ? $clog2(STEPS) : 1;
  localparam integer TILE_ROWS = BEAT_ROWS / ROW_UNITS, TILE_COLUMNS = BEAT_COLUMNS / COLUMN_UNITS;

  wire has_windows, last_step, last_beat, is_first_fold, unused_last_fold;
  wire [STEP_BITS-1:0] step;
  wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
  wire ends_beat = has_windows && last_step;
  dse_delay #(.CYCLES(WINDOW_CYCLES)) i_windows (.clk_i(clk_i), .rst_i(rst_i), .data_i(step_i), .data_o(has_windows));
  dse_counter #(.COUNT(STEPS)) i_step (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(has_windows), .value_o(step), .last_o(last_step)
  );
  dse_counter #(.COUNT(BEATS)) i_beat (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(ends_beat), .value_o(unused_beat), .last_o(last_beat)
  );
  dse_pieces #(.PIECES(OUTPUT_FOLDS)) i_fold (
      .clk_i(clk_i), .rst_i(rst_i), .done_i(ends_beat && last_beat), .first_o(is_first_fold), .last_o(unused_last_fold)
  );
  always @(posedge clk_i) valid_o <= !rst_i && ends_beat && is_first_fold;

  wire takes = has_windows && (PLANES > 1 || step == STEP[STEP_BITS-1:0]);
  wire unused_cells = &windows_i;
  genvar pixel, lane;
  generate
    for (pixel = 0; pixel < BEAT_ROWS * BEAT_COLUMNS; pixel = pixel + 1) begin : g_pixel
      localparam integer DOWN = pixel / BEAT_COLUMNS, ACROSS = pixel % BEAT_COLUMNS;
      localparam integer UNIT = DOWN / TILE_ROWS * COLUMN_UNITS + ACROSS / TILE_COLUMNS;
      localparam integer CELL = (UNIT * ROW_TAPS + ROW + DOWN % TILE_ROWS) * COLUMN_TAPS + COLUMN + ACROSS % TILE_COLUMNS;
      for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
        wire [PLANES*DIGIT_BITS-1:0] digits;
        reg [BITS-1:0] value;
        wire unused_digits = &digits;
        dse_gather #(.WIDTH(DIGIT_BITS), .COUNT(PLANES)) i_digits (
            .clk_i(clk_i), .shift_i(takes), .piece_i(windows_i[(CELL*LANES+lane)*DIGIT_BITS+:DIGIT_BITS]),
            .pieces_o(digits)
        );
        always @(posedge clk_i) if (takes) value <= digits[BITS-1:0];
        assign data_o[(pixel*LANES+lane)*BITS+:BITS] = value - OFFSET;
      end
    end
  endgenerate
endmodule

`default_nettype wire
