// SHAKE128 of a 32-byte seed, as an endless stream of 64-bit words, one Keccak round a cycle.
// A finished block is copied aside while the next is computed: 21 words every 24 cycles.
//
// The seed arrives as four words. The old stream can be read until the last of them, and the new
// one begins 27 cycles after it.
module saber_shake (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         seed_valid_i,
    input  wire         seed_last_i,
    input  wire  [63:0] seed_i,
    output logic        out_valid_o,
    input  wire         out_ready_i,
    output logic [63:0] out_data_o
);

  localparam int RateWords = keccak_pkg::MaxRate;

  logic [24:0][63:0] state_q, stepped;
  logic [RateWords-1:0][63:0] block_q;
  logic [4:0] round_q, word_q;
  logic running_q, finished_q, filled_q, copy, step, advance, last_round;

  keccak_round u_round (
      .state_i(state_q),
      .round_i(round_q),
      .state_o(stepped)
  );

  assign copy       = finished_q && !filled_q;
  assign step       = running_q || copy;
  assign advance    = out_ready_i || !out_valid_o;
  assign last_round = round_q == 5'(keccak_pkg::Rounds - 1);

  always_ff @(posedge clk_i) begin
    if (seed_valid_i) state_q <= {256'd0, 64'h80 << 56, 960'd0, 64'h1f, seed_i, state_q[3:1]};
    else if (step) state_q <= stepped;
    if (copy) block_q <= state_q[RateWords-1:0];
    if (advance && filled_q) out_data_o <= block_q[word_q];
  end

  always_ff @(posedge clk_i) begin
    if (step) begin
      round_q    <= last_round ? '0 : round_q + 1'b1;
      running_q  <= !last_round;
      finished_q <= last_round;
    end
    if (advance) out_valid_o <= filled_q;
    if (advance && filled_q) begin
      word_q   <= word_q == 5'(RateWords - 1) ? '0 : word_q + 1'b1;
      filled_q <= word_q != 5'(RateWords - 1);
    end
    if (copy) filled_q <= 1'b1;
    if (seed_valid_i || rst_i) begin
      {round_q, finished_q} <= '0;
      running_q <= seed_last_i && !rst_i;
    end
    if ((seed_valid_i && seed_last_i) || rst_i) {word_q, filled_q, out_valid_o} <= '0;
  end

endmodule
