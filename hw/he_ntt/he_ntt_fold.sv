// One step of Montgomery's reduction: y = (x - t p) / 2^24, where t is the low 24 bits of x.
// The division is exact because p is 1 mod 2^24. x and y are signed. Latency 3.
// prime_i comes with x_i, and prime_o with y_o.
module he_ntt_fold #(
    parameter int InWidth  = 97,
    parameter int OutWidth = 73
) (
    input  wire                       clk_i,
    input  wire he_ntt_pkg::prime_t   prime_i,
    input  wire        [ InWidth-1:0] x_i,
    output he_ntt_pkg::prime_t        prime_o,
    output logic       [OutWidth-1:0] y_o
);

  localparam int Step = he_ntt_pkg::LimbA;
  localparam int ProductBits = Step + he_ntt_pkg::HighBits;
  localparam int Gap = he_ntt_pkg::LowBits - Step;

  logic [ProductBits-1:0] product_q, multiple_q;
  logic [InWidth-Step-1:0] rest_q, late_q;
  logic [OutWidth-1:0] rest;

  assign rest = OutWidth'($signed(late_q));

  always_ff @(posedge clk_i) begin
    product_q <= ProductBits'(x_i[Step-1:0]) * ProductBits'(he_ntt_pkg::high_part(prime_i));
    multiple_q <= product_q;
    rest_q <= x_i[InWidth-1:Step];
    late_q <= rest_q;
    y_o <= {rest[OutWidth-1:Gap] - (OutWidth - Gap)'(multiple_q), rest[Gap-1:0]};
  end

  pqc_delay #(.Width(2), .Depth(he_ntt_pkg::FoldLatency)) u_prime (
      .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(prime_i), .data_o(prime_o)
  );

endmodule
