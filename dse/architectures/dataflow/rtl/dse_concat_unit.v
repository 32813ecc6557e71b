`default_nettype none

// Concatenates PORTS branches along their channels. The branches take turns, LANES channels per step;
// if OUTPUT_FOLDS is 1, they all pass in the same step. `values_i` is ordered [port][pixel][lane].
//
// If it IS_STREAMED, each branch is a whole tensor of CHANNELS values, whose pixels take PIXEL_FOLDS steps each. Every
// step is then a group of its own, which waits only for the branch whose turn it is.
module dse_concat_unit #(
    parameter integer PORTS = 2, PIXELS = 1, LANES = 1, OUTPUT_FOLDS = 2,
    parameter integer WINDOW_CYCLES = 1,  // the latency from a step to its values
    // These have one field for each port, with port 0 in the lowest bits.
    parameter [PORTS*32-1:0] CHANNELS = {PORTS{32'd1}}, IN_BITS = {PORTS{32'd8}}, SHIFTS = {PORTS{32'd0}},
    parameter [PORTS*32-1:0] PIXEL_FOLDS = {PORTS{32'd1}},
    parameter [PORTS*64-1:0] FACTORS = {PORTS{64'd1}},
    parameter [PORTS-1:0] IN_SIGNED = {PORTS{1'b0}},
    parameter integer VALUES_BITS = 16, ALIGNED_BITS = 9,
    parameter integer DROP_BITS = 0, OUT_BITS = 8,
    parameter OUT_SIGNED = 1, RELU = 0, IS_STREAMED = 0,
    parameter [87:0] ROUNDING = "TRN",
    parameter [63:0] OVERFLOW = "WRAP",
    // The cuts lie in the aligners, after the choice among them and in the cast.
    parameter [63:0] MULTIPLY_CUTS = 64'd0, SUM_CUTS = 64'd0, CAST_CUTS = 64'd0
) (
    input  wire                             clk_i,
    input  wire                             rst_i,
    input  wire                             may_start_i,
    output wire                             start_o,
    // Values
    input  wire [                PORTS-1:0] ready_i,
    output wire                             ready_o,
    output wire [                PORTS-1:0] step_o,
    output wire [                PORTS-1:0] done_o,
    input  wire [          VALUES_BITS-1:0] values_i,
    // Results
    output wire                             valid_o,
    output wire [PIXELS*LANES*OUT_BITS-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (PORTS < 2) begin : g_check
      PORTS_must_be_at_least_2 i_error ();
    end else if (PIXELS < 1 || LANES < 1 || OUTPUT_FOLDS < 1) begin : g_check
      PIXELS_LANES_and_OUTPUT_FOLDS_must_be_positive i_error ();
    end
  endgenerate

  localparam TAKES_TURNS = OUTPUT_FOLDS > 1;
  localparam integer PORT_BITS = $clog2(PORTS);
  localparam integer FOLD_BITS = TAKES_TURNS ? $clog2(OUTPUT_FOLDS) : 1;
  localparam integer CHOICES = TAKES_TURNS ? PORTS : 1;

  function integer lanes_of(input integer which);
    lanes_of = TAKES_TURNS ? LANES : CHANNELS[which*32+:32];
  endfunction
  function integer channels_before(input integer which);
    integer other;
    begin
      channels_before = 0;
      for (other = 0; other < which; other = other + 1) channels_before = channels_before + CHANNELS[other*32+:32];
    end
  endfunction
  function integer bits_before(input integer which);
    integer other;
    begin
      bits_before = 0;
      for (other = 0; other < which; other = other + 1) begin
        bits_before = bits_before + PIXELS * lanes_of(other) * IN_BITS[other*32+:32];
      end
    end
  endfunction

  wire unused_active, unused_first, unused_last, unused_last_fold, unused_last_turn, step, done;
  wire [FOLD_BITS-1:0] fold;
  wire [PORT_BITS-1:0] turn, aligned_turn;
  wire [PORTS-1:0] ends_turn;
  dse_sequencer #(.OUTPUT_FOLDS(IS_STREAMED ? 1 : OUTPUT_FOLDS)) i_sequencer (
      .clk_i(clk_i), .rst_i(rst_i), .may_start_i(may_start_i), .start_o(start_o), .active_o(unused_active),
      .step_o(step), .first_o(unused_first), .last_o(unused_last), .done_o(done)
  );
  assign ready_o = IS_STREAMED ? ready_i[turn] : &ready_i;
  dse_counter #(.COUNT(OUTPUT_FOLDS)) i_fold (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(step), .value_o(fold), .last_o(unused_last_fold)
  );
  dse_counter #(.COUNT(PORTS)) i_turn (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(step && |ends_turn), .value_o(turn), .last_o(unused_last_turn)
  );
  dse_delay #(.WIDTH(PORT_BITS), .CYCLES(WINDOW_CYCLES + 1), .CUTS(MULTIPLY_CUTS)) i_aligned_turn (
      .clk_i(clk_i), .rst_i(1'b0), .data_i(turn), .data_o(aligned_turn)
  );
  dse_delay #(.CYCLES(WINDOW_CYCLES + 1), .CUTS({MULTIPLY_CUTS, SUM_CUTS, CAST_CUTS})) i_valid (
      .clk_i(clk_i), .rst_i(rst_i), .data_i(step), .data_o(valid_o)
  );

  reg [VALUES_BITS-1:0] values;
  always @(posedge clk_i) values <= values_i;

  // The aligned values are ordered [pixel][lane][choice].
  wire [PIXELS*LANES*CHOICES*ALIGNED_BITS-1:0] aligned;
  genvar port, index;
  generate
    for (port = 0; port < PORTS; port = port + 1) begin : g_port
      localparam integer PORT = port;
      localparam integer BITS = IN_BITS[port*32+:32];
      localparam integer OWN_LANES = lanes_of(port);
      localparam integer FIRST_BIT = bits_before(port);
      localparam integer FIRST_LANE = TAKES_TURNS ? 0 : channels_before(port);
      localparam integer LAST_FOLD = (channels_before(port + 1) - 1) / LANES;
      assign ends_turn[port] = fold == LAST_FOLD[FOLD_BITS-1:0];
      assign step_o[port] = step && (!TAKES_TURNS || turn == PORT[PORT_BITS-1:0]);

      wire unused_starts_pixel, ends_pixel;
      dse_pieces #(.PIECES(PIXEL_FOLDS[port*32+:32])) i_pixel (
          .clk_i(clk_i), .rst_i(rst_i), .done_i(step_o[port]), .first_o(unused_starts_pixel), .last_o(ends_pixel)
      );
      assign done_o[port] = IS_STREAMED ? step_o[port] && ends_pixel : done;

      for (index = 0; index < PIXELS * OWN_LANES; index = index + 1) begin : g_value
        localparam integer LANE = index / OWN_LANES * LANES + FIRST_LANE + index % OWN_LANES;
        dse_aligner #(
            .IN_BITS(BITS), .IS_SIGNED(IN_SIGNED[port]), .FACTOR(FACTORS[port*64+:64]), .SHIFT(SHIFTS[port*32+:32]),
            .CUTS(MULTIPLY_CUTS), .OUT_BITS(ALIGNED_BITS)
        ) i_aligner (
            .clk_i(clk_i), .value_i(values[FIRST_BIT+index*BITS+:BITS]),
            .value_o(aligned[(LANE*CHOICES+port%CHOICES)*ALIGNED_BITS+:ALIGNED_BITS])
        );
      end
    end

    for (index = 0; index < PIXELS * LANES; index = index + 1) begin : g_lane
      wire [ALIGNED_BITS-1:0] chosen, value;
      dse_select #(.WIDTH(ALIGNED_BITS), .COUNT(CHOICES), .INDEX_BITS(PORT_BITS)) i_select (
          .words_i(aligned[index*CHOICES*ALIGNED_BITS+:CHOICES*ALIGNED_BITS]), .index_i(aligned_turn), .word_o(chosen)
      );
      dse_cut #(.WIDTH(ALIGNED_BITS), .IS_CUT(SUM_CUTS[0])) i_chosen (.clk_i(clk_i), .data_i(chosen), .data_o(value));
      dse_requantizer #(
          .IN_BITS(ALIGNED_BITS), .DROP_BITS(DROP_BITS), .OUT_BITS(OUT_BITS), .OUT_SIGNED(OUT_SIGNED),
          .ROUNDING(ROUNDING), .OVERFLOW(OVERFLOW), .RELU(RELU), .CUTS(CAST_CUTS)
      ) i_requantizer (.clk_i(clk_i), .value_i(value), .value_o(data_o[index*OUT_BITS+:OUT_BITS]));
    end
  endgenerate
endmodule

`default_nettype wire
