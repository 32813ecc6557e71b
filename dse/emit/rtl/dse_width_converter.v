`default_nettype none

// Converts a stream from beats of IN_LANES channels to words of OUT_LANES channels, for PIXELS pixels
// in parallel. Each enabled cycle moves one slice of SLICE_LANES channels, which divides both widths.
//
// A pixel of CHANNELS may end within a beat or a word. Its last beat is then held until its last word is full, and
// the lanes beyond CHANNELS get whatever that beat has.
//
// With several PLANES a word leaves in that many cycles, as a digit of each value at a time, the lowest first.
module dse_width_converter #(
    parameter integer BITS = 8,
    parameter integer PIXELS = 1,
    parameter integer IN_LANES = 1,
    parameter integer SLICE_LANES = 1,
    parameter integer OUT_LANES = 1,
    parameter integer CHANNELS = IN_LANES * OUT_LANES,
    parameter integer PLANES = 1,
    parameter integer DIGIT_BITS = (BITS + PLANES - 1) / PLANES
) (
    input  wire                                   clk_i,
    input  wire                                   rst_i,
    input  wire                                   enable_i,
    input  wire                                   valid_i,
    input  wire [       PIXELS*IN_LANES*BITS-1:0] data_i,
    output wire                                   pop_o,
    output wire                                   valid_o,
    output wire [PIXELS*OUT_LANES*DIGIT_BITS-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (BITS < 1 || PIXELS < 1) begin : g_check
      BITS_and_PIXELS_must_be_positive i_error ();
    end else if (IN_LANES < 1 || SLICE_LANES < 1 || OUT_LANES < 1) begin : g_check
      IN_LANES_SLICE_LANES_and_OUT_LANES_must_be_positive i_error ();
    end else if (IN_LANES % SLICE_LANES != 0) begin : g_check
      SLICE_LANES_must_divide_IN_LANES i_error ();
    end else if (OUT_LANES % SLICE_LANES != 0) begin : g_check
      SLICE_LANES_must_divide_OUT_LANES i_error ();
    end
  endgenerate

  localparam integer SLICE = SLICE_LANES * BITS;
  localparam integer IN_SLICES = IN_LANES / SLICE_LANES;
  localparam integer OUT_SLICES = OUT_LANES / SLICE_LANES;

  wire [(IN_SLICES > 1 ? $clog2(IN_SLICES) : 1)-1:0] index;
  wire [(OUT_SLICES > 1 ? $clog2(OUT_SLICES) : 1)-1:0] unused_gathered;
  wire [(PLANES > 1 ? $clog2(PLANES) : 1)-1:0] plane;
  wire ends_beat, ends_word, is_last_beat, ends_pixel, is_last_plane;
  wire moves = enable_i && valid_i && (!ends_word || is_last_plane);
  dse_counter #(.COUNT(PLANES)) i_plane (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(valid_o), .value_o(plane), .last_o(is_last_plane)
  );
  dse_counter #(.COUNT(IN_SLICES)) i_taken (
      .clk_i(clk_i), .rst_i(rst_i || (moves && ends_pixel)), .step_i(moves), .value_o(index), .last_o(ends_beat)
  );
  dse_counter #(.COUNT(OUT_SLICES)) i_gathered (
      .clk_i(clk_i), .rst_i(rst_i), .step_i(moves), .value_o(unused_gathered), .last_o(ends_word)
  );
  assign pop_o   = moves && (is_last_beat ? ends_pixel : ends_beat);
  assign valid_o = enable_i && valid_i && ends_word;

  genvar pixel, lane;
  generate
    if (CHANNELS % IN_LANES == 0 && CHANNELS % OUT_LANES == 0) begin : g_whole
      assign {is_last_beat, ends_pixel} = 2'b00;
    end else begin : g_partial
      localparam integer BEATS = (CHANNELS + IN_LANES - 1) / IN_LANES, WORDS = (CHANNELS + OUT_LANES - 1) / OUT_LANES;
      wire [(BEATS > 1 ? $clog2(BEATS) : 1)-1:0] unused_beat;
      wire [(WORDS > 1 ? $clog2(WORDS) : 1)-1:0] unused_word;
      wire is_last_word;
      dse_counter #(.COUNT(BEATS)) i_beats (
          .clk_i(clk_i), .rst_i(rst_i), .step_i(pop_o), .value_o(unused_beat), .last_o(is_last_beat)
      );
      dse_counter #(.COUNT(WORDS)) i_words (
          .clk_i(clk_i), .rst_i(rst_i), .step_i(moves && ends_word), .value_o(unused_word), .last_o(is_last_word)
      );
      assign ends_pixel = ends_word && is_last_word;
    end

    for (pixel = 0; pixel < PIXELS; pixel = pixel + 1) begin : g_pixel
      wire [SLICE-1:0] slice;
      wire [OUT_LANES*BITS-1:0] word;
      dse_select #(.WIDTH(SLICE), .COUNT(IN_SLICES)) i_slice (
          .words_i(data_i[pixel*IN_SLICES*SLICE+:IN_SLICES*SLICE]), .index_i(index), .word_o(slice)
      );
      dse_gather #(.WIDTH(SLICE), .COUNT(OUT_SLICES)) i_word (
          .clk_i(clk_i), .shift_i(moves), .piece_i(slice), .pieces_o(word)
      );
      if (PLANES == 1) begin : g_values
        wire unused_plane = plane;
        assign data_o[pixel*OUT_LANES*BITS+:OUT_LANES*BITS] = word;
      end else begin : g_digits
        for (lane = 0; lane < OUT_LANES; lane = lane + 1) begin : g_lane
          wire [PLANES*DIGIT_BITS-1:0] digits;
          dse_resize #(.IN_BITS(BITS), .IS_SIGNED(0), .OUT_BITS(PLANES * DIGIT_BITS)) i_digits (
              .value_i(word[lane*BITS+:BITS]), .value_o(digits)
          );
          dse_select #(.WIDTH(DIGIT_BITS), .COUNT(PLANES)) i_digit (
              .words_i(digits), .index_i(plane), .word_o(data_o[(pixel*OUT_LANES+lane)*DIGIT_BITS+:DIGIT_BITS])
          );
        end
      end
    end
  endgenerate
endmodule

`default_nettype wire
