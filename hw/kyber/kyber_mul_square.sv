// The paper's quarter-square product: y * zeta = (y + zeta)^2 / 4 - (y - zeta)^2 / 4 mod Q, from
// one dual-port ROM of 1024 x 12. Latency 10. mark_i names the zeta as kyber_pkg::marked_zeta does.
//
// Each side is brought into [-2048, 2048) and written 2n + r. The ROM holds (n + 1/2)^2, which is
// the same for n and its complement, so the sign folds away without a carry. That is the quarter
// square when r = 1; when r = 0 it is too large by n + 1/4, and 1/4 is -832 mod Q.
module kyber_mul_square (
    input  wire         clk_i,
    input  wire         en_i,
    input  wire  [11:0] y_i,
    input  wire  [ 6:0] mark_i,
    output logic [11:0] product_o
);

  localparam int Q = kyber_pkg::Q;
  // Both sides' excesses carry this offset, which keeps them positive and then cancels.
  localparam logic [11:0] NoExcess = 12'(1024 + 832);

  logic [11:0] zetas[128];  // signed, of least magnitude
  (* rom_style = "block" *) logic [11:0] squares[1024];

  initial begin
    for (int i = 0; i < 128; i++) zetas[i] = 12'((kyber_pkg::marked_zeta(i) + Q / 2) % Q - Q / 2);
    for (int i = 0; i < 1024; i++) squares[i] = kyber_pkg::residue(i * (i + 1) - 832);
  end

  logic [11:0] y_q, zeta_q;
  logic [23:0] quarters;

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      y_q    <= y_i;
      zeta_q <= zetas[mark_i];
    end
  end

  for (genvar side = 0; side < 2; side++) begin : g_side
    logic [12:0] raw_q;  // from -1664 to 4992: the top two bits differ from 2048 up
    logic [11:0] folded_q, read_q, square_q, excess_q, excess;
    logic [9:0] address_q;

    always_ff @(posedge clk_i) begin
      if (en_i) begin
        if (side == 0) raw_q <= {1'b0, y_q} + {zeta_q[11], zeta_q};
        else raw_q <= {1'b0, y_q} - {zeta_q[11], zeta_q};
        folded_q  <= raw_q[11:0] + (12'(-Q) & {12{raw_q[12] != raw_q[11]}});
        address_q <= folded_q[10:1] ^ {10{folded_q[11]}};
        excess_q  <= folded_q[0] ? NoExcess : {1'b0, !folded_q[11], folded_q[10:1]};
        read_q    <= squares[address_q];
        square_q  <= read_q;
      end
    end

    pqc_delay #(.Width(12), .Depth(2)) u_wait (
        .clk_i,
        .rst_i (1'b0),
        .en_i,
        .data_i(excess_q),
        .data_o(excess)
    );
    kyber_mod_sub u_trim (
        .clk_i,
        .en_i,
        .a_i         (square_q),
        .b_i         (excess),
        .difference_o(quarters[12*side+:12])
    );
  end

  kyber_mod_sub u_join (
      .clk_i,
      .en_i,
      .a_i         (quarters[11:0]),
      .b_i         (quarters[23:12]),
      .difference_o(product_o)
  );

endmodule
