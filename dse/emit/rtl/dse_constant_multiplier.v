// A signed value times a constant: one addition or subtraction for each of the constant's canonical
// signed digits after the first.
module dse_constant_multiplier #(
    parameter integer VALUE_BITS = 8,
    parameter integer WEIGHT_BITS = 8,
    parameter [WEIGHT_BITS-1:0] WEIGHT = 0,
    parameter integer CYCLES = 1
) (
    input  wire                              clk_i,
    input  wire [            VALUE_BITS-1:0] value_i,
    output wire [VALUE_BITS+WEIGHT_BITS-1:0] product_o
);
  localparam integer BITS = VALUE_BITS + WEIGHT_BITS;
  localparam [WEIGHT_BITS+1:0] ONCE = {{2{WEIGHT[WEIGHT_BITS-1]}}, WEIGHT};
  localparam [WEIGHT_BITS+1:0] THRICE = ONCE + (ONCE << 1);
  localparam [WEIGHT_BITS+1:0] PLUS = (THRICE & ~ONCE) >> 1;
  localparam [WEIGHT_BITS+1:0] MINUS = (ONCE & ~THRICE) >> 1;

  wire [BITS-1:0] value = {{WEIGHT_BITS{value_i[VALUE_BITS-1]}}, value_i};
  reg [BITS-1:0] product;
  integer digit;
  always @* begin
    product = value & 0;
    for (digit = 0; digit < WEIGHT_BITS; digit = digit + 1) begin
      if (PLUS[digit]) product = product + (value << digit);
    end
    for (digit = 0; digit < WEIGHT_BITS; digit = digit + 1) begin
      if (MINUS[digit]) product = product - (value << digit);
    end
  end
  dse_delay #(.WIDTH(BITS), .CYCLES(CYCLES)) i_product (clk_i, 1'b0, product, product_o);
endmodule
