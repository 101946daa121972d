// Holds he_tree's unreduced products in a ring of 2^IndexBits pairs, and reads each back in order,
// one coefficient a cycle, as soon as it is there. For the fold by x^n + 1, coefficient n + i
// comes marked `hold` just before coefficient i. x_o and its marks come three cycles after send_o.
module he_results #(
    parameter int Bits = 139,
    parameter int IndexBits = 11,
    parameter int LeafBits = 4,
    parameter int ParallelLevels = 2,
    localparam int Slice = he_pkg::slice_bits(Bits),
    localparam int Slices = he_pkg::slice_count(Bits)
) (
    input  wire                  clk_i,
    input  wire                  rst_i,
    input  wire  [IndexBits-1:0] degree_i,   // n - 1
    input  wire  [IndexBits-1:0] mask_i,     // a product has mask_i + 1 pairs
    input  wire                  fold_i,
    output logic                 room_o,     // three cycles old
    input  wire                  reserve_i,
    input  wire                  valid_i,    // one cycle before its pair
    input  wire  [    Slice-1:0] u_i      [Slices],
    input  wire  [    Slice-1:0] v_i      [Slices],
    input  wire                  credit_i,   // the reply queue can take another coefficient
    output logic                 send_o,     // uses that credit
    output logic                 done_o,     // with a product's last send_o
    output logic                 hold_o,
    output logic                 emit_o,
    output logic [     Bits-1:0] x_o
);

  localparam int SizeBits = LeafBits - ParallelLevels;
  localparam int PointerBits = IndexBits + 2;

  logic [PointerBits-1:0] written_q, reserved_q, base_q, wanted, ahead;
  logic [IndexBits:0] index_q, partner_q, position;
  logic [IndexBits-1:0] wr_addr_q, rd_addr_q, pair;
  logic write_q, settled, partner_read_q, folding, read, upper, swapped, lane, last_q;
  logic [Slice-1:0] u[Slices], v[Slices];
  logic [Slice*Slices-1:0] x_q;
  logic unused_padding;

  // The last slice is the last to be written.
  pqc_delay #(.Depth(Slices)) u_settled (
      .clk_i, .rst_i, .en_i(1'b1), .data_i(valid_i), .data_o(settled)
  );

  assign folding  = fold_i && !partner_read_q;
  assign position = folding ? partner_q : index_q;
  assign pair     = position[IndexBits-1:0] & mask_i;
  assign upper    = (position & ~{1'b0, mask_i}) != '0;
  assign swapped  = mask_i[LeafBits] && (pair & ~(mask_i >> 1)) != '0;
  // A leaf's pairs come out of order, so only whole leaves count as written.
  assign wanted   = base_q | PointerBits'(pair) | PointerBits'((1 << LeafBits) - 1);
  assign ahead    = wanted - written_q;
  assign read     = ahead[PointerBits-1] && credit_i;
  assign send_o   = read && !folding;
  assign done_o   = send_o && last_q;

  always_ff @(posedge clk_i) begin
    write_q <= valid_i;
    if (write_q) wr_addr_q <= wr_addr_q + 1'b1;
    if (settled) written_q <= written_q + 1'b1;
    if (reserve_i) reserved_q <= (reserved_q | PointerBits'(mask_i)) + 1'b1;
    room_o <= reserved_q - base_q < PointerBits'(1 << IndexBits);

    if (read) partner_read_q <= folding;
    if (done_o) base_q <= (base_q | PointerBits'(mask_i)) + 1'b1;
    if (done_o || rst_i) begin
      index_q   <= '0;
      partner_q <= {1'b0, degree_i} + 1'b1;
      last_q    <= degree_i == '0;
    end else if (send_o) begin
      index_q   <= index_q + 1'b1;
      partner_q <= partner_q + 1'b1;
      last_q    <= index_q + 1'b1 == (fold_i ? {1'b0, degree_i} : {degree_i, 1'b0});
    end
    rd_addr_q <= {
      wanted[IndexBits-1:LeafBits],
      pair[LeafBits-1:0] << ParallelLevels | pair[LeafBits-1:0] >> SizeBits
    };
    if (rst_i) {write_q, wr_addr_q, written_q, reserved_q, base_q, partner_read_q} <= '0;
  end

  pqc_delay #(.Depth(2)) u_lane (
      .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(upper != swapped), .data_o(lane)
  );
  pqc_delay #(.Depth(3)) u_hold (
      .clk_i, .rst_i, .en_i(1'b1), .data_i(read && folding), .data_o(hold_o)
  );
  pqc_delay #(.Depth(3)) u_emit (.clk_i, .rst_i, .en_i(1'b1), .data_i(send_o), .data_o(emit_o));

  he_ram #(
      .Slice     (Slice),
      .Slices    (Slices),
      .Bits      (Bits),
      .AddrBits  (IndexBits),
      .SkewedRead(1'b0)
  ) u_u (
      .clk_i,
      .wr_en_i  (write_q),
      .wr_addr_i(wr_addr_q),
      .wr_data_i(u_i),
      .rd_addr_i(rd_addr_q),
      .rd_data_o(u)
  );

  he_ram #(
      .Slice     (Slice),
      .Slices    (Slices),
      .Bits      (Bits),
      .AddrBits  (IndexBits),
      .SkewedRead(1'b0)
  ) u_v (
      .clk_i,
      .wr_en_i  (write_q),
      .wr_addr_i(wr_addr_q),
      .wr_data_i(v_i),
      .rd_addr_i(rd_addr_q),
      .rd_data_o(v)
  );

  always_ff @(posedge clk_i) begin
    for (int k = 0; k < Slices; k++) x_q[k*Slice+:Slice] <= lane ? v[k] : u[k];
  end

  assign x_o = x_q[Bits-1:0];
  assign unused_padding = ^{x_q, ahead};

endmodule
