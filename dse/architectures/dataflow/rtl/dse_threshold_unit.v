`default_nettype none

// A requantiser with few levels, in place of dse_activation_unit. A value's level is LOWEST plus the count of its
// channel's THRESHOLDS that it reaches, or in a falling channel of those that it does not reach. A beat is ordered
// [pixel][lane], and FOLDS beats cover all channels. A lane's part of the table is {falls, thresholds}.
module dse_threshold_unit #(
    parameter integer PIXELS = 1, LANES = 1, FOLDS = 1,
    parameter integer IN_BITS = 16, THRESHOLDS = 3, THRESHOLD_BITS = 17, OUT_BITS = 2,
    parameter IN_SIGNED = 1,
    parameter [OUT_BITS-1:0] LOWEST = 0,
    parameter IMAGE = "",
    parameter [47:0] STYLE = "lutram",  // or "bram"
    // Bit 0 of INPUT_CUTS is the table's register, which is always set, and bit 1 follows it. The other cuts lie
    // after the comparisons and on the result.
    parameter [63:0] INPUT_CUTS = 64'd1, SUM_CUTS = 64'd0, CAST_CUTS = 64'd0
) (
    input  wire                             clk_i,
    input  wire                             rst_i,
    input  wire                             valid_i,
    input  wire [ PIXELS*LANES*IN_BITS-1:0] data_i,
    output wire                             valid_o,
    output wire [PIXELS*LANES*OUT_BITS-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (PIXELS < 1 || LANES < 1 || FOLDS < 1) begin : g_check
      PIXELS_LANES_and_FOLDS_must_be_positive i_error ();
    end else if (THRESHOLDS < 1 || THRESHOLDS >= 1 << OUT_BITS) begin : g_check
      the_levels_must_fit_in_OUT_BITS i_error ();
    end
  endgenerate

  localparam integer LANE_BITS = THRESHOLDS * THRESHOLD_BITS + 1;

  dse_delay #(.CUTS({INPUT_CUTS, SUM_CUTS, CAST_CUTS})) i_valid (
      .clk_i(clk_i), .rst_i(rst_i), .data_i(valid_i), .data_o(valid_o)
  );

  wire unused_last_fold;
  wire [(FOLDS > 1 ? $clog2(FOLDS) : 1)-1:0] fold;
  wire [LANES*LANE_BITS-1:0] stored, word;
  dse_counter #(.COUNT(FOLDS)) i_fold (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(valid_i), .value_o(fold), .last_o(unused_last_fold)
  );
  dse_rom #(.WIDTH(LANES * LANE_BITS), .DEPTH(FOLDS), .STYLE(STYLE), .IMAGE(IMAGE)) i_table (
      .clk_i(clk_i), .read_i(1'b1), .address_i(fold), .data_o(stored)
  );
  dse_cut #(.WIDTH(LANES * LANE_BITS), .IS_CUT(INPUT_CUTS[1])) i_word (.clk_i(clk_i), .data_i(stored), .data_o(word));

  // The thresholds are in order, so those that count are the first few, and the last of them gives the level.
  function [OUT_BITS-1:0] level_of(input [THRESHOLDS-1:0] counts);
    integer place;
    reg [OUT_BITS-1:0] level;
    begin
      {level_of, level} = {LOWEST, LOWEST};
      for (place = 0; place < THRESHOLDS; place = place + 1) begin
        level = level + 1'b1;
        if (counts[place]) level_of = level;
      end
    end
  endfunction

  genvar index, place;
  generate
    for (index = 0; index < PIXELS * LANES; index = index + 1) begin : g_value
      wire [LANE_BITS-1:0] own = word[index%LANES*LANE_BITS+:LANE_BITS];
      wire [IN_BITS-1:0] held;
      wire [THRESHOLD_BITS-1:0] value;
      wire [THRESHOLDS-1:0] reaches, has_reached;
      wire falls;
      dse_delay #(.WIDTH(IN_BITS), .CUTS(INPUT_CUTS)) i_held (
          .clk_i(clk_i), .rst_i(1'b0), .data_i(data_i[index*IN_BITS+:IN_BITS]), .data_o(held)
      );
      dse_resize #(.IN_BITS(IN_BITS), .IS_SIGNED(IN_SIGNED), .OUT_BITS(THRESHOLD_BITS)) i_value (
          .value_i(held), .value_o(value)
      );
      for (place = 0; place < THRESHOLDS; place = place + 1) begin : g_threshold
        assign reaches[place] = $signed(value) >= $signed(own[place*THRESHOLD_BITS+:THRESHOLD_BITS]);
      end
      dse_cut #(.WIDTH(THRESHOLDS + 1), .IS_CUT(SUM_CUTS[0])) i_reached (
          .clk_i(clk_i), .data_i({own[LANE_BITS-1], reaches}), .data_o({falls, has_reached})
      );
      dse_cut #(.WIDTH(OUT_BITS), .IS_CUT(CAST_CUTS[0])) i_level (
          .clk_i(clk_i), .data_i(level_of(has_reached ^ {THRESHOLDS{falls}})), .data_o(data_o[index*OUT_BITS+:OUT_BITS])
      );
    end
  endgenerate
endmodule

`default_nettype wire
