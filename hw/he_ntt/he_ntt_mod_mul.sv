// a b / 2^48 mod p, one a cycle, in 8 DSPs. Latency he_ntt_pkg::ModMulLatency.
// The prime may change every cycle: prime_i comes with the operands, and prime_o with y_o.
module he_ntt_mod_mul (
    input  wire                       clk_i,
    input  wire he_ntt_pkg::prime_t   prime_i,
    input  wire he_ntt_pkg::residue_t a_i,
    input  wire he_ntt_pkg::residue_t b_i,
    output he_ntt_pkg::prime_t        prime_o,
    output he_ntt_pkg::residue_t      y_o
);

  localparam int Bits = he_ntt_pkg::Bits;
  localparam int HalfWay = 2 * Bits + 1 - he_ntt_pkg::LimbA;

  logic [2*Bits-1:0] product;
  logic [HalfWay-1:0] once;
  logic [Bits:0] twice;
  he_ntt_pkg::prime_t product_prime, once_prime, twice_prime;

  he_ntt_mul #(.AWidth(Bits), .BWidth(Bits)) u_product (.clk_i, .a_i, .b_i, .y_o(product));

  pqc_delay #(.Width(2), .Depth(he_ntt_pkg::mul_latency(Bits, Bits))) u_prime (
      .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(prime_i), .data_o(product_prime)
  );

  // The two steps take less than 2^48 p from a product below 2^48 p, so |twice| < p.
  he_ntt_fold #(.InWidth(2 * Bits + 1), .OutWidth(HalfWay)) u_once (
      .clk_i, .prime_i(product_prime), .x_i({1'b0, product}), .prime_o(once_prime), .y_o(once)
  );
  he_ntt_fold #(.InWidth(HalfWay), .OutWidth(Bits + 1)) u_twice (
      .clk_i, .prime_i(once_prime), .x_i(once), .prime_o(twice_prime), .y_o(twice)
  );
  he_ntt_lift u_lift (.clk_i, .prime_i(twice_prime), .x_i(twice), .y_o);

  always_ff @(posedge clk_i) prime_o <= twice_prime;

endmodule
