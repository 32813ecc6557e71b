// Multiplies by 2^SHIFT, rounding down, and extends or cuts the result to OUT_BITS. Only wires.
module dse_resize #(
    parameter integer IN_BITS   = 8,
    parameter         IS_SIGNED = 1,
    parameter integer SHIFT     = 0,
    parameter integer OUT_BITS  = 8
) (
    input  wire [ IN_BITS-1:0] value_i,
    output wire [OUT_BITS-1:0] value_o
);
  localparam integer BELOW = SHIFT > 0 ? SHIFT + 1 : 1;
  localparam integer LOWEST = BELOW - SHIFT;
  localparam integer ABOVE = LOWEST + OUT_BITS > BELOW + IN_BITS ? OUT_BITS - SHIFT - IN_BITS : 1;

  wire sign = IS_SIGNED && value_i[IN_BITS-1];
  wire [ABOVE+IN_BITS+BELOW-1:0] partly_unused = {{ABOVE{sign}}, value_i, {BELOW{1'b0}}};
  assign value_o = partly_unused[LOWEST+:OUT_BITS];
endmodule
