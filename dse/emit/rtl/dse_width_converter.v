// Turns beats of IN_LANES channels into words of OUT_LANES, for PIXELS pixels side by side. In each
// enabled cycle it moves one slice: the channels that both widths are a multiple of.
module dse_width_converter #(
    parameter integer BITS = 8,
    parameter integer PIXELS = 1,
    parameter integer IN_LANES = 1,
    parameter integer SLICE_LANES = 1,
    parameter integer OUT_LANES = 1
) (
    input  wire                             clk_i,
    input  wire                             rst_i,
    input  wire                             enable_i,
    input  wire                             valid_i,
    input  wire [ PIXELS*IN_LANES*BITS-1:0] data_i,
    output wire                             pop_o,
    output wire                             valid_o,
    output wire [PIXELS*OUT_LANES*BITS-1:0] data_o
);
  localparam integer SLICE = SLICE_LANES * BITS;
  localparam integer IN_SLICES = IN_LANES / SLICE_LANES;
  localparam integer OUT_SLICES = OUT_LANES / SLICE_LANES;

  wire moves = enable_i && valid_i;
  wire [(IN_SLICES > 1 ? $clog2(IN_SLICES) : 1)-1:0] index;
  wire [(OUT_SLICES > 1 ? $clog2(OUT_SLICES) : 1)-1:0] unused_gathered;
  wire ends_beat, ends_word;
  dse_counter #(.COUNT(IN_SLICES)) i_taken (clk_i, rst_i, moves, index, ends_beat);
  dse_counter #(.COUNT(OUT_SLICES)) i_gathered (clk_i, rst_i, moves, unused_gathered, ends_word);
  assign pop_o   = moves && ends_beat;
  assign valid_o = moves && ends_word;

  genvar pixel;
  generate
    for (pixel = 0; pixel < PIXELS; pixel = pixel + 1) begin : g_pixel
      wire [SLICE-1:0] slice;
      dse_select #(.WIDTH(SLICE), .COUNT(IN_SLICES)) i_slice (
          data_i[pixel*IN_SLICES*SLICE+:IN_SLICES*SLICE], index, slice);
      dse_gather #(.WIDTH(SLICE), .COUNT(OUT_SLICES)) i_word (
          clk_i, moves, slice, data_o[pixel*OUT_SLICES*SLICE+:OUT_SLICES*SLICE]);
    end
  endgenerate
endmodule
