`default_nettype none

// The whole sums of a dse_matrix_unit, in DSP blocks. Each dot product is one dse_dsp_chain, which starts from the
// filter's bias and adds each further step in its last block. `first_i` and `biases_i` come a cycle after a step's
// operands, and the sums two cycles after that.
module dse_accumulating_core #(
    parameter integer UNITS = 1, PE = 1, GROUPS = 1, SIMD = 1,
    parameter integer VALUE_BITS = 9, WEIGHT_BITS = 8, DOT_BITS = 20,
    parameter ACCUMULATES = 1  // a sum takes several steps
) (
    input  wire                                    clk_i,
    input  wire [UNITS*GROUPS*SIMD*VALUE_BITS-1:0] values_i,
    input  wire [         PE*SIMD*WEIGHT_BITS-1:0] weights_i,
    input  wire                                    first_i,
    input  wire [                 PE*DOT_BITS-1:0] biases_i,
    output wire [           UNITS*PE*DOT_BITS-1:0] dots_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (UNITS < 1 || PE < 1 || GROUPS < 1 || SIMD < 1) begin : g_check
      UNITS_PE_GROUPS_and_SIMD_must_be_positive i_error ();
    end else if (PE % GROUPS != 0) begin : g_check
      GROUPS_must_divide_PE i_error ();
    end
  endgenerate

  localparam integer WIDE_BITS = VALUE_BITS > WEIGHT_BITS ? VALUE_BITS : WEIGHT_BITS;
  localparam integer NARROW_BITS = VALUE_BITS + WEIGHT_BITS - WIDE_BITS;

  genvar unit, filter;
  generate
    for (unit = 0; unit < UNITS; unit = unit + 1) begin : g_unit
      for (filter = 0; filter < PE; filter = filter + 1) begin : g_filter
        localparam integer FIRST_VALUE = (unit * GROUPS + filter / (PE / GROUPS)) * SIMD * VALUE_BITS;
        wire [SIMD*VALUE_BITS-1:0] values = values_i[FIRST_VALUE+:SIMD*VALUE_BITS];
        wire [SIMD*WEIGHT_BITS-1:0] weights = weights_i[filter*SIMD*WEIGHT_BITS+:SIMD*WEIGHT_BITS];
        wire [SIMD*WIDE_BITS-1:0] fields;
        wire [SIMD*NARROW_BITS-1:0] factors;
        wire [47:0] bias, sum;
        assign {fields, factors} = VALUE_BITS > WEIGHT_BITS ? {values, weights} : {weights, values};
        dse_resize #(.IN_BITS(DOT_BITS), .OUT_BITS(48)) i_bias (
            .value_i(biases_i[filter*DOT_BITS+:DOT_BITS]), .value_o(bias)
        );
        dse_dsp_chain #(
            .TERMS(SIMD), .WIDE_BITS(WIDE_BITS), .NARROW_BITS(NARROW_BITS), .PREADDS(0), .ACCUMULATES(ACCUMULATES)
        ) i_chain (
            .clk_i(clk_i), .fields_i(fields), .borrows_i({SIMD * WIDE_BITS{1'b0}}), .factors_i(factors), .start_i(bias),
            .restarts_i(first_i), .sum_o(sum)
        );
        dse_resize #(.IN_BITS(48), .OUT_BITS(DOT_BITS)) i_sum (
            .value_i(sum), .value_o(dots_o[(unit*PE+filter)*DOT_BITS+:DOT_BITS])
        );
      end
    end
  endgenerate
endmodule

`default_nettype wire
