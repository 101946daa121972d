// A queue of stream words in block RAM, one a cycle each way. Pushed words cannot be read until
// commit_i, and drop_i forgets them. A push into a full queue is ignored.
// While wipe_i is high the queue is empty, takes nothing, and zeroes the word at wipe_addr_i.
// The RAM spans many blocks, far apart, so a register stands at each of its ports. A word shows
// two cycles after its commit.
module pqc_uart_fifo #(
    parameter int AddrBits = 12
) (
    input  wire                 clk_i,
    input  wire                 wipe_i,
    input  wire  [AddrBits-1:0] wipe_addr_i,
    input  wire                 push_i,
    input  wire  [        64:0] data_i,
    input  wire                 commit_i,
    input  wire                 drop_i,
    output logic                full_o,
    output logic [  AddrBits:0] room_o,       // beyond the committed words, one cycle late
    output logic                valid_o,
    input  wire                 ready_i,
    output logic [        64:0] data_o
);

  localparam logic [AddrBits:0] Depth = {1'b1, AddrBits'(0)};

  logic [64:0] ram_data_q;
  logic [64:0] banks[2];
  logic [1:0] bank_q;
  logic [AddrBits:0] write_q, after_q, commit_q, read_q, limit;  // after_q is write_q + 1
  logic [AddrBits-1:0] ram_addr_q;
  logic write, read, advance, ram_write_q, fetched_q, full_q;

  assign limit   = read_q ^ Depth;
  assign full_o  = wipe_i || full_q;
  assign write   = push_i && !full_o;
  assign advance = ready_i || !valid_o;
  assign read    = advance && read_q != commit_q;

  // In two banks, so that the choice between blocks comes after their registers.
  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    pqc_ram #(
        .Width    (65),
        .Depth    (1 << (AddrBits - 1)),
        .OutputReg(1'b1)
    ) u_ram (
        .clk_i,
        .wr_en_i  (ram_write_q && ram_addr_q[0] == 1'(bank)),
        .wr_addr_i(ram_addr_q[AddrBits-1:1]),
        .wr_data_i(ram_data_q),
        .rd_en_i  (advance),
        .rd_addr_i(read_q[AddrBits-1:1]),
        .rd_data_o(banks[bank])
    );
  end

  assign data_o = banks[bank_q[1]];

  always_ff @(posedge clk_i) begin
    ram_write_q <= write || wipe_i;
    ram_addr_q  <= wipe_i ? wipe_addr_i : write_q[AddrBits-1:0];
    ram_data_q  <= wipe_i ? '0 : data_i;

    if (write) {write_q, after_q} <= {after_q, after_q + 1'b1};
    if (drop_i) {write_q, after_q} <= {commit_q, commit_q + 1'b1};
    if (commit_i) commit_q <= write_q;
    // Room that a read or a drop makes shows a cycle late.
    full_q <= write ? after_q == limit : write_q == limit;
    room_o <= limit - commit_q;

    if (read) read_q <= read_q + 1'b1;
    if (advance) {valid_o, fetched_q, bank_q} <= {fetched_q, read, bank_q[0], read_q[0]};
    if (wipe_i) begin
      {write_q, commit_q, read_q, fetched_q, valid_o, full_q} <= '0;
      after_q <= (AddrBits + 1)'(1);
    end
  end

endmodule
