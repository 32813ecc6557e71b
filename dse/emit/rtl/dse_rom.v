// A table from a file of hexadecimal words, read a cycle late. With two ports, an address stands
// for two adjacent words.
module dse_rom #(
    parameter integer WIDTH = 8,
    parameter integer DEPTH = 2,
    parameter integer PORTS = 1,
    parameter [47:0] STYLE = "lutram",  // or "bram"
    parameter IMAGE = "",
    parameter integer ADDRESS_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  wire                    clk_i,
    input  wire [ADDRESS_BITS-1:0] address_i,
    output reg  [ PORTS*WIDTH-1:0] data_o
);
  localparam integer WORDS = (DEPTH > 1 ? DEPTH : 2) * PORTS;

  genvar port;
  generate
    if (STYLE == "bram") begin : g_table
      (* rom_style = "block" *) reg [WIDTH-1:0] words[0:WORDS-1];
      initial if (IMAGE != "") $readmemh(IMAGE, words);
    end else begin : g_table
      (* ram_block = "logic", rom_style = "distributed" *) reg [WIDTH-1:0] words[0:WORDS-1];
      initial if (IMAGE != "") $readmemh(IMAGE, words);
    end

    for (port = 0; port < PORTS; port = port + 1) begin : g_port
      wire [ADDRESS_BITS:0] partly_unused = {address_i, port == 1};
      wire [ADDRESS_BITS+PORTS-2:0] address = partly_unused[ADDRESS_BITS:2-PORTS];
      always @(posedge clk_i) data_o[port*WIDTH+:WIDTH] <= g_table.words[address];
    end
  endgenerate
endmodule
