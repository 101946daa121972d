// The foot of the serial tree: a product of two polynomials of M = 2^Levels * Size coefficients
// every Size^2 cycles. Levels more Karatsuba levels run side by side, and each of their 3^Levels
// subtrees is one multiplier that works through a schoolbook product of Size coefficients.
//
// A leaf arrives in M consecutive steps. Step g * 2^Levels + k carries coefficient k * Size + g
// of both operands, and the same step of the result is the pair (c[i], c[M + i]) at that index.
// valid_i is in step with its data; valid_o comes one cycle before. Nothing stalls.
module he_leaf #(
    parameter int Bits = 71,  // of a coefficient
    parameter int ProductBits = 139,  // results are modulo 2^ProductBits
    parameter int Levels = 2,
    parameter int Size = 4,
    localparam int InSlice = he_pkg::slice_bits(Bits + Levels),
    localparam int InSlices = he_pkg::slice_count(Bits + Levels),
    localparam int Slice = he_pkg::slice_bits(ProductBits),
    localparam int Slices = he_pkg::slice_count(ProductBits)
) (
    input  wire                clk_i,
    input  wire                rst_i,
    input  wire                valid_i,
    input  wire  [InSlice-1:0] a_i    [InSlices],
    input  wire  [InSlice-1:0] b_i    [InSlices],
    output logic               valid_o,
    output logic [  Slice-1:0] low_o  [  Slices],
    output logic [  Slice-1:0] high_o [  Slices]
);

  localparam int Subtrees = 3 ** Levels;
  localparam int SizeBits = $clog2(Size);
  localparam int BankBits = 2;
  localparam int AddrBits = BankBits + SizeBits;
  localparam int Chain = he_pkg::mul_chain(Bits + Levels);
  localparam int TermLatency = 1 + he_pkg::mul_latency(Chain) + 2 * Levels;

  logic [AddrBits+Levels-1:0] step_q;
  logic [BankBits-1:0] bank_q;
  logic [SizeBits-1:0] column_q, term_q, index_q;
  logic start, running_q, first, move, last;
  logic [InSlice*InSlices-1:0] a[Subtrees], b[Subtrees];

  pqc_delay #(.Depth(Levels + InSlices)) u_start (
      .clk_i, .rst_i, .en_i(1'b1), .data_i(valid_i && &step_q[SizeBits+Levels-1:0]), .data_o(start)
  );

  // A column's terms are a[index] * b[Size - 1 - term], where index = column + 1 + term wraps.
  always_ff @(posedge clk_i) begin
    if (valid_i) step_q <= step_q + 1'b1;
    if (running_q) begin
      {bank_q, column_q, term_q} <= {bank_q, column_q, term_q} + 1'b1;
      index_q <= index_q + 1'b1 + SizeBits'(&term_q);
    end
    running_q <= start || running_q && !(&{column_q, term_q});
    if (rst_i) begin
      step_q <= '0;
      {bank_q, column_q, term_q} <= '0;
      index_q <= SizeBits'(1);
      running_q <= 1'b0;
    end
  end

  he_evaluate #(
      .Slice   (InSlice),
      .Slices  (InSlices),
      .Bits    (Bits),
      .Levels  (Levels),
      .AddrBits(AddrBits)
  ) u_a (
      .clk_i,
      .valid_i,
      .step_i   (step_q),
      .x_i      (a_i),
      .rd_addr_i({bank_q, index_q}),
      .y_o      (a)
  );

  he_evaluate #(
      .Slice   (InSlice),
      .Slices  (InSlices),
      .Bits    (Bits),
      .Levels  (Levels),
      .AddrBits(AddrBits)
  ) u_b (
      .clk_i,
      .valid_i,
      .step_i   (step_q),
      .x_i      (b_i),
      .rd_addr_i({bank_q, ~term_q}),
      .y_o      (b)
  );

  for (genvar l = 0; l <= Levels; l++) begin : g_level
    for (genvar n = 0; n < 3 ** (Levels - l); n++) begin : g_node
      logic [Slice-1:0] product[(2<<l)-1][Slices];

      if (l == 0) begin : g_subtree
        localparam int Width = Bits + he_pkg::ones(he_pkg::levels_with(1, n, Levels));
        logic [Slice-1:0] term[Slices];

        he_mul #(
            .AWidth(Width),
            .BWidth(Width),
            .High  (ProductBits),
            .Chain (Chain)
        ) u_mul (
            .clk_i,
            .a_i(Width'(a[n])),
            .b_i(Width'(b[n])),
            .y_o(term)
        );

        for (genvar k = 0; k < Slices; k++) begin : g_slice
          assign product[0][k] = term[k];
        end
      end else begin : g_join
        he_interpolate #(
            .Slice (Slice),
            .Slices(Slices),
            .Half  (1 << (l - 1))
        ) u_interpolate (
            .clk_i,
            .low_i (g_level[l-1].g_node[3*n].product),
            .mid_i (g_level[l-1].g_node[3*n+1].product),
            .high_i(g_level[l-1].g_node[3*n+2].product),
            .y_o   (product)
        );
      end
    end
  end

  pqc_delay #(.Width(2), .Depth(TermLatency)) u_marks (
      .clk_i, .rst_i(1'b0), .en_i(1'b1),
      .data_i({term_q == '0, index_q == '0}), .data_o({first, move})
  );

  pqc_delay #(.Depth(TermLatency)) u_last (
      .clk_i, .rst_i, .en_i(1'b1), .data_i(&term_q), .data_o(last)
  );

  he_accumulate #(
      .Slice (Slice),
      .Slices(Slices),
      .Blocks(1 << Levels)
  ) u_accumulate (
      .clk_i,
      .rst_i,
      .first_i(first),
      .move_i (move),
      .last_i (last),
      .term_i (g_level[Levels].g_node[0].product),
      .valid_o,
      .low_o,
      .high_o
  );

endmodule
