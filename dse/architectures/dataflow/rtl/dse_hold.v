`default_nettype none

// A dse_delay for data, which needs no reset, and so can lie in shift-register LUTs even as an instance of its own.
module dse_hold #(
    parameter integer WIDTH = 1, CYCLES = 1
) (
    input  wire             clk_i,
    input  wire [WIDTH-1:0] data_i,
    output wire [WIDTH-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (CYCLES < 1) begin : g_check
      CYCLES_must_be_positive i_error ();
    end
  endgenerate

  dse_delay #(.WIDTH(WIDTH), .CYCLES(CYCLES)) i_delay (.clk_i(clk_i), .rst_i(1'b0), .data_i(data_i), .data_o(data_o));
endmodule

`default_nettype wire
