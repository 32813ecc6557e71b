// A ReLU if asked for, and a cast as ap_fixed does it: drops DROP_BITS low bits, rounding, and brings
// the rest into OUT_BITS. A negative DROP_BITS appends zeros. It has no registers.
module dse_requantizer #(
    parameter integer IN_BITS = 16,
    parameter IN_SIGNED = 1,
    parameter integer DROP_BITS = 0,
    parameter integer OUT_BITS = 8,
    parameter OUT_SIGNED = 1,
    parameter [87:0] ROUNDING = "TRN",  // TRN_ZERO, RND, RND_ZERO, RND_MIN_INF, RND_INF, RND_CONV
    parameter [63:0] OVERFLOW = "WRAP",  // SAT, SAT_ZERO, SAT_SYM
    parameter RELU = 0
) (
    input  wire [ IN_BITS-1:0] value_i,
    output wire [OUT_BITS-1:0] value_o
);
  // Signed, and wide enough for the value rounded up and for the output's range.
  localparam integer KEPT_BITS = IN_BITS - DROP_BITS + (IN_SIGNED ? 1 : 2);
  localparam integer BITS = KEPT_BITS > OUT_BITS ? KEPT_BITS : OUT_BITS + 1;
  localparam integer FRACTION_BITS = DROP_BITS > 2 ? DROP_BITS : 2;

  wire [BITS-1:0] floor;
  wire [FRACTION_BITS-1:0] fraction;
  dse_resize #(
      .IN_BITS(IN_BITS), .IS_SIGNED(IN_SIGNED), .SHIFT(FRACTION_BITS - DROP_BITS),
      .OUT_BITS(BITS + FRACTION_BITS)
  ) i_split (value_i, {floor, fraction});

  wire is_negative = floor[BITS-1];
  wire has_half = fraction[FRACTION_BITS-1];
  wire has_more = |fraction[FRACTION_BITS-2:0];
  wire tie_goes_up = ROUNDING == "RND" || (ROUNDING == "RND_ZERO" && is_negative) ||
      (ROUNDING == "RND_INF" && !is_negative) || (ROUNDING == "RND_CONV" && floor[0]);
  wire goes_up = ROUNDING == "TRN" ? 1'b0 :
      ROUNDING == "TRN_ZERO" ? is_negative && (has_half || has_more) : has_half && (has_more || tie_goes_up);
  wire [BITS-1:0] rounded = floor + {{BITS - 1{1'b0}}, goes_up};

  localparam integer VALUE_BITS = OUT_SIGNED ? OUT_BITS - 1 : OUT_BITS;
  localparam IS_SYMMETRIC = OVERFLOW == "SAT_SYM" && OUT_SIGNED && OUT_BITS > 1;
  localparam [OUT_BITS-1:0] HIGHEST = {OUT_BITS{1'b1}} >> (OUT_BITS - VALUE_BITS);
  localparam [OUT_BITS-1:0] LOWEST = IS_SYMMETRIC ? -HIGHEST : ~HIGHEST;
  wire [OUT_BITS-1:0] wrapped = rounded[OUT_BITS-1:0];
  wire [BITS-1:VALUE_BITS] upper = rounded[BITS-1:VALUE_BITS];
  wire is_too_high = !rounded[BITS-1] && |upper;
  wire is_too_low = rounded[BITS-1] && (!OUT_SIGNED || !(&upper) || (IS_SYMMETRIC && wrapped == ~HIGHEST));

  assign value_o = RELU && is_negative ? 0 :
      OVERFLOW == "WRAP" || !(is_too_high || is_too_low) ? wrapped :
      OVERFLOW == "SAT_ZERO" ? 0 : is_too_high ? HIGHEST : LOWEST;
endmodule
