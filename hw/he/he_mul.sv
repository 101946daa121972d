// Bits Low to High - 1 of an unsigned product, one a cycle. Latency he_pkg::mul_latency(Chain).
// The operands are plain and the result is skewed; its bits from High up mean nothing.
//
// The product is tiled with DSPs. The tiles are sorted by weight and summed Chain at a time in
// the DSPs' own adders, each passing on its sum less the low bits that are finished. Every fourth
// chain is far enough from the last to share a row with it, so three LUT adders sum any width.
//
// Tiles of weight below Low are left out, which takes less than ALimbs * 2^(Low + 40) off the
// product. ConstantA saves the delay line of an operand that holds still.
module he_mul #(
    parameter int AWidth = 72,
    parameter int BWidth = 72,
    parameter int Low = 0,
    parameter int High = AWidth + BWidth,
    parameter int Chain = he_pkg::mul_chain(AWidth),
    parameter bit ConstantA = 1'b0,
    localparam int Slice = he_pkg::slice_bits(High - Low),
    localparam int Slices = he_pkg::slice_count(High - Low)
) (
    input  wire               clk_i,
    input  wire  [AWidth-1:0] a_i,
    input  wire  [BWidth-1:0] b_i,
    output logic [ Slice-1:0] y_o  [Slices]
);

  localparam int LimbA = he_pkg::LimbA;
  localparam int LimbB = he_pkg::LimbB;
  localparam int ALimbs = he_pkg::ceil_div(AWidth, LimbA);
  localparam int BLimbs = he_pkg::ceil_div(BWidth, LimbB);
  localparam int Rows = 4;
  localparam int RowBits = Slice * Slices;

  if (Chain < ALimbs || Chain > 16) begin : g_bad_chain
    $error("he_mul: Chain must be from the number of limbs of a to 16");
  end

  // The tiles in order of weight, 32 bits each: the weight, and the first bit of a's limb.
  // The entries after the last tile have the weight at which the rows end.
  localparam int Entries = ALimbs * BLimbs + Rows * Chain;

  function automatic logic [32*Entries-1:0] sort_tiles();
    logic [32*Entries-1:0] sorted;
    int count;
    for (int t = 0; t < Entries; t++) sorted[32*t+:32] = (Low + RowBits) << 16;
    count = 0;
    for (int weight = Low; weight < High; weight++) begin
      for (int at = 0; at < AWidth; at += LimbA) begin
        if (at <= weight && weight - at < BWidth && (weight - at) % LimbB == 0) begin
          sorted[32*count+:32] = weight << 16 | at;
          count++;
        end
      end
    end
    return sorted;
  endfunction

  localparam logic [32*Entries-1:0] Sorted = sort_tiles();

  function automatic int weight_of(input int tile);
    return int'(Sorted[32*tile+16+:16]);
  endfunction

  // A tile fills its row up to the next tile of the row.
  function automatic int span_of(input int tile);
    int skipped;
    skipped = tile % Chain == Chain - 1 ? (Rows - 1) * Chain : 0;
    return weight_of(tile + 1 + skipped) - weight_of(tile);
  endfunction

  function automatic int count_tiles();
    int count;
    count = 0;
    for (int t = 0; t < Entries; t++) if (weight_of(t) < High) count++;
    return count;
  endfunction

  localparam int Tiles = count_tiles();

  for (genvar place = 0; place < Chain; place++) begin : g_place
    logic [AWidth-1:0] a_q;
    logic [BWidth-1:0] b_q;
    logic unused_limbs;
    if (place == 0) begin : g_first
      always_ff @(posedge clk_i) begin
        a_q <= a_i;
        b_q <= b_i;
      end
    end else begin : g_next
      always_ff @(posedge clk_i) begin
        a_q <= ConstantA ? a_i : g_place[place-1].a_q;
        b_q <= g_place[place-1].b_q;
      end
    end
    assign unused_limbs = ^{a_q, b_q};
  end

  for (genvar t = 0; t < Tiles; t++) begin : g_tile
    localparam int Place = t % Chain;
    localparam int Weight = weight_of(t);
    localparam int AtA = int'(Sorted[32*t+:16]);
    localparam int AtB = Weight - AtA;
    localparam int BitsA = he_pkg::smaller(LimbA, AWidth - AtA);
    localparam int BitsB = he_pkg::smaller(LimbB, BWidth - AtB);
    localparam int TileBits = BitsA + BitsB;
    // Weights differ, so the tiles before this one add up to less than one more full tile.
    localparam int SumBits = Place == 0 ? TileBits : LimbA + LimbB + 1;
    localparam int Span = span_of(t);
    localparam int Finished = he_pkg::smaller(Span, SumBits);

    logic [TileBits-1:0] product_q;
    logic [SumBits-1:0] sum_q;
    logic [Finished-1:0] finished;
    logic [Span-1:0] piece;
    logic unused_top;

    always_ff @(posedge clk_i) begin
      product_q <= TileBits'(g_place[Place].a_q[AtA+:BitsA]) *
          TileBits'(g_place[Place].b_q[AtB+:BitsB]);
    end

    if (Place == 0) begin : g_first
      always_ff @(posedge clk_i) sum_q <= product_q;
    end else begin : g_next
      localparam int Shift = Weight - weight_of(t - 1);
      always_ff @(posedge clk_i) begin
        sum_q <= SumBits'(product_q) + (SumBits'(g_tile[t-1].sum_q) >> Shift);
      end
    end

    pqc_delay #(.Width(Finished), .Depth(Chain - 1 - Place)) u_finished (
        .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(sum_q[Finished-1:0]), .data_o(finished)
    );

    assign piece = Span'(finished);
    assign unused_top = ^sum_q;
  end

  for (genvar r = 0; r < Rows; r++) begin : g_row
    localparam int Gap = weight_of(r * Chain) - Low;
    logic [RowBits-1:0] plain;
    logic [Slice-1:0] skewed[Slices];

    if (Gap > 0) begin : g_gap
      assign plain[Gap-1:0] = '0;
    end

    for (genvar t = 0; t < Tiles; t++) begin : g_gather
      if (t / Chain % Rows == r) begin : g_own
        localparam int At = weight_of(t) - Low;
        localparam int Span = span_of(t);
        assign plain[At+:Span] = g_tile[t].piece;
      end
    end

    for (genvar k = 0; k < Slices; k++) begin : g_slice
      pqc_delay #(.Width(Slice), .Depth(k)) u_skew (
          .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(plain[k*Slice+:Slice]), .data_o(skewed[k])
      );
    end
  end

  for (genvar h = 0; h < 2; h++) begin : g_half
    logic [Slice-1:0] sum[Slices];
    he_add #(
        .Slice (Slice),
        .Slices(Slices)
    ) u_add (
        .clk_i,
        .a_i    (g_row[2*h].skewed),
        .b_i    (g_row[2*h+1].skewed),
        .carry_i(1'b0),
        .y_o    (sum)
    );
  end

  he_add #(
      .Slice (Slice),
      .Slices(Slices)
  ) u_add (
      .clk_i,
      .a_i    (g_half[0].sum),
      .b_i    (g_half[1].sum),
      .carry_i(1'b0),
      .y_o
  );

endmodule
