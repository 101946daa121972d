// One layer of streaming Cooley-Tukey butterflies: x + zeta y and x - zeta y. Latency 7.
module kyber_forward_layer #(
    parameter int Lanes = 2,
    parameter int Layer = 0,
    parameter bit Table = 1'b0
) (
    input  wire                 clk_i,
    input  wire                 rst_i,
    input  wire                 valid_i,
    input  wire  [24*Lanes-1:0] data_i,   // {y, x}
    output logic                valid_o,
    output logic [24*Lanes-1:0] data_o
);

  localparam int Width = 12 * Lanes;

  logic [Width-1:0] x, y_q, product;

  always_ff @(posedge clk_i) y_q <= data_i[Width+:Width];

  kyber_twiddle #(.Lanes(Lanes), .Layer(Layer), .Table(Table)) u_twiddle (
      .clk_i,
      .rst_i,
      .next_i   (valid_i),
      .y_i      (y_q),
      .product_o(product)
  );
  pqc_delay #(.Width(Width), .Depth(4)) u_x (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(data_i[0+:Width]),
      .data_o(x)
  );
  pqc_delay #(.Width(1), .Depth(7)) u_valid (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i(valid_i),
      .data_o(valid_o)
  );

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
    logic [11:0] x_q, minus_x_q;
    always_ff @(posedge clk_i) begin
      x_q       <= x[12*lane+:12];
      minus_x_q <= 12'(kyber_pkg::Q) - x[12*lane+:12];
    end
    kyber_mod_sub u_sum (
        .clk_i,
        .en_i        (1'b1),
        .a_i         (product[12*lane+:12]),
        .b_i         (minus_x_q),
        .difference_o(data_o[12*lane+:12])
    );
    kyber_mod_sub u_difference (
        .clk_i,
        .en_i        (1'b1),
        .a_i         (x_q),
        .b_i         (product[12*lane+:12]),
        .difference_o(data_o[Width+12*lane+:12])
    );
  end

endmodule
