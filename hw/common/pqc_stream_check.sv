// Stops a simulation when the source of a valid/ready stream withdraws or changes a word that was
// not taken, which is also how a push into a full queue shows. It synthesises to nothing.
module pqc_stream_check #(
    parameter int Width = 64
) (
    input wire             clk_i,
    input wire             rst_i,
    input wire             valid_i,
    input wire             ready_i,
    input wire [Width-1:0] data_i
);

`ifndef SYNTHESIS
  // Before the first reset the stream may hold anything.
  logic was_reset_q = 1'b0;
  logic waiting_q = 1'b0;
  logic [Width-1:0] offered_q;

  // Not `assert`, which Verilator drops unless it is given a flag.
  always @(posedge clk_i) begin
    if (waiting_q && !rst_i) begin
      if (!valid_i) $error("a word was withdrawn before it was taken");
      else if (data_i !== offered_q) $error("a word was changed before it was taken");
    end
    if (rst_i) was_reset_q <= 1'b1;
    waiting_q <= was_reset_q && !rst_i && valid_i && !ready_i;
    offered_q <= data_i;
  end
`endif

endmodule
