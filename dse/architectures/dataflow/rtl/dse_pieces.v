`default_nettype none

// Counts through the PIECES of some work, and flags the first and the last. Both flags come from registers.
module dse_pieces #(
    parameter integer PIECES = 1
) (
    input  wire clk_i,
    input  wire rst_i,
    input  wire done_i,
    output wire first_o,
    output wire last_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (PIECES < 1) begin : g_check
      PIECES_must_be_positive i_error ();
    end
  endgenerate

  wire [(PIECES > 1 ? $clog2(PIECES) : 1)-1:0] unused_piece;
  dse_counter #(.COUNT(PIECES)) i_piece (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(done_i), .value_o(unused_piece), .last_o(last_o)
  );

  reg is_first;
  always @(posedge clk_i) if (rst_i || done_i) is_first <= rst_i || last_o;
  assign first_o = PIECES == 1 || is_first;
endmodule

`default_nettype wire
