// A row of CYCLES registers. Only flags that start work need `rst_i`; data ties it low.
module dse_delay #(
    parameter integer WIDTH  = 1,
    parameter integer CYCLES = 1
) (
    input  wire             clk_i,
    input  wire             rst_i,
    input  wire [WIDTH-1:0] data_i,
    output wire [WIDTH-1:0] data_o
);
  generate
    if (CYCLES == 0) begin : g_wire
      wire unused_clock = clk_i & rst_i;
      assign data_o = data_i;
    end else begin : g_registers
      reg  [    CYCLES*WIDTH-1:0] held;
      wire [(CYCLES+1)*WIDTH-1:0] row = {held, data_i};
      always @(posedge clk_i) held <= rst_i ? 0 : row[CYCLES*WIDTH-1:0];
      assign data_o = row[CYCLES*WIDTH+:WIDTH];
    end
  endgenerate
endmodule
