`default_nettype none

// Expects the offset plus the signed products after three cycles, or four with PREADDS. With ACCUMULATES, most
// steps add to the previous sum instead.
module dse_dsp_chain_bench #(
    parameter integer TERMS = 2, WIDE_BITS = 25, NARROW_BITS = 18, PREADDS = 1, OFFSET = 0, ACCUMULATES = 0
);
  `include "bench.vh"

  localparam [47:0] START = OFFSET;
  reg [TERMS*WIDE_BITS-1:0] fields, borrows;
  reg [TERMS*NARROW_BITS-1:0] factors;
  wire [47:0] sum;
  reg restarts, has_begun = 1'b0;
  reg [1:0] late_restarts;
  always @(posedge clk) late_restarts <= {late_restarts[0], restarts};
  dse_dsp_chain #(
      .TERMS(TERMS), .WIDE_BITS(WIDE_BITS), .NARROW_BITS(NARROW_BITS), .PREADDS(PREADDS), .ACCUMULATES(ACCUMULATES)
  ) i_tested (
      .clk_i(clk), .fields_i(fields), .borrows_i(borrows), .factors_i(factors), .start_i(START),
      .restarts_i(late_restarts[PREADDS]), .sum_o(sum)
  );

  reg signed [MOST_BITS-1:0] expected, field, borrow, factor;
  integer term;
  initial begin
    repeat (TRIALS) begin
      restarts = !ACCUMULATES || !has_begun || random_below(4) == 0;
      has_begun = 1'b1;
      if (restarts) expected = OFFSET;
      for (term = 0; term < TERMS; term = term + 1) begin
        field = number(random_bits(WIDE_BITS - 1), WIDE_BITS - 1, 1);
        borrow = random_bits(WIDE_BITS - 2);
        factor = number(random_bits(NARROW_BITS), NARROW_BITS, 1);
        fields[term*WIDE_BITS+:WIDE_BITS] = field;
        borrows[term*WIDE_BITS+:WIDE_BITS] = borrow;
        factors[term*NARROW_BITS+:NARROW_BITS] = factor;
        expected = expected + (PREADDS ? field - borrow : field) * factor;
      end
      #1 check_after(3 + PREADDS, 48, sum, expected);
      tick;
    end
    pass;
  end
endmodule

`default_nettype wire
