// Completes a product that is split in four: given the halves of the four x_i * y_i, it makes the
// six products of differences and adds up all ten.
// Latency Cycles from x_i and y_i, and 2 from the halves. One product a cycle.
module montgomery_cross #(
    parameter int Bits   = 64,  // of a part
    parameter int Guard  = 7,
    parameter int Cycles = 8
) (
    input  wire                   clk_i,
    input  wire  [    4*Bits-1:0] x_i,
    input  wire  [    4*Bits-1:0] y_i,
    input  wire  [Bits+Guard-1:0] low_i    [4],
    input  wire  [Bits+Guard-1:0] high_i   [4],
    output logic [    8*Bits-1:0] product_o
);

  logic [Bits+Guard-1:0] low[10], high[10];

  for (genvar i = 0; i < 4; i++) begin : g_part
    assign low[i]  = low_i[i];
    assign high[i] = high_i[i];

    for (genvar j = i + 1; j < 4; j++) begin : g_pair
      localparam int Index = 3 + i + j + int'(i > 0);

      montgomery_product #(
          .Bits  (Bits),
          .Signed(1'b1),
          .Guard (Guard),
          .Cycles(Cycles - 2)
      ) u_cross (
          .clk_i,
          .a_i   ({1'b0, x_i[Bits*i+:Bits]} - {1'b0, x_i[Bits*j+:Bits]}),
          .b_i   ({1'b0, y_i[Bits*j+:Bits]} - {1'b0, y_i[Bits*i+:Bits]}),
          .low_o (low[Index]),
          .high_o(high[Index])
      );
    end
  end

  montgomery_combine #(
      .Bits (Bits),
      .Guard(Guard)
  ) u_combine (
      .clk_i,
      .low_i (low),
      .high_i(high),
      .product_o
  );

endmodule
