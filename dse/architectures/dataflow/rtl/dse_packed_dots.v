`default_nettype none

// The dot products of VALUE_LANES vectors of values with WEIGHT_LANES vectors of weights, from one DSP block for
// each term. The values and the weights of a term are each packed into an operand. In its product, value v times
// weight w then lies in lane v * VALUE_STRIDE + w * WEIGHT_STRIDE, of LANE_BITS bits. Chains of CHAIN_TERMS blocks
// add their products, as many as a lane can hold, and a tree adds each lane's share of all chains.
//
// Bit 0 of MULTIPLY_CUTS follows the packing, and the later bits are the blocks' registers. Unless IS_CASCADED a
// chain is one dse_multiplier, and bit 0 of ROUND_CUTS follows the offset.
module dse_packed_dots #(
    parameter integer TERMS = 1, VALUE_BITS = 9, WEIGHT_BITS = 8, DOT_BITS = 17,
    parameter VALUE_SIGNED = 1, WEIGHTS_ARE_WIDE = 1, IS_CASCADED = 1,
    parameter integer VALUE_LANES = 1, VALUE_STRIDE = 2, WEIGHT_LANES = 2, WEIGHT_STRIDE = 1, LANE_BITS = 18,
    parameter integer WIDE_BITS = 27, NARROW_BITS = 9, CHAIN_TERMS = 1,
    parameter [63:0] MULTIPLY_CUTS = 64'd30, ROUND_CUTS = 64'd0, TREE_CUTS = 64'd0
) (
    input  wire                                         clk_i,
    input  wire [     VALUE_LANES*TERMS*VALUE_BITS-1:0] values_i,
    input  wire [   WEIGHT_LANES*TERMS*WEIGHT_BITS-1:0] weights_i,
    output wire [VALUE_LANES*WEIGHT_LANES*DOT_BITS-1:0] dots_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (TERMS < 1 || CHAIN_TERMS < 1) begin : g_check
      TERMS_and_CHAIN_TERMS_must_be_positive i_error ();
    end else if (VALUE_LANES * WEIGHT_LANES * LANE_BITS > 48) begin : g_check
      the_lanes_must_fit_in_48_bits i_error ();
    end else if (!IS_CASCADED && CHAIN_TERMS > 1) begin : g_check
      CHAIN_TERMS_needs_IS_CASCADED i_error ();
    end
  endgenerate

  localparam integer LANES = VALUE_LANES * WEIGHT_LANES;
  localparam integer CHAINS = (TERMS + CHAIN_TERMS - 1) / CHAIN_TERMS;
  localparam integer VALUE_FIELD_BITS = VALUE_SIGNED ? VALUE_BITS : VALUE_BITS - 1;
  localparam integer VALUES_BITS = WEIGHTS_ARE_WIDE ? NARROW_BITS : WIDE_BITS;
  localparam integer WEIGHTS_BITS = WEIGHTS_ARE_WIDE ? WIDE_BITS : NARROW_BITS;
  localparam PREADDS = IS_CASCADED && MULTIPLY_CUTS[4];

  // Half of its range is added to each lane but the highest. No lane is then negative, so none borrows from the
  // next, and inverting a lane's top bit takes its offset away again.
  function [47:0] offset_of(input integer lanes);
    integer below;
    begin
      offset_of = 0;
      for (below = 1; below < lanes; below = below + 1) offset_of[below*LANE_BITS-1] = 1'b1;
    end
  endfunction
  localparam [47:0] OFFSET = offset_of(LANES);

  wire [TERMS*WIDE_BITS-1:0] fields, borrows;
  wire [TERMS*NARROW_BITS-1:0] factors;
  wire [LANES*CHAINS*LANE_BITS-1:0] shares;
  genvar term, chain, lane;
  generate
    for (term = 0; term < TERMS; term = term + 1) begin : g_term
      wire [VALUE_LANES*VALUE_FIELD_BITS-1:0] values;
      wire [WEIGHT_LANES*WEIGHT_BITS-1:0] weights;
      for (lane = 0; lane < VALUE_LANES; lane = lane + 1) begin : g_value
        dse_resize #(.IN_BITS(VALUE_BITS), .OUT_BITS(VALUE_FIELD_BITS)) i_field (
            .value_i(values_i[(lane*TERMS+term)*VALUE_BITS+:VALUE_BITS]),
            .value_o(values[lane*VALUE_FIELD_BITS+:VALUE_FIELD_BITS])
        );
      end
      for (lane = 0; lane < WEIGHT_LANES; lane = lane + 1) begin : g_weight
        assign weights[lane*WEIGHT_BITS+:WEIGHT_BITS] = weights_i[(lane*TERMS+term)*WEIGHT_BITS+:WEIGHT_BITS];
      end

      wire [VALUES_BITS-1:0] value_fields, value_borrows;
      wire [WEIGHTS_BITS-1:0] weight_fields, weight_borrows;
      dse_lanes #(
          .LANES(VALUE_LANES), .BITS(VALUE_FIELD_BITS), .IS_SIGNED(VALUE_SIGNED), .PITCH(VALUE_STRIDE * LANE_BITS),
          .OUT_BITS(VALUES_BITS)
      ) i_values (.values_i(values), .fields_o(value_fields), .borrows_o(value_borrows));
      dse_lanes #(
          .LANES(WEIGHT_LANES), .BITS(WEIGHT_BITS), .PITCH(WEIGHT_STRIDE * LANE_BITS), .OUT_BITS(WEIGHTS_BITS)
      ) i_weights (.values_i(weights), .fields_o(weight_fields), .borrows_o(weight_borrows));

      wire [WIDE_BITS-1:0] field, borrow;
      wire [NARROW_BITS-1:0] factor;
      if (WEIGHTS_ARE_WIDE) begin : g_wide_weights
        assign {field, borrow, factor} = {weight_fields, weight_borrows, value_fields - value_borrows};
      end else begin : g_wide_values
        assign {field, borrow, factor} = {value_fields, value_borrows, weight_fields - weight_borrows};
      end
      dse_cut #(.WIDTH(2 * WIDE_BITS + NARROW_BITS), .IS_CUT(MULTIPLY_CUTS[0])) i_packed (
          .clk_i(clk_i), .data_i({PREADDS ? {field, borrow} : {field - borrow, {WIDE_BITS{1'b0}}}, factor}),
          .data_o({
            fields[term*WIDE_BITS+:WIDE_BITS], borrows[term*WIDE_BITS+:WIDE_BITS], factors[term*NARROW_BITS+:NARROW_BITS]
          })
      );
    end

    for (chain = 0; chain < CHAINS; chain = chain + 1) begin : g_chain
      localparam integer FIRST = chain * CHAIN_TERMS;
      localparam integer COUNT = TERMS - FIRST < CHAIN_TERMS ? TERMS - FIRST : CHAIN_TERMS;
      wire [47:0] sum;
      if (IS_CASCADED) begin : g_cascade
        dse_dsp_chain #(
            .TERMS(COUNT), .WIDE_BITS(WIDE_BITS), .NARROW_BITS(NARROW_BITS), .PREADDS(PREADDS)
        ) i_chain (
            .clk_i(clk_i), .fields_i(fields[FIRST*WIDE_BITS+:COUNT*WIDE_BITS]),
            .borrows_i(borrows[FIRST*WIDE_BITS+:COUNT*WIDE_BITS]),
            .factors_i(factors[FIRST*NARROW_BITS+:COUNT*NARROW_BITS]), .start_i(OFFSET), .restarts_i(1'b1),
            .sum_o(sum)
        );
      end else begin : g_alone
        wire unused_borrow = &borrows[FIRST*WIDE_BITS+:WIDE_BITS];
        wire [WIDE_BITS+NARROW_BITS-1:0] product;
        wire [47:0] extended;
        dse_multiplier #(.VALUE_BITS(WIDE_BITS), .WEIGHT_BITS(NARROW_BITS), .CUTS(MULTIPLY_CUTS >> 1)) i_multiplier (
            .clk_i(clk_i), .value_i(fields[FIRST*WIDE_BITS+:WIDE_BITS]),
            .weight_i(factors[FIRST*NARROW_BITS+:NARROW_BITS]), .product_o(product)
        );
        dse_resize #(.IN_BITS(WIDE_BITS + NARROW_BITS), .OUT_BITS(48)) i_extend (.value_i(product), .value_o(extended));
        dse_cut #(.WIDTH(48), .IS_CUT(ROUND_CUTS[0])) i_sum (.clk_i(clk_i), .data_i(extended + OFFSET), .data_o(sum));
      end
      for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
        dse_resize #(.IN_BITS(48), .SHIFT(-lane * LANE_BITS), .OUT_BITS(LANE_BITS)) i_share (
            .value_i(sum ^ OFFSET), .value_o(shares[(lane*CHAINS+chain)*LANE_BITS+:LANE_BITS])
        );
      end
    end

    for (lane = 0; lane < LANES; lane = lane + 1) begin : g_dot
      localparam integer SOURCE = lane / WEIGHT_LANES * VALUE_STRIDE + lane % WEIGHT_LANES * WEIGHT_STRIDE;
      dse_tree #(.TERMS(CHAINS), .IN_BITS(LANE_BITS), .OUT_BITS(DOT_BITS), .CUTS(TREE_CUTS)) i_tree (
          .clk_i(clk_i), .terms_i(shares[SOURCE*CHAINS*LANE_BITS+:CHAINS*LANE_BITS]),
          .result_o(dots_o[lane*DOT_BITS+:DOT_BITS])
      );
    end
  endgenerate
endmodule

`default_nettype wire
