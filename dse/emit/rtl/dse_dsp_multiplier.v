// A signed multiplier with the registers of a DSP block: one before it, and CYCLES after. It stays a
// module of its own so that synthesis gives each exactly one block, or one chain of them.
(* keep_hierarchy = "yes", use_dsp = "yes" *)
module dse_dsp_multiplier #(
    parameter integer VALUE_BITS = 8,
    parameter integer WEIGHT_BITS = 8,
    parameter integer CYCLES = 1
) (
    input  wire                              clk_i,
    input  wire [            VALUE_BITS-1:0] value_i,
    input  wire [           WEIGHT_BITS-1:0] weight_i,
    output wire [VALUE_BITS+WEIGHT_BITS-1:0] product_o
);
  reg signed [VALUE_BITS-1:0] value;
  reg signed [WEIGHT_BITS-1:0] weight;
  reg signed [VALUE_BITS+WEIGHT_BITS-1:0] product;
  always @(posedge clk_i) begin
    value   <= value_i;
    weight  <= weight_i;
    product <= value * weight;
  end
  dse_delay #(.WIDTH(VALUE_BITS + WEIGHT_BITS), .CYCLES(CYCLES - 1)) i_more (clk_i, 1'b0, product, product_o);
endmodule
