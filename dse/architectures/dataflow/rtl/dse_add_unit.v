`default_nettype none

// The element-wise sum of two branches, LANES pairs of values per step. Both operands are first scaled
// to a common LSB, and the sum is then cast to the output's format.
module dse_add_unit #(
    parameter integer LANES = 1, OUTPUT_FOLDS = 1, STEP_CYCLES = 1,
    parameter integer WINDOW_CYCLES = 1,  // the latency from a step to its values
    parameter integer FIRST_BITS = 8, FIRST_SHIFT = 0, SECOND_BITS = 8, SECOND_SHIFT = 0, SUM_BITS = 10,
    parameter FIRST_SIGNED = 0, SECOND_SIGNED = 0,
    parameter [63:0] FIRST_FACTOR = 1, SECOND_FACTOR = 1,
    parameter integer DROP_BITS = 0, OUT_BITS = 8,
    parameter OUT_SIGNED = 1, RELU = 0,
    parameter [87:0] ROUNDING = "TRN",
    parameter [63:0] OVERFLOW = "WRAP",
    // The cuts lie in the aligners, on the sum and in the cast.
    parameter [63:0] MULTIPLY_CUTS = 64'd0, SUM_CUTS = 64'd0, CAST_CUTS = 64'd0
) (
    input  wire                         clk_i,
    input  wire                         rst_i,
    input  wire                         may_start_i,
    output wire                         start_o,
    // Values
    output wire                         step_o,
    output wire                         done_o,
    input  wire [ LANES*FIRST_BITS-1:0] first_i,
    input  wire [LANES*SECOND_BITS-1:0] second_i,
    // Results
    output wire                         valid_o,
    output wire [   LANES*OUT_BITS-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (LANES < 1 || OUTPUT_FOLDS < 1) begin : g_check
      LANES_and_OUTPUT_FOLDS_must_be_positive i_error ();
    end else if (WINDOW_CYCLES < 0) begin : g_check
      WINDOW_CYCLES_must_not_be_negative i_error ();
    end
  endgenerate

  wire unused_active, unused_first, last;
  dse_sequencer #(.STEP_CYCLES(STEP_CYCLES), .OUTPUT_FOLDS(OUTPUT_FOLDS)) i_sequencer (
      .clk_i(clk_i), .rst_i(rst_i), .may_start_i(may_start_i), .start_o(start_o), .active_o(unused_active),
      .step_o(step_o), .first_o(unused_first), .last_o(last), .done_o(done_o)
  );
  dse_delay #(.CYCLES(WINDOW_CYCLES + 1), .CUTS({MULTIPLY_CUTS, SUM_CUTS, CAST_CUTS})) i_valid (
      .clk_i(clk_i), .rst_i(rst_i), .data_i(last), .data_o(valid_o)
  );

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
      reg [FIRST_BITS-1:0] first;
      reg [SECOND_BITS-1:0] second;
      always @(posedge clk_i) begin
        first  <= first_i[lane*FIRST_BITS+:FIRST_BITS];
        second <= second_i[lane*SECOND_BITS+:SECOND_BITS];
      end

      wire [SUM_BITS-1:0] wide_first, wide_second, sum;
      dse_aligner #(
          .IN_BITS(FIRST_BITS), .IS_SIGNED(FIRST_SIGNED), .FACTOR(FIRST_FACTOR), .SHIFT(FIRST_SHIFT),
          .CUTS(MULTIPLY_CUTS), .OUT_BITS(SUM_BITS)
      ) i_first (.clk_i(clk_i), .value_i(first), .value_o(wide_first));
      dse_aligner #(
          .IN_BITS(SECOND_BITS), .IS_SIGNED(SECOND_SIGNED), .FACTOR(SECOND_FACTOR), .SHIFT(SECOND_SHIFT),
          .CUTS(MULTIPLY_CUTS), .OUT_BITS(SUM_BITS)
      ) i_second (.clk_i(clk_i), .value_i(second), .value_o(wide_second));
      dse_cut #(.WIDTH(SUM_BITS), .IS_CUT(SUM_CUTS[0])) i_sum (
          .clk_i(clk_i), .data_i(wide_first + wide_second), .data_o(sum)
      );
      dse_requantizer #(
          .IN_BITS(SUM_BITS), .DROP_BITS(DROP_BITS), .OUT_BITS(OUT_BITS), .OUT_SIGNED(OUT_SIGNED), .ROUNDING(ROUNDING),
          .OVERFLOW(OVERFLOW), .RELU(RELU), .CUTS(CAST_CUTS)
      ) i_requantizer (.clk_i(clk_i), .value_i(sum), .value_o(data_o[lane*OUT_BITS+:OUT_BITS]));
    end
  endgenerate
endmodule

`default_nettype wire
