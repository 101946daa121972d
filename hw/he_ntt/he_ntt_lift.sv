// x mod p for a signed x from -p to p - 1. Latency 1.
module he_ntt_lift (
    input  wire                       clk_i,
    input  wire he_ntt_pkg::prime_t   prime_i,
    input  wire  [he_ntt_pkg::Bits:0] x_i,
    output he_ntt_pkg::residue_t      y_o
);

  localparam int Bits = he_ntt_pkg::Bits;

  always_ff @(posedge clk_i) begin
    y_o <= x_i[Bits-1:0] + (x_i[Bits] ? he_ntt_pkg::modulus(prime_i) : '0);
  end

endmodule
