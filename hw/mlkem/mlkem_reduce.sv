// A 27-bit value mod Q, by Barrett's method in two DSPs. Latency 5.
// The estimate of value / Q is at most 0.31 too small. One more than its floor leaves a remainder
// in [-Q, Q), so 13 bits and one correction are enough.
module mlkem_reduce (
    input  wire         clk_i,
    input  wire  [26:0] value_i,
    output logic [11:0] residue_o
);

  logic [37:0] estimate_q, quotient_q;
  logic [12:0] low1_q, low2_q, low3_q, multiple_q, remainder_q;
  logic [24:0] unused_fraction;

  assign unused_fraction = quotient_q[24:0];

  always_ff @(posedge clk_i) begin
    {low1_q, low2_q, low3_q} <= {value_i[12:0], low1_q, low2_q};
    estimate_q  <= 38'(value_i[26:10]) * 38'(mlkem_pkg::Reciprocal);
    quotient_q  <= estimate_q + (38'd1 << 25);
    multiple_q  <= quotient_q[37:25] * 13'(kyber_pkg::Q);
    remainder_q <= low3_q - multiple_q;
    residue_o   <= remainder_q[11:0] + (12'(kyber_pkg::Q) & {12{remainder_q[12]}});
  end

endmodule
