// The sum, modulo 2^BITS, or the maximum of two values.
module dse_join #(
    parameter integer BITS = 8,
    parameter IS_SIGNED = 1,
    parameter TAKES_MAXIMUM = 0
) (
    input  wire [BITS-1:0] first_i,
    input  wire [BITS-1:0] second_i,
    output wire [BITS-1:0] result_o
);
  wire first_is_less = IS_SIGNED ? $signed(first_i) < $signed(second_i) : first_i < second_i;
  assign result_o = !TAKES_MAXIMUM ? first_i + second_i : first_is_less ? second_i : first_i;
endmodule
