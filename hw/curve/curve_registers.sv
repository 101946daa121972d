// 64 registers for each of 16 lanes, with four read ports and two write ports. The multiplier
// writes registers 0 to 31 and the adder the rest, so each bank has one writer, and a copy for
// each reader. An address is {register, lane}. Latency 1, with a multiplexer after the RAM.
module curve_registers #(
    parameter int Width = 256
) (
    input  wire                clk_i,
    input  wire  [        1:0] write_i,
    input  wire  [    2*9-1:0] to_i,
    input  wire  [2*Width-1:0] data_i,
    input  wire  [   4*10-1:0] from_i,
    output logic [4*Width-1:0] data_o
);

  for (genvar port = 0; port < 4; port++) begin : g_port
    logic [2*Width-1:0] banks;
    logic bank_q;

    for (genvar bank = 0; bank < 2; bank++) begin : g_bank
      pqc_ram #(
          .Width(Width),
          .Depth(512)
      ) u_ram (
          .clk_i,
          .wr_en_i  (write_i[bank]),
          .wr_addr_i(to_i[9*bank+:9]),
          .wr_data_i(data_i[Width*bank+:Width]),
          .rd_en_i  (1'b1),
          .rd_addr_i(from_i[10*port+:9]),
          .rd_data_o(banks[Width*bank+:Width])
      );
    end

    always_ff @(posedge clk_i) bank_q <= from_i[10*port+9];

    assign data_o[Width*port+:Width] = bank_q ? banks[Width+:Width] : banks[0+:Width];
  end

endmodule
