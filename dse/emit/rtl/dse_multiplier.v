// A signed multiplier of three cycles, in DSP blocks or in LUTs.
module dse_multiplier #(
    parameter integer VALUE_BITS = 8,
    parameter integer WEIGHT_BITS = 8,
    parameter USES_DSP = 1
) (
    input  wire                              clk_i,
    input  wire [            VALUE_BITS-1:0] value_i,
    input  wire [           WEIGHT_BITS-1:0] weight_i,
    output wire [VALUE_BITS+WEIGHT_BITS-1:0] product_o
);
  generate
    if (USES_DSP) begin : g_dsp
      dse_dsp_multiplier #(.VALUE_BITS(VALUE_BITS), .WEIGHT_BITS(WEIGHT_BITS), .CYCLES(2)) i_multiplier (
          clk_i, value_i, weight_i, product_o);
    end else begin : g_lut
      reg [VALUE_BITS-1:0] value;
      reg [WEIGHT_BITS-1:0] weight;
      always @(posedge clk_i) {value, weight} <= {value_i, weight_i};
      dse_lut_multiplier #(.VALUE_BITS(VALUE_BITS), .WEIGHT_BITS(WEIGHT_BITS), .CYCLES(2)) i_multiplier (
          clk_i, value, weight, product_o);
    end
  endgenerate
endmodule
