// A delay line of Cycles cycles: a pqc_delay if short, else a circular buffer in LUT or block RAM,
// which takes two thirds of the LUTs of a shift register, or none.
// clear_i makes the next cycle's output zero. The reset does not empty the line.
module saber_delay #(
    parameter int Width  = 13,
    parameter int Cycles = 9
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire              clear_i,
    input  wire  [Width-1:0] data_i,
    output logic [Width-1:0] data_o
);

  logic [Width-1:0] oldest;

  if (Cycles < 9) begin : g_flip_flops
    logic unused_rst;
    assign unused_rst = rst_i;
    pqc_delay #(.Width(Width), .Depth(Cycles - 1)) u_line (
        .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i, .data_o(oldest)
    );
  end else begin : g_ram
    localparam bit Block = Cycles > 64;
    localparam int Depth = Cycles - (Block ? 2 : 1);
    localparam int AddrBits = $clog2(Depth);

    logic [AddrBits-1:0] write_q, read_q;
    logic [Width-1:0] newest;

    if (Block) begin : g_registered
      always_ff @(posedge clk_i) newest <= data_i;
    end else begin : g_direct
      assign newest = data_i;
    end

    // Reading one place ahead of the write keeps the two ports off the same address.
    always_ff @(posedge clk_i) begin
      read_q  <= rst_i || read_q == AddrBits'(Depth - 1) ? '0 : read_q + 1'b1;
      write_q <= read_q;
    end

    pqc_ram #(
        .Width(Width),
        .Depth(Depth),
        .Block(Block)
    ) u_ram (
        .clk_i,
        .wr_en_i  (1'b1),
        .wr_addr_i(write_q),
        .wr_data_i(newest),
        .rd_en_i  (1'b1),
        .rd_addr_i(read_q),
        .rd_data_o(oldest)
    );
  end

  always_ff @(posedge clk_i) data_o <= clear_i ? '0 : oldest;

endmodule
