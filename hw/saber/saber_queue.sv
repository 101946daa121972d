// A first-in first-out queue in RAM, whose entries leave in Parts pieces, lowest first.
// Latency 3; one piece a cycle. The writer must know from level_o or by credit that there is room.
// rewind_i replays everything written since the reset. Depth is a power of two.
module saber_queue #(
    parameter int Width = 64,
    parameter int Depth = 256,
    parameter int Parts = 1,
    parameter bit Block = 1'b1,
    localparam int AddrBits = $clog2(Depth)
) (
    input  wire                    clk_i,
    input  wire                    rst_i,
    input  wire                    rewind_i,
    input  wire                    in_valid_i,
    input  wire  [      Width-1:0] in_data_i,
    output logic [     AddrBits:0] level_o,      // entries in the RAM
    output logic                   out_valid_o,
    input  wire                    out_ready_i,
    output logic [Width/Parts-1:0] out_data_o
);

  logic [AddrBits:0] write_q, read_q;
  logic [Width-1:0] entry;
  logic [Width/Parts-1:0] part;
  logic fetched_q, advance, part_valid, used_up, vacant, fetch;

  assign level_o = write_q - read_q;
  assign advance = out_ready_i || !out_valid_o;
  assign vacant  = !fetched_q || used_up;
  assign fetch   = vacant && write_q != read_q;

  pqc_ram #(
      .Width(Width),
      .Depth(Depth),
      .Block(Block)
  ) u_ram (
      .clk_i,
      .wr_en_i  (in_valid_i),
      .wr_addr_i(write_q[AddrBits-1:0]),
      .wr_data_i(in_data_i),
      .rd_en_i  (vacant),
      .rd_addr_i(read_q[AddrBits-1:0]),
      .rd_data_o(entry)
  );

  pqc_width_converter #(
      .InWidth (Width),
      .OutWidth(Width / Parts)
  ) u_parts (
      .clk_i,
      .rst_i      (rst_i || rewind_i),
      .in_valid_i (fetched_q),
      .in_ready_o (used_up),
      .in_data_i  (entry),
      .out_valid_o(part_valid),
      .out_ready_i(advance),
      .out_data_o (part)
  );

  always_ff @(posedge clk_i) begin
    if (in_valid_i) write_q <= write_q + 1'b1;
    if (fetch) read_q <= read_q + 1'b1;
    if (vacant) fetched_q <= fetch;
    if (advance) begin
      out_valid_o <= part_valid;
      out_data_o  <= part;
    end
    if (rst_i || rewind_i) {read_q, fetched_q, out_valid_o} <= '0;
    if (rst_i) write_q <= '0;
  end

endmodule
