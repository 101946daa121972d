// The reply queue: takes skewed residues and sends each as 64-bit words, the lowest first.
// A place is claimed before its residue enters the reduction pipeline, which therefore never
// stalls. The queue is deeper than that pipeline, so a word can leave in every cycle.
module he_reply #(
    parameter int Width = 64,
    localparam int Slice = he_pkg::slice_bits(Width + 1),
    localparam int Slices = he_pkg::slice_count(Width + 1)
) (
    input  wire              clk_i,
    input  wire              rst_i,
    output logic             credit_o,
    input  wire              claim_i,
    input  wire              valid_i,
    input  wire  [Slice-1:0] y_i        [Slices],
    output logic             out_valid_o,
    input  wire              out_ready_i,
    output logic [     63:0] out_data_o,
    output logic             empty_o
);

  localparam int Words = he_pkg::ceil_div(Width, 64);
  localparam int AddrBits = 6;

  logic [AddrBits:0] claimed_q, head_q, tail_q, owed;
  logic [Slice*Slices-1:0] aligned;
  logic [Width-1:0] residue;
  logic [63:0] word;
  logic write, loaded_q, sent, word_valid, word_ready, advance, unused_top;

  for (genvar k = 0; k < Slices; k++) begin : g_align
    pqc_delay #(.Width(Slice), .Depth(Slices - k)) u_align (
        .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(y_i[k]), .data_o(aligned[k*Slice+:Slice])
    );
  end

  pqc_delay #(.Depth(Slices)) u_write (
      .clk_i, .rst_i, .en_i(1'b1), .data_i(valid_i), .data_o(write)
  );

  assign owed       = claimed_q - tail_q;
  assign advance    = !loaded_q || sent;
  assign empty_o    = claimed_q == tail_q && !loaded_q && !out_valid_o;
  assign unused_top = ^aligned;

  always_ff @(posedge clk_i) begin
    // This flag is a cycle old, so it keeps a place spare.
    credit_o <= owed < (AddrBits + 1)'((1 << AddrBits) - 1);
    if (claim_i) claimed_q <= claimed_q + 1'b1;
    if (write) head_q <= head_q + 1'b1;
    if (advance) begin
      loaded_q <= head_q != tail_q;
      if (head_q != tail_q) tail_q <= tail_q + 1'b1;
    end
    if (rst_i) {claimed_q, head_q, tail_q, loaded_q} <= '0;
  end

  pqc_ram #(
      .Width(Width),
      .Depth(1 << AddrBits)
  ) u_queue (
      .clk_i,
      .wr_en_i  (write),
      .wr_addr_i(head_q[AddrBits-1:0]),
      .wr_data_i(aligned[Width-1:0]),
      .rd_en_i  (advance),
      .rd_addr_i(tail_q[AddrBits-1:0]),
      .rd_data_o(residue)
  );

  pqc_width_converter #(
      .InWidth (64 * Words),
      .OutWidth(64)
  ) u_words (
      .clk_i,
      .rst_i,
      .in_valid_i (loaded_q),
      .in_ready_o (sent),
      .in_data_i  ((64 * Words)'(residue)),
      .out_valid_o(word_valid),
      .out_ready_i(word_ready),
      .out_data_o (word)
  );

  pqc_skid u_out (
      .clk_i,
      .rst_i,
      .in_valid_i(word_valid),
      .in_ready_o(word_ready),
      .in_data_i (word),
      .out_valid_o,
      .out_ready_i,
      .out_data_o
  );

endmodule
