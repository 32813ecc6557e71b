// Counts steps from 0 to COUNT - 1, and round again.
module dse_counter #(
    parameter integer COUNT = 2,
    parameter integer BITS  = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  wire            clk_i,
    input  wire            rst_i,
    input  wire            step_i,
    output wire [BITS-1:0] value_o,
    output wire            last_o
);
  localparam integer LAST = COUNT - 1;
  localparam WRAPS_ITSELF = COUNT == 1 << BITS;

  reg [BITS-1:0] value;
  always @(posedge clk_i) begin
    if (rst_i || (step_i && last_o && !WRAPS_ITSELF)) value <= 0;
    else if (step_i) value <= value + 1'b1;
  end

  assign value_o = COUNT > 1 ? value : 0;
  assign last_o  = value_o == LAST[BITS-1:0];
endmodule
