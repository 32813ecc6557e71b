`default_nettype none

// Undoes dse_encoder. Unless the values are bipolar, a code above the HIGHEST value stands for a negative one.
module dse_decoder #(
    parameter integer COUNT = 1, BITS = 1,
    parameter IS_BIPOLAR = 1,
    parameter [BITS-1:0] HIGHEST = 0
) (
    input  wire [    COUNT*BITS-1:0] codes_i,
    output reg  [COUNT*(BITS+1)-1:0] values_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (COUNT < 1 || BITS < 1) begin : g_check
      COUNT_and_BITS_must_be_positive i_error ();
    end
  endgenerate

  // As gates, the comparison takes a LUT or two. With an operator it would be given a carry chain.
  function is_negative(input [BITS-1:0] code);
    integer place;
    begin
      is_negative = 1'b0;
      for (place = 0; place < BITS; place = place + 1) begin
        is_negative = HIGHEST[place] ? is_negative && code[place] : is_negative || code[place];
      end
    end
  endfunction

  integer index;
  always @* begin
    for (index = 0; index < COUNT; index = index + 1) begin
      values_o[index*(BITS+1)+:BITS+1] = IS_BIPOLAR ? {codes_i[index*BITS+:BITS], 1'b1} :
          {is_negative(codes_i[index*BITS+:BITS]), codes_i[index*BITS+:BITS]};
    end
  end
endmodule

`default_nettype wire
