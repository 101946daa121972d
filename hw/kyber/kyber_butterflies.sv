// The compact engine's butterflies: x + zeta y and x - zeta y, or, while inverse_i is high,
// (x + y) / 2 and zeta (y - x) / 2. Latency 9 with ROMs and 13 with quarter squares, and 3 more
// with Inverse; mark_i then comes 3 cycles after the data. inverse_i must hold still.
module kyber_butterflies #(
    parameter int Lanes = 2,
    parameter bit Square = 1'b0,
    parameter bit Inverse = 1'b0
) (
    input  wire                 clk_i,
    input  wire                 en_i,
    input  wire                 inverse_i,
    input  wire  [         6:0] mark_i,
    input  wire  [24*Lanes-1:0] data_i,     // {y, x}
    output logic [24*Lanes-1:0] data_o
);

  localparam int Width = 12 * Lanes;
  localparam int ProductLatency = Square ? 10 : 6;

  logic [Width-1:0] factor, product;

  if (Square) begin : g_square
    for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
      kyber_mul_square u_mul (
          .clk_i,
          .en_i,
          .y_i      (factor[12*lane+:12]),
          .mark_i,
          .product_o(product[12*lane+:12])
      );
    end
  end else begin : g_rom
    kyber_mul_rom #(.Lanes(Lanes)) u_mul (
        .clk_i,
        .en_i,
        .y_i      (factor),
        .mark_i,
        .product_o(product)
    );
  end

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
    logic [11:0] x, y, kept, kept_late, kept_q, minus_kept_q, added_q, product_q;

    assign x = data_i[12*lane+:12];
    assign y = data_i[Width+12*lane+:12];

    if (Inverse) begin : g_hybrid
      // With h = (x - y) / 2, the inverse keeps x - h and multiplies h.
      logic [11:0] half, half_q, factor_q, x_late, y_late;
      kyber_half_sub u_half (.clk_i, .en_i, .a_i(x), .b_i(y), .half_o(half));
      pqc_delay #(.Width(12), .Depth(3)) u_x (.clk_i, .rst_i(1'b0), .en_i, .data_i(x), .data_o(x_late));
      pqc_delay #(.Width(12), .Depth(2)) u_y (.clk_i, .rst_i(1'b0), .en_i, .data_i(y), .data_o(y_late));
      always_ff @(posedge clk_i) begin
        if (en_i) factor_q <= inverse_i ? half : y_late;
        if (!inverse_i) half_q <= '0;
        else if (en_i) half_q <= half;
      end
      kyber_mod_sub u_mean (.clk_i, .en_i, .a_i(x_late), .b_i(half_q), .difference_o(kept));
      assign factor[12*lane+:12] = factor_q;
    end else begin : g_forward
      assign kept = x;
      assign factor[12*lane+:12] = y;
    end

    pqc_delay #(.Width(12), .Depth(ProductLatency - (Inverse ? 2 : 0))) u_kept (
        .clk_i,
        .rst_i (1'b0),
        .en_i,
        .data_i(kept),
        .data_o(kept_late)
    );

    // The inverse clears one operand of each result, which leaves `kept` and minus the product.
    always_ff @(posedge clk_i) begin
      if (en_i) begin
        minus_kept_q <= 12'(kyber_pkg::Q) - kept_late;
        product_q    <= product[12*lane+:12];
        kept_q       <= kept_late;
        added_q      <= product[12*lane+:12];
      end
      if (inverse_i) begin
        kept_q  <= '0;
        added_q <= '0;
      end
    end

    kyber_mod_sub u_sum (
        .clk_i,
        .en_i,
        .a_i         (added_q),
        .b_i         (minus_kept_q),
        .difference_o(data_o[12*lane+:12])
    );
    kyber_mod_sub u_difference (
        .clk_i,
        .en_i,
        .a_i         (kept_q),
        .b_i         (product_q),
        .difference_o(data_o[Width+12*lane+:12])
    );
  end

endmodule
