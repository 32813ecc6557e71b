// The sum, modulo 2^OUT_BITS, or the maximum of TERMS values. Registers follow every second level
// and the last, so it takes (log2(TERMS) + 1) / 2 cycles.
module dse_tree #(
    parameter integer TERMS = 2,
    parameter integer IN_BITS = 8,
    parameter IS_SIGNED = 1,
    parameter TAKES_MAXIMUM = 0,
    parameter integer OUT_BITS = 9
) (
    input  wire                     clk_i,
    input  wire [TERMS*IN_BITS-1:0] terms_i,
    output wire [     OUT_BITS-1:0] result_o
);
  localparam integer LEVELS = $clog2(TERMS);

  function integer bits_at(input integer depth);
    bits_at = TAKES_MAXIMUM || depth == 0 ? IN_BITS : IN_BITS + depth < OUT_BITS ? IN_BITS + depth : OUT_BITS;
  endfunction

  genvar level, pair;
  generate
    for (level = 0; level <= LEVELS; level = level + 1) begin : g_level
      localparam integer COUNT = ((TERMS - 1) >> level) + 1;
      localparam integer BITS = bits_at(level);
      localparam IS_REGISTERED = level > 0 && (level % 2 == 0 || level == LEVELS);
      wire [COUNT*BITS-1:0] joined, values;
      dse_delay #(.WIDTH(COUNT * BITS), .CYCLES(IS_REGISTERED ? 1 : 0)) i_register (clk_i, 1'b0, joined, values);

      if (level == 0) begin : g_terms
        assign joined = terms_i;
      end else begin : g_join
        localparam integer BELOW = ((TERMS - 1) >> (level - 1)) + 1;
        localparam integer BELOW_BITS = bits_at(level - 1);
        for (pair = 0; pair < COUNT; pair = pair + 1) begin : g_pair
          wire [BITS-1:0] first;
          dse_resize #(.IN_BITS(BELOW_BITS), .IS_SIGNED(IS_SIGNED), .OUT_BITS(BITS)) i_first (
              g_level[level-1].values[2*pair*BELOW_BITS+:BELOW_BITS], first);
          if (2 * pair + 1 == BELOW) begin : g_alone
            assign joined[pair*BITS+:BITS] = first;
          end else begin : g_both
            wire [BITS-1:0] second;
            dse_resize #(.IN_BITS(BELOW_BITS), .IS_SIGNED(IS_SIGNED), .OUT_BITS(BITS)) i_second (
                g_level[level-1].values[(2*pair+1)*BELOW_BITS+:BELOW_BITS], second);
            dse_join #(.BITS(BITS), .IS_SIGNED(IS_SIGNED), .TAKES_MAXIMUM(TAKES_MAXIMUM)) i_join (
                first, second, joined[pair*BITS+:BITS]);
          end
        end
      end
    end
  endgenerate

  dse_resize #(.IN_BITS(bits_at(LEVELS)), .IS_SIGNED(IS_SIGNED), .OUT_BITS(OUT_BITS)) i_result (
      g_level[LEVELS].values, result_o);
endmodule
