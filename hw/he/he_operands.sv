// Gathers payload words into coefficients and queues them in a ring of 2^IndexBits pairs, so a
// product starts while it loads and the next one loads behind it. Each product takes mask_i + 1
// places, and those from n up read as zero. A shared b stays at the start of its ring.
// a_o and b_o are skewed, and come two cycles after step_i.
module he_operands #(
    parameter int Width = 64,
    parameter int IndexBits = 11,
    parameter int LeafBits = 4,
    parameter int ParallelLevels = 2,
    parameter int Slice = 73,
    parameter int Slices = 1
) (
    input  wire                  clk_i,
    input  wire                  rst_i,
    input  wire  [IndexBits-1:0] degree_i,       // n - 1
    input  wire  [IndexBits-1:0] mask_i,
    input  wire                  shared_i,       // b is shared, so the payload has one operand
    input  wire                  sharing_i,      // and that operand is b
    input  wire                  valid_i,
    output logic                 ready_o,
    input  wire  [         63:0] data_i,
    input  wire                  last_i,
    output logic                 chunk_ready_o,
    input  wire                  chunk_done_i,
    input  wire  [ LeafBits-1:0] step_i,
    output logic [    Slice-1:0] a_o          [Slices],
    output logic [    Slice-1:0] b_o          [Slices]
);

  localparam int Words = he_pkg::ceil_div(Width, 64);
  localparam int SizeBits = LeafBits - ParallelLevels;
  // Padding can carry the head more than a full ring past the tail.
  localparam int PointerBits = IndexBits + 2;

  logic [64*Words-1:0] words_q;
  logic [1:0] word_q, write_q;
  logic second_q, taken, whole, pair_done, unused_padding;
  logic [PointerBits-1:0] head_q, used;
  logic [PointerBits-1:LeafBits] tail_q;
  logic [IndexBits-1:LeafBits] chunk_q;
  logic [IndexBits-1:0] wr_addr_q, rd_addr, b_mask;
  logic [Slice*Slices-1:0] coefficient;
  logic [Slice-1:0] sliced[Slices];
  logic inside_n[Slices];

  assign taken          = valid_i && ready_o;
  assign whole          = taken && word_q == 2'(Words - 1);
  assign pair_done      = whole && (shared_i || second_q);
  assign used           = head_q - {tail_q, LeafBits'(0)};
  assign chunk_ready_o  = !sharing_i && head_q[PointerBits-1:LeafBits] != tail_q;
  assign b_mask         = shared_i ? mask_i : '1;
  assign coefficient    = (Slice * Slices)'(words_q[Width-1:0]);
  assign unused_padding = ^words_q;

  always_ff @(posedge clk_i) begin
    if (taken) begin
      words_q <= (64 * Words)'({data_i, words_q} >> 64);
      word_q  <= whole ? '0 : word_q + 1'b1;
    end
    if (whole) second_q <= !pair_done;
    if (pair_done) begin
      if (!last_i) head_q <= head_q + 1'b1;
      else if (sharing_i) head_q <= {tail_q, LeafBits'(0)};
      else head_q <= (head_q | PointerBits'(mask_i)) + 1'b1;
    end
    write_q   <= !whole ? 2'b00 : sharing_i || second_q ? 2'b10 : 2'b01;
    wr_addr_q <= head_q[IndexBits-1:0] & (sharing_i ? mask_i : '1);
    // This flag is a cycle old, so it keeps a place spare.
    ready_o   <= sharing_i || used < PointerBits'((1 << IndexBits) - 1);
    if (chunk_done_i) tail_q <= tail_q + 1'b1;
    chunk_q <= tail_q[IndexBits-1:LeafBits];
    if (rst_i) {word_q, second_q, head_q, tail_q} <= '0;
  end

  assign rd_addr = {chunk_q, step_i << SizeBits | step_i >> ParallelLevels};

  he_stagger #(.Slices(Slices), .First(1)) u_inside (
      .clk_i, .d_i((rd_addr & mask_i) <= degree_i), .q_o(inside_n)
  );

  for (genvar side = 0; side < 2; side++) begin : g_side
    logic [Slice-1:0] stored[Slices], padded[Slices];
    logic [IndexBits-1:0] address;

    assign address = side == 0 ? rd_addr : rd_addr & b_mask;

    he_ram #(
        .Slice      (Slice),
        .Slices     (Slices),
        .Bits       (Width),
        .AddrBits   (IndexBits),
        .SkewedWrite(1'b0)
    ) u_ring (
        .clk_i,
        .wr_en_i  (write_q[side]),
        .wr_addr_i(wr_addr_q),
        .wr_data_i(sliced),
        .rd_addr_i(address),
        .rd_data_o(stored)
    );

    for (genvar k = 0; k < Slices; k++) begin : g_slice
      logic [Slice-1:0] padded_q;
      always_ff @(posedge clk_i) padded_q <= inside_n[k] ? stored[k] : '0;
      assign padded[k] = padded_q;
    end
  end

  for (genvar k = 0; k < Slices; k++) begin : g_slice
    assign sliced[k] = coefficient[k*Slice+:Slice];
    assign a_o[k]    = g_side[0].padded[k];
    assign b_o[k]    = g_side[1].padded[k];
  end

endmodule
