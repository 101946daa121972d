// One level of Karatsuba over four parts, with all ten partial products on DSP slices.
// Latency Cycles (5 or more), one product a cycle. Width is a multiple of 4.
module montgomery_quarters #(
    parameter int Width  = 256,
    parameter int Cycles = 8
) (
    input  wire                clk_i,
    input  wire  [  Width-1:0] x_i,
    input  wire  [  Width-1:0] y_i,
    output logic [2*Width-1:0] product_o
);

  localparam int Bits = Width / 4;
  localparam int Guard = montgomery_pkg::guard_bits(Bits, Cycles);

  logic [Bits+Guard-1:0] low[4], high[4];

  for (genvar i = 0; i < 4; i++) begin : g_part
    montgomery_product #(
        .Bits  (Bits),
        .Signed(1'b0),
        .Guard (Guard),
        .Cycles(Cycles - 2)
    ) u_diagonal (
        .clk_i,
        .a_i   (x_i[Bits*i+:Bits]),
        .b_i   (y_i[Bits*i+:Bits]),
        .low_o (low[i]),
        .high_o(high[i])
    );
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

endmodule
