// The Karatsuba product over the integers: Levels serial levels down, the leaf, and the same
// levels up. Each level holds one node, so memory is linear in n. Nothing stalls.
//
// The inputs are he_walk's steps, and the operands two cycles later. The result of operands of
// N coefficients is N pairs, in the order and the lanes that he_leaf and he_combine describe.
// valid_o comes one cycle before its pair.
module he_tree #(
    parameter int Width = 64,
    parameter int Levels = 7,
    parameter int ParallelLevels = 2,
    parameter int LeafSize = 4,
    localparam int LeafBits = ParallelLevels + $clog2(LeafSize),
    localparam int ProductBits = 2 * Width + Levels + LeafBits,
    localparam int InSlice = he_pkg::slice_bits(Width + Levels + ParallelLevels),
    localparam int InSlices = he_pkg::slice_count(Width + Levels + ParallelLevels),
    localparam int Slice = he_pkg::slice_bits(ProductBits),
    localparam int Slices = he_pkg::slice_count(ProductBits)
) (
    input  wire                 clk_i,
    input  wire                 rst_i,
    input  wire  [  Levels-1:0] active_i,
    input  wire                 valid_i,
    input  wire  [LeafBits-1:0] step_i,
    input  wire  [  Levels-1:0] mid_i,
    input  wire  [  Levels-1:0] high_i,
    input  wire  [ InSlice-1:0] a_i     [InSlices],
    input  wire  [ InSlice-1:0] b_i     [InSlices],
    output logic                valid_o,
    output logic [   Slice-1:0] u_o     [  Slices],
    output logic [   Slice-1:0] v_o     [  Slices]
);

  for (genvar depth = 0; depth <= Levels; depth++) begin : g_down
    logic valid, unused_branches;
    logic [LeafBits+Levels-1:0] index;  // a level reads its high half in its mid branch
    logic [Levels-1:0] high;
    logic [InSlice-1:0] a[InSlices], b[InSlices];

    assign unused_branches = ^{index, high};

    if (depth == 0) begin : g_root
      assign {valid, index, high} = {valid_i, mid_i, step_i, high_i};
      for (genvar k = 0; k < InSlices; k++) begin : g_slice
        assign a[k] = a_i[k];
        assign b[k] = b_i[k];
      end
    end else begin : g_split
      localparam int Level = Levels - depth;
      localparam int IndexBits = LeafBits + Level;
      localparam int Bits = Width + depth - 1;
      logic take, is_mid, is_high;
      logic [IndexBits-1:0] at;

      assign take = g_down[depth-1].valid && g_down[depth-1].high[Level:0] == '0;
      assign {is_mid, at} = g_down[depth-1].index[IndexBits:0];
      assign is_high = g_down[depth-1].high[Level];

      always_ff @(posedge clk_i) begin
        valid <= !rst_i && g_down[depth-1].valid;
        index <= g_down[depth-1].index;
        high  <= g_down[depth-1].high;
      end

      he_split #(.Slice(InSlice), .Slices(InSlices), .Bits(Bits), .IndexBits(IndexBits)) u_a (
          .clk_i, .take_i(take), .mid_i(is_mid), .high_i(is_high), .index_i(at),
          .x_i(g_down[depth-1].a), .y_o(a)
      );
      he_split #(.Slice(InSlice), .Slices(InSlices), .Bits(Bits), .IndexBits(IndexBits)) u_b (
          .clk_i, .take_i(take), .mid_i(is_mid), .high_i(is_high), .index_i(at),
          .x_i(g_down[depth-1].b), .y_o(b)
      );
    end
  end

  for (genvar height = 0; height <= Levels; height++) begin : g_up
    logic valid;
    logic [Slice-1:0] u[Slices], v[Slices];

    if (height == 0) begin : g_leaf
      logic arriving;

      pqc_delay #(.Depth(2)) u_arriving (
          .clk_i, .rst_i, .en_i(1'b1), .data_i(g_down[Levels].valid), .data_o(arriving)
      );

      he_leaf #(
          .Bits       (Width + Levels),
          .ProductBits(ProductBits),
          .Levels     (ParallelLevels),
          .Size       (LeafSize)
      ) u_leaf (
          .clk_i,
          .rst_i,
          .valid_i(arriving),
          .a_i    (g_down[Levels].a),
          .b_i    (g_down[Levels].b),
          .valid_o(valid),
          .low_o  (u),
          .high_o (v)
      );
    end else begin : g_combine
      he_combine #(
          .Slice    (Slice),
          .Slices   (Slices),
          .IndexBits(LeafBits + height - 1),
          .Lowest   (height == 1)
      ) u_combine (
          .clk_i,
          .rst_i,
          .active_i(active_i[height-1]),
          .valid_i (g_up[height-1].valid),
          .u_i     (g_up[height-1].u),
          .v_i     (g_up[height-1].v),
          .valid_o (valid),
          .u_o     (u),
          .v_o     (v)
      );
    end
  end

  assign valid_o = g_up[Levels].valid;

  for (genvar k = 0; k < Slices; k++) begin : g_slice
    assign u_o[k] = g_up[Levels].u[k];
    assign v_o[k] = g_up[Levels].v[k];
  end

endmodule
