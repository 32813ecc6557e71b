`default_nettype none

// Max or average pooling. Each step reduces TAPS cells of LANES channels, for each of UNITS output pixels.
// With a window of one cell it only applies the ReLU and the cast. Windows are ordered [unit][tap][lane].
//
// With PIECES, the one window covers the whole input, and each group adds TAPS of its cells to all channels' totals.
module dse_pool_unit #(
    parameter integer UNITS = 1, LANES = 1, TAPS = 1, INPUT_FOLDS = 1, OUTPUT_FOLDS = 1, STEP_CYCLES = 1,
    parameter integer PIECES = 1,
    parameter [47:0] RING_STYLE = "lutram",  // or "bram"
    parameter integer WINDOW_CYCLES = 1,  // the latency from a step to its windows
    parameter integer IN_BITS = 8,
    parameter IN_SIGNED = 0,
    parameter TAKES_MAXIMUM = 1,
    // Dividing by a power of two is a shift, which DROP_BITS includes. Other averages need a divider,
    // which is built if GUARD_BITS is positive.
    parameter integer GUARD_BITS = 0,
    parameter SKIPS_PADDING = 0,
    parameter integer DROP_BITS = 0, OUT_BITS = 8,
    parameter OUT_SIGNED = 1, RELU = 0,
    parameter [87:0] ROUNDING = "TRN",
    parameter [63:0] OVERFLOW = "WRAP",
    // MULTIPLY_CUTS and ROUND_CUTS are those of the divider.
    parameter [63:0] TREE_CUTS = 64'd0, MULTIPLY_CUTS = 64'd0, ROUND_CUTS = 64'd0, CAST_CUTS = 64'd0
) (
    input  wire                                clk_i,
    input  wire                                rst_i,
    input  wire                                may_start_i,
    output wire                                needs_room_o,
    output wire                                start_o,
    // Windows
    output wire                                step_o,
    output wire                                done_o,
    input  wire [UNITS*TAPS*LANES*IN_BITS-1:0] windows_i,
    input  wire [              UNITS*TAPS-1:0] inside_i,
    // Results
    output wire                                valid_o,
    output wire [    UNITS*LANES*OUT_BITS-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (UNITS < 1 || LANES < 1 || TAPS < 1) begin : g_check
      UNITS_LANES_and_TAPS_must_be_positive i_error ();
    end else if (GUARD_BITS < 0 || WINDOW_CYCLES < 0) begin : g_check
      GUARD_BITS_and_WINDOW_CYCLES_must_not_be_negative i_error ();
    end
  endgenerate

  localparam integer CELLS = TAPS * INPUT_FOLDS * PIECES;
  localparam integer COUNT_BITS = $clog2(CELLS + 1);
  localparam DIVIDES = GUARD_BITS > 0;
  localparam integer SUM_BITS = TAKES_MAXIMUM ? IN_BITS : IN_BITS + $clog2(CELLS) + (DIVIDES && !IN_SIGNED ? 1 : 0);

  wire starts, unused_active, first, last, first_piece, window_is_first, has_part, is_first_piece;
  dse_sequencer #(.STEP_CYCLES(STEP_CYCLES), .INPUT_FOLDS(INPUT_FOLDS), .OUTPUT_FOLDS(OUTPUT_FOLDS)) i_sequencer (
      .clk_i(clk_i), .rst_i(rst_i), .may_start_i(may_start_i), .start_o(starts), .active_o(unused_active),
      .step_o(step_o), .first_o(first), .last_o(last), .done_o(done_o)
  );
  dse_pieces #(.PIECES(PIECES)) i_pieces (
      .clk_i(clk_i), .rst_i(rst_i), .done_i(done_o), .first_o(first_piece), .last_o(needs_room_o)
  );
  assign start_o = starts && needs_room_o;
  dse_delay #(.CYCLES(WINDOW_CYCLES)) i_first (.clk_i(clk_i), .rst_i(1'b0), .data_i(first), .data_o(window_is_first));
  dse_delay #(.WIDTH(2), .CYCLES(WINDOW_CYCLES + 1), .CUTS(TREE_CUTS)) i_part (
      .clk_i(clk_i), .rst_i(rst_i), .data_i({step_o, first_piece}), .data_o({has_part, is_first_piece})
  );
  dse_delay #(
      .CYCLES(WINDOW_CYCLES + (CELLS > TAPS ? 2 : 1)), .CUTS({TREE_CUTS, MULTIPLY_CUTS, ROUND_CUTS, CAST_CUTS})
  ) i_valid (.clk_i(clk_i), .rst_i(rst_i), .data_i(last && needs_room_o), .data_o(valid_o));

  reg [UNITS*LANES*SUM_BITS-1:0] totals;
  wire [UNITS*LANES*SUM_BITS-1:0] next_totals, earlier_totals;
  always @(posedge clk_i) if (has_part) totals <= next_totals;
  dse_ring #(.WIDTH(UNITS * LANES * SUM_BITS), .DEPTH(PIECES > 1 ? OUTPUT_FOLDS - 1 : 0), .STYLE(RING_STYLE)) i_ring (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(has_part), .data_i(totals), .data_o(earlier_totals)
  );

  genvar unit, lane, tap;
  generate
    for (unit = 0; unit < UNITS; unit = unit + 1) begin : g_unit
      wire [COUNT_BITS-1:0] count;
      dse_reduction #(
          .TERMS(TAPS), .FOLDS(INPUT_FOLDS), .IN_BITS(1), .IS_SIGNED(0), .OUT_BITS(COUNT_BITS), .CUTS(TREE_CUTS)
      ) i_count (.clk_i(clk_i), .first_i(window_is_first), .terms_i(inside_i[unit*TAPS+:TAPS]), .result_o(count));
      if (!DIVIDES) begin : g_no_divider
        wire unused_count = &count;
      end

      for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
        wire [TAPS*IN_BITS-1:0] terms;
        for (tap = 0; tap < TAPS; tap = tap + 1) begin : g_tap
          assign terms[tap*IN_BITS+:IN_BITS] = windows_i[((unit*TAPS+tap)*LANES+lane)*IN_BITS+:IN_BITS];
        end

        localparam integer TOTAL = (unit * LANES + lane) * SUM_BITS;
        wire [SUM_BITS-1:0] part, joined;
        wire [SUM_BITS-1:0] total = PIECES > 1 ? totals[TOTAL+:SUM_BITS] : part;
        wire [SUM_BITS+GUARD_BITS-1:0] value;
        dse_reduction #(
            .TERMS(TAPS), .FOLDS(INPUT_FOLDS), .IN_BITS(IN_BITS), .IS_SIGNED(IN_SIGNED), .TAKES_MAXIMUM(TAKES_MAXIMUM),
            .OUT_BITS(SUM_BITS), .CUTS(TREE_CUTS)
        ) i_reduction (.clk_i(clk_i), .first_i(window_is_first), .terms_i(terms), .result_o(part));
        dse_join #(.BITS(SUM_BITS), .IS_SIGNED(IN_SIGNED), .TAKES_MAXIMUM(TAKES_MAXIMUM)) i_join (
            .first_i(earlier_totals[TOTAL+:SUM_BITS]), .second_i(part), .result_o(joined)
        );
        assign next_totals[TOTAL+:SUM_BITS] = is_first_piece ? part : joined;
        if (DIVIDES) begin : g_divide
          dse_divider #(
              .SUM_BITS(SUM_BITS), .GUARD_BITS(GUARD_BITS), .LEAST_COUNT(SKIPS_PADDING ? 1 : CELLS), .MOST_COUNT(CELLS),
              .MULTIPLY_CUTS(MULTIPLY_CUTS), .ROUND_CUTS(ROUND_CUTS)
          ) i_divider (.clk_i(clk_i), .sum_i(total), .count_i(count), .quotient_o(value));
        end else begin : g_keep
          assign value = total;
        end
        dse_requantizer #(
            .IN_BITS(SUM_BITS + GUARD_BITS), .IN_SIGNED(IN_SIGNED || DIVIDES), .DROP_BITS(DROP_BITS),
            .OUT_BITS(OUT_BITS), .OUT_SIGNED(OUT_SIGNED), .ROUNDING(ROUNDING), .OVERFLOW(OVERFLOW), .RELU(RELU),
            .CUTS(CAST_CUTS)
        ) i_requantizer (.clk_i(clk_i), .value_i(value), .value_o(data_o[(unit*LANES+lane)*OUT_BITS+:OUT_BITS]));
      end
    end
  endgenerate
endmodule

`default_nettype wire
