// Prepares b0 + b1 X as a factor of kyber_basemul: {b1 - b0, gamma b1 - b0, b0}. Latency 7.
// gamma_i is kyber_pkg::fraction(gamma), and comes from a register one cycle after pair_i.
module kyber_factor (
    input  wire         clk_i,
    input  wire  [23:0] pair_i,   // {b1, b0}
    input  wire  [24:0] gamma_i,
    output logic [35:0] factor_o
);

  logic [11:0] b1_q, b0, b1, twisted, b0_6_q, b0_7_q, wrap, step;

  assign factor_o = {step, wrap, b0_7_q};

  always_ff @(posedge clk_i) begin
    b1_q   <= pair_i[23:12];
    b0_6_q <= b0;
    b0_7_q <= b0_6_q;
  end

  kyber_mul_dsp u_twist (.clk_i, .y_i(b1_q), .fraction_i(gamma_i), .product_o(twisted));
  pqc_delay #(.Width(24), .Depth(5)) u_wait (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(pair_i),
      .data_o({b1, b0})
  );
  kyber_mod_sub u_wrap (.clk_i, .en_i(1'b1), .a_i(twisted), .b_i(b0), .difference_o(wrap));
  kyber_mod_sub u_step (.clk_i, .en_i(1'b1), .a_i(b1), .b_i(b0), .difference_o(step));

endmodule
