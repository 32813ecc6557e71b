`default_nettype none

// A delay line that moves only on a step: `data_o` is what `data_i` was DEPTH steps before. A short one is
// registers. A longer one is a RAM with a register after it.
module dse_ring #(
    parameter integer WIDTH = 8, DEPTH = 0,
    parameter [47:0] STYLE = "lutram"  // or "bram"
) (
    input  wire             clk_i,
    input  wire             rst_i,
    input  wire             step_i,
    input  wire [WIDTH-1:0] data_i,
    output wire [WIDTH-1:0] data_o
);
  // A broken rule stops elaboration, at a missing module that is named after the rule.
  generate
    if (WIDTH < 1) begin : g_check
      WIDTH_must_be_positive i_error ();
    end else if (DEPTH < 0) begin : g_check
      DEPTH_must_not_be_negative i_error ();
    end
  endgenerate

  generate
    if (DEPTH < 4) begin : g_registers
      wire [(DEPTH+1)*WIDTH-1:0] words;
      wire unused_words = &{rst_i, words};
      dse_gather #(.WIDTH(WIDTH), .COUNT(DEPTH + 1)) i_words (
          .clk_i(clk_i), .shift_i(step_i), .piece_i(data_i), .pieces_o(words)
      );
      assign data_o = words[WIDTH-1:0];
    end else begin : g_ram
      // A step reads the oldest word, which the next step overwrites.
      wire [$clog2(DEPTH-1)-1:0] oldest;
      reg [$clog2(DEPTH-1)-1:0] vacant;
      wire unused_last;
      wire [WIDTH-1:0] stored;
      reg [WIDTH-1:0] held;
      dse_counter #(.COUNT(DEPTH - 1), .FIRST(1)) i_oldest (
          .clk_i(clk_i), .rst_i(rst_i), .step_i(step_i), .value_o(oldest), .last_o(unused_last)
      );
      dse_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH - 1), .STYLE(STYLE)) i_words (
          .clk_i(clk_i), .write_i(step_i), .write_address_i(vacant), .data_i(data_i), .read_i(step_i),
          .read_address_i(oldest), .data_o(stored)
      );
      always @(posedge clk_i) begin
        if (rst_i) vacant <= 0;
        else if (step_i) vacant <= oldest;
        if (step_i) held <= stored;
      end
      assign data_o = held;
    end
  endgenerate
endmodule

`default_nettype wire
