`default_nettype none

// `start_i` plus the sum of TERMS signed products, in a cascade of DSP blocks. Each multiplies a field by a factor;
// with PREADDS its pre-adder first takes a borrow from the field. The cascade has no register before its end, so
// all operands enter together. The latency is three cycles, or four with PREADDS.
//
// If it ACCUMULATES, the products are added to the previous sum instead, unless `restarts_i` is high. That flag and
// `start_i` come two cycles before their sum.
(* keep_hierarchy = "yes", use_dsp = "yes" *)
module dse_dsp_chain #(
    parameter integer TERMS = 2,
    parameter integer WIDE_BITS = 27,
    parameter integer NARROW_BITS = 18,
    parameter PREADDS = 1'b1,
    parameter ACCUMULATES = 1'b0
) (
    input  wire                         clk_i,
    input  wire [  TERMS*WIDE_BITS-1:0] fields_i,
    input  wire [  TERMS*WIDE_BITS-1:0] borrows_i,
    input  wire [TERMS*NARROW_BITS-1:0] factors_i,
    input  wire [                 47:0] start_i,
    input  wire                         restarts_i,
    output wire [                 47:0] sum_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (TERMS < 1) begin : g_check
      TERMS_must_be_positive i_error ();
    end else if (WIDE_BITS + NARROW_BITS > 48) begin : g_check
      a_product_must_fit_in_48_bits i_error ();
    end
  endgenerate

  reg [47:0] start;
  reg restarts;
  always @(posedge clk_i) {start, restarts} <= {start_i, restarts_i || !ACCUMULATES};

  genvar term;
  generate
    for (term = 0; term < TERMS; term = term + 1) begin : g_block
      reg signed [WIDE_BITS-1:0] field, borrow, difference;
      reg signed [NARROW_BITS-1:0] factor, later_factor;
      reg signed [47:0] product;
      always @(posedge clk_i) begin
        field <= fields_i[term*WIDE_BITS+:WIDE_BITS];
        borrow <= borrows_i[term*WIDE_BITS+:WIDE_BITS];
        factor <= factors_i[term*NARROW_BITS+:NARROW_BITS];
        difference <= field - borrow;
        later_factor <= factor;
        product <= PREADDS ? difference * later_factor : field * factor;
      end

      wire [47:0] sum;
      if (term == 0) begin : g_first
        assign sum = (restarts ? start : sum_o) + product;
      end else begin : g_later
        assign sum = g_block[term-1].sum + product;
      end
    end
  endgenerate
  dse_cut #(.WIDTH(48)) i_sum (.clk_i(clk_i), .data_i(g_block[TERMS-1].sum), .data_o(sum_o));
endmodule

`default_nettype wire
