// COUNT adjacent words of a ring of BANKS, from word FIRST + turn * TURN_STEP on.
module dse_rotate #(
    parameter integer WIDTH = 8,
    parameter integer BANKS = 1,
    parameter integer COUNT = 1,
    parameter integer FIRST = 0,
    parameter integer TURN_STEP = 1,
    parameter integer TURN_BITS = BANKS > TURN_STEP ? $clog2(BANKS / TURN_STEP) : 1
) (
    input  wire [BANKS*WIDTH-1:0] words_i,
    input  wire [  TURN_BITS-1:0] turn_i,
    output wire [COUNT*WIDTH-1:0] words_o
);
  localparam integer TURNS = BANKS / TURN_STEP;

  wire [2*BANKS*WIDTH-1:0] twice_partly_unused = {words_i, words_i};
  wire [TURNS*COUNT*WIDTH-1:0] choices;
  genvar turn;
  generate
    for (turn = 0; turn < TURNS; turn = turn + 1) begin : g_turn
      assign choices[turn*COUNT*WIDTH+:COUNT*WIDTH] =
          twice_partly_unused[(FIRST+turn*TURN_STEP)*WIDTH+:COUNT*WIDTH];
    end
  endgenerate
  dse_select #(.WIDTH(COUNT * WIDTH), .COUNT(TURNS)) i_select (choices, turn_i, words_o);
endmodule
