// A first-in, first-out queue of Depth words, one a cycle each way. The oldest shows unasked.
// Latency 1 in LUT RAM and 2 in block RAM (Block = 1); OutputReg adds a register and a cycle.
// count_o includes the words that do not show yet, and in_ready_o is low exactly when it is Depth.
// Neither side's outputs depend on the other side's inputs within a cycle.
// An offered word must stay until it is taken. Needs pqc_ram and pqc_stream_check.
module pqc_fifo #(
    parameter int Width = 64,
    parameter int Depth = 32,
    parameter bit Block = 1'b0,
    parameter bit OutputReg = 1'b0,
    localparam int CountBits = $clog2(Depth + 1)
) (
    input  wire                  clk_i,
    input  wire                  rst_i,
    input  wire                  in_valid_i,
    output logic                 in_ready_o,
    input  wire  [    Width-1:0] in_data_i,
    output logic                 out_valid_o,
    input  wire                  out_ready_i,
    output logic [    Width-1:0] out_data_o,
    output logic [CountBits-1:0] count_o
);

  localparam int Latency = 1 + int'(Block) + int'(OutputReg);
  localparam int AddrBits = $clog2(Depth);
  localparam bit PowerOfTwo = Depth == 1 << AddrBits;

  if (Depth <= Latency) begin : g_bad_depth
    $error("pqc_fifo needs a Depth above its latency to pass a word a cycle");
  end

  function automatic logic [AddrBits-1:0] following(input logic [AddrBits-1:0] address);
    return !PowerOfTwo && address == AddrBits'(Depth - 1) ? '0 : address + 1'b1;
  endfunction

  logic [AddrBits-1:0] write_q, read_q;
  logic [Width-1:0] head;
  logic push, pop, stored, fetch, head_valid, head_ready;

  assign in_ready_o = PowerOfTwo ? !count_o[CountBits-1] : count_o != CountBits'(Depth);
  assign push       = in_valid_i && in_ready_o;
  assign pop        = out_valid_o && out_ready_i;

  // The RAM never fills when a register follows it, so equal addresses then mean that it is empty.
  assign stored     = Latency == 1 ? count_o != '0 : write_q != read_q;

  if (Block) begin : g_block
    logic vacant;

    assign vacant = head_ready || !head_valid;
    assign fetch  = vacant && stored;

    pqc_ram #(
        .Width(Width),
        .Depth(Depth)
    ) u_ram (
        .clk_i,
        .wr_en_i  (push),
        .wr_addr_i(write_q),
        .wr_data_i(in_data_i),
        .rd_en_i  (vacant),
        .rd_addr_i(read_q),
        .rd_data_o(head)
    );

    always_ff @(posedge clk_i) begin
      if (vacant) head_valid <= stored;
      if (rst_i) head_valid <= 1'b0;
    end
  end else begin : g_lut
    (* ram_style = "distributed" *) logic [Width-1:0] mem[Depth];

    assign head       = mem[read_q];
    assign head_valid = stored;
    assign fetch      = head_ready && stored;

    always_ff @(posedge clk_i) if (push) mem[write_q] <= in_data_i;
  end

  if (OutputReg) begin : g_registered
    assign head_ready = out_ready_i || !out_valid_o;

    always_ff @(posedge clk_i) begin
      if (head_ready) {out_valid_o, out_data_o} <= {head_valid, head};
      if (rst_i) out_valid_o <= 1'b0;
    end
  end else begin : g_direct
    assign head_ready  = out_ready_i;
    assign out_valid_o = head_valid;
    assign out_data_o  = head;
  end

  always_ff @(posedge clk_i) begin
    if (push) write_q <= following(write_q);
    if (fetch) read_q <= following(read_q);
    if (push != pop) count_o <= count_o + (pop ? '1 : CountBits'(1));
    if (rst_i) {write_q, read_q, count_o} <= '0;
  end

  pqc_stream_check #(
      .Width(Width)
  ) u_check (
      .clk_i,
      .rst_i,
      .valid_i(in_valid_i),
      .ready_i(in_ready_o),
      .data_i (in_data_i)
  );

endmodule
