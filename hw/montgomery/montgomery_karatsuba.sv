// Full-word integer multiplier: Karatsuba over four parts, so ten partial products, not sixteen.
// With Deep, each of the four products x_i * y_i is itself split in four.
//
// Latency Cycles, one product a cycle. A subtractor precedes the first register and a carry
// selection follows the last, so the operands should come from registers.
module montgomery_karatsuba #(
    parameter int Width  = 256,
    parameter bit Deep   = 1'b0,
    parameter int Cycles = 8
) (
    input  wire                clk_i,
    input  wire  [  Width-1:0] x_i,
    input  wire  [  Width-1:0] y_i,
    output logic [2*Width-1:0] product_o
);

  if (Width % (Deep ? 16 : 4) != 0 || Cycles < (Deep ? 8 : 5)) begin : g_bad_size
    $error("montgomery_karatsuba: Width does not split evenly, or Cycles is too small");
  end

  if (Deep) begin : g_deep
    localparam int Bits = Width / 4;
    localparam int Guard = montgomery_pkg::guard_bits(Bits, Cycles);

    logic [Bits+Guard-1:0] low[4], high[4];

    for (genvar i = 0; i < 4; i++) begin : g_part
      logic [2*Bits-1:0] product, product_q;

      montgomery_quarters #(
          .Width (Bits),
          .Cycles(Cycles - 3)
      ) u_diagonal (
          .clk_i,
          .x_i      (x_i[Bits*i+:Bits]),
          .y_i      (y_i[Bits*i+:Bits]),
          .product_o(product)
      );

      always_ff @(posedge clk_i) product_q <= product;

      assign low[i]  = {Guard'(0), product_q[0+:Bits]};
      assign high[i] = {Guard'(0), product_q[Bits+:Bits]};
    end

    montgomery_cross #(
        .Bits  (Bits),
        .Guard (Guard),
        .Cycles(Cycles)
    ) u_cross (
        .clk_i,
        .x_i,
        .y_i,
        .low_i (low),
        .high_i(high),
        .product_o
    );
  end else begin : g_plain
    montgomery_quarters #(
        .Width (Width),
        .Cycles(Cycles)
    ) u_quarters (
        .clk_i,
        .x_i,
        .y_i,
        .product_o
    );
  end

endmodule
