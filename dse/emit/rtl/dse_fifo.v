// A FIFO with credits. The sender reserves room for a token of BEATS beats before it starts on it,
// and may then write them at any time. A beat can be read in the cycle after it was written.
module dse_fifo #(
    parameter integer WIDTH = 8,
    parameter integer BEATS = 1,
    parameter integer TOKENS = 2,
    parameter [47:0] STYLE = "lutram"  // or "bram"
) (
    input  wire             clk_i,
    input  wire             rst_i,
    // From the sender
    output wire             room_o,
    input  wire             reserve_i,
    input  wire             valid_i,
    input  wire [WIDTH-1:0] data_i,
    // To the reader
    output wire             valid_o,
    output wire [WIDTH-1:0] data_o,
    input  wire             pop_i
);
  localparam integer DEPTH = BEATS * TOKENS > 1 ? BEATS * TOKENS : 2;
  localparam integer ADDRESS_BITS = $clog2(DEPTH);

  // The free beats, less those of one token: there is room while this is not negative.
  localparam integer SPARE_AT_RESET = BEATS * (TOKENS - 1);
  localparam integer RESERVE = -BEATS;
  localparam integer RESERVE_AND_POP = 1 - BEATS;
  reg  [ADDRESS_BITS:0] spare;
  wire [ADDRESS_BITS:0] change = !reserve_i ? 1 :
      pop_i ? RESERVE_AND_POP[ADDRESS_BITS:0] : RESERVE[ADDRESS_BITS:0];
  always @(posedge clk_i) begin
    if (rst_i) spare <= SPARE_AT_RESET[ADDRESS_BITS:0];
    else if (reserve_i || pop_i) spare <= spare + change;
  end
  assign room_o = !spare[ADDRESS_BITS];

  wire [ADDRESS_BITS-1:0] tail, head;
  wire unused_tail_wraps, head_wraps;
  dse_counter #(.COUNT(DEPTH)) i_tail (clk_i, rst_i, valid_i, tail, unused_tail_wraps);
  dse_counter #(.COUNT(DEPTH)) i_head (clk_i, rst_i, pop_i, head, head_wraps);

  // Head and tail meet both when it is empty and when it is full.
  reg grew_last;
  always @(posedge clk_i) begin
    if (rst_i) grew_last <= 1'b0;
    else if (valid_i != pop_i) grew_last <= valid_i;
  end
  assign valid_o = head != tail || grew_last;

  // Block RAM is asked a cycle ahead, and passed by for a beat that is written just then.
  localparam IS_LATE = STYLE == "bram";
  wire [ADDRESS_BITS-1:0] next_head = !pop_i ? head : head_wraps ? 0 : head + 1'b1;
  wire [WIDTH-1:0] stored;
  dse_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH), .STYLE(STYLE)) i_ram (
      clk_i, valid_i, tail, data_i, IS_LATE ? next_head : head, stored);

  reg [WIDTH-1:0] newest;
  reg head_is_newest;
  always @(posedge clk_i) begin
    newest <= data_i;
    head_is_newest <= valid_i && tail == next_head;
  end
  assign data_o = IS_LATE && head_is_newest ? newest : stored;
endmodule
