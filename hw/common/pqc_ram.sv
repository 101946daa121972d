// Simple dual-port RAM with a registered read: latency 1, and the read data holds while
// rd_en_i is low. Reading an address in the cycle that writes it gives the old word.
// Block = 1 asks for block RAM, 0 for LUT RAM. OutputReg adds the block RAM's output register:
// the latency is then 2 cycles with rd_en_i high, since rd_en_i low stalls both stages.
module pqc_ram #(
    parameter int Width = 64,
    parameter int Depth = 512,
    parameter bit Block = 1'b1,
    parameter bit OutputReg = 1'b0,
    localparam int AddrBits = Depth > 1 ? $clog2(Depth) : 1
) (
    input  wire                 clk_i,
    input  wire                 wr_en_i,
    input  wire  [AddrBits-1:0] wr_addr_i,
    input  wire  [   Width-1:0] wr_data_i,
    input  wire                 rd_en_i,
    input  wire  [AddrBits-1:0] rd_addr_i,
    output logic [   Width-1:0] rd_data_o
);

  logic [Width-1:0] read_q;

  if (Block) begin : g_block
    (* ram_style = "block" *) logic [Width-1:0] mem[Depth];
    always_ff @(posedge clk_i) begin
      if (wr_en_i) mem[wr_addr_i] <= wr_data_i;
      if (rd_en_i) read_q <= mem[rd_addr_i];
    end
  end else begin : g_lut
    (* ram_style = "distributed" *) logic [Width-1:0] mem[Depth];
    always_ff @(posedge clk_i) begin
      if (wr_en_i) mem[wr_addr_i] <= wr_data_i;
      if (rd_en_i) read_q <= mem[rd_addr_i];
    end
  end

  if (OutputReg) begin : g_registered
    always_ff @(posedge clk_i) if (rd_en_i) rd_data_o <= read_q;
  end else begin : g_direct
    assign rd_data_o = read_q;
  end

endmodule
