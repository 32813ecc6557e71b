`default_nettype none

// Drops the bit that COUNT values of BITS + 1 bits can do without. A bipolar value, -1 or 1, keeps its sign. Any
// other keeps its low bits, which tell it from the rest if its range has at most 2^BITS levels. It is only wiring.
module dse_encoder #(
    parameter integer COUNT = 1, BITS = 1,
    parameter IS_BIPOLAR = 1
) (
    input  wire [COUNT*(BITS+1)-1:0] values_i,
    output reg  [    COUNT*BITS-1:0] codes_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (COUNT < 1 || BITS < 1) begin : g_check
      COUNT_and_BITS_must_be_positive i_error ();
    end
  endgenerate

  integer index;
  always @* begin
    for (index = 0; index < COUNT; index = index + 1) begin
      codes_o[index*BITS+:BITS] = values_i[index*(BITS+1)+(IS_BIPOLAR?1 : 0)+:BITS];
    end
  end
endmodule

`default_nettype wire
