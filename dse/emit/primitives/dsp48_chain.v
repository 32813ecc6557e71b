`default_nettype none

// dse_dsp_chain in DSP48E2 blocks, or in DSP48E1 blocks if DSE_DSP48E1 is defined, since synthesis does not always
// find their pre-adders and their cascade. A DSP48E1 can accumulate only if it is alone in its chain.
(* keep_hierarchy = "yes" *)
module dse_dsp_chain #(
    parameter integer TERMS = 2,
    parameter integer WIDE_BITS = 27,
    parameter integer NARROW_BITS = 18,
    parameter PREADDS = 1'b1,
    parameter ACCUMULATES = 1'b0
) (
    input  wire                         clk_i,
    input  wire [  TERMS*WIDE_BITS-1:0] fields_i,
    input  wire [  TERMS*WIDE_BITS-1:0] borrows_i,
    input  wire [TERMS*NARROW_BITS-1:0] factors_i,
    input  wire [                 47:0] start_i,
    input  wire                         restarts_i,
    output wire [                 47:0] sum_o
);
  wire keeps = ACCUMULATES && !restarts_i;
  wire [(TERMS+1)*48-1:0] cascade;
  wire [TERMS*48-1:0] sums;
  assign cascade[47:0] = 48'd0;
  assign sum_o = sums[(TERMS-1)*48+:48];

  genvar term;
  generate
    for (term = 0; term < TERMS; term = term + 1) begin : g_term
      wire [29:0] field, borrow;
      wire [17:0] factor;
      dse_resize #(.IN_BITS(WIDE_BITS), .OUT_BITS(30)) i_field (
          .value_i(fields_i[term*WIDE_BITS+:WIDE_BITS]), .value_o(field)
      );
      dse_resize #(.IN_BITS(WIDE_BITS), .OUT_BITS(30)) i_borrow (
          .value_i(borrows_i[term*WIDE_BITS+:WIDE_BITS]), .value_o(borrow)
      );
      dse_resize #(.IN_BITS(NARROW_BITS), .OUT_BITS(18)) i_factor (
          .value_i(factors_i[term*NARROW_BITS+:NARROW_BITS]), .value_o(factor)
      );

      // OPMODE adds the product to C in the first block, and to the cascade in the others. The previous sum takes
      // the place of C in a lone block, and is a third addend at the end of a chain. INMODE chooses D - A.
      wire [2:0] addend = term > 0 ? 3'b001 : !keeps ? 3'b011 : TERMS == 1 ? 3'b010 : 3'b000;
`ifdef DSE_DSP48E1
      wire [24:0] minuend = PREADDS ? field[24:0] : 25'd0;
      wire [6:0] mode = {addend, 4'b0101};
      DSP48E1 #(
          .USE_DPORT(PREADDS ? "TRUE" : "FALSE"),
`else
      wire [26:0] minuend = PREADDS ? field[26:0] : 27'd0;
      wire [8:0] mode = {1'b0, keeps && term > 0 && term == TERMS - 1, addend, 4'b0101};
      DSP48E2 #(
          .AMULTSEL(PREADDS ? "AD" : "A"),
`endif
          .AREG(1), .ACASCREG(1), .DREG(PREADDS ? 1 : 0), .ADREG(PREADDS ? 1 : 0), .BREG(PREADDS ? 2 : 1), .BCASCREG(1),
          .MREG(1), .PREG(term == TERMS - 1 ? 1 : 0), .CREG(1),
          .INMODEREG(0), .OPMODEREG(1), .ALUMODEREG(0), .CARRYINREG(0), .CARRYINSELREG(0)
      ) i_block (
          .CLK(clk_i), .A(PREADDS ? borrow : field), .D(minuend), .B(factor),
          .C(term == 0 ? start_i : 48'd0), .PCIN(cascade[term*48+:48]), .PCOUT(cascade[(term+1)*48+:48]),
          .P(sums[term*48+:48]),
          .INMODE(PREADDS ? 5'b01100 : 5'b00000), .OPMODE(mode), .ALUMODE(4'd0),
          .CARRYIN(1'b0), .CARRYINSEL(3'd0), .ACIN(30'd0), .BCIN(18'd0), .CARRYCASCIN(1'b0), .MULTSIGNIN(1'b0),
          .CEA1(1'b0), .CEA2(1'b1), .CEB1(PREADDS != 0), .CEB2(1'b1), .CED(PREADDS != 0), .CEAD(PREADDS != 0),
          .CEM(1'b1), .CEP(term == TERMS - 1),
          .CEC(1'b1), .CEINMODE(1'b0), .CECTRL(1'b1), .CEALUMODE(1'b0), .CECARRYIN(1'b0),
          .RSTA(1'b0), .RSTB(1'b0), .RSTC(1'b0), .RSTD(1'b0), .RSTM(1'b0), .RSTP(1'b0),
          .RSTINMODE(1'b0), .RSTCTRL(1'b0), .RSTALUMODE(1'b0), .RSTALLCARRYIN(1'b0)
      );
    end
  endgenerate
endmodule

`default_nettype wire
