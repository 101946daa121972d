// A queue of 32 results, which leave a 64-bit word at a time, low word first. Latency 1.
//
// The pipeline cannot stall, so a place is booked (while room_o) before its result is computed.
module montgomery_replies #(
    parameter int Width = 256
) (
    input  wire              clk_i,
    input  wire              rst_i,
    output logic             room_o,
    output logic             empty_o,      // nothing is booked or waiting
    input  wire              book_i,
    input  wire              push_i,
    input  wire  [Width-1:0] result_i,
    output logic             out_valid_o,
    input  wire              out_ready_i,
    output logic [     63:0] out_data_o
);

  localparam int Words = montgomery_pkg::ceil_div(Width, 64);

  logic [Width-1:0] head;
  logic [5:0] owed_q, unused_count;
  logic head_valid, head_ready, pop, unused_ready;

  assign room_o  = !owed_q[5];
  assign empty_o = owed_q == '0;
  assign pop     = head_valid && head_ready;

  pqc_fifo #(
      .Width(Width),
      .Depth(32)
  ) u_queue (
      .clk_i,
      .rst_i,
      .in_valid_i (push_i),
      .in_ready_o (unused_ready),
      .in_data_i  (result_i),
      .out_valid_o(head_valid),
      .out_ready_i(head_ready),
      .out_data_o (head),
      .count_o    (unused_count)
  );

  pqc_width_converter #(
      .InWidth (64 * Words),
      .OutWidth(64)
  ) u_words (
      .clk_i,
      .rst_i,
      .in_valid_i(head_valid),
      .in_ready_o(head_ready),
      .in_data_i ((64 * Words)'(head)),
      .out_valid_o,
      .out_ready_i,
      .out_data_o
  );

  always_ff @(posedge clk_i) begin
    if (book_i != pop) owed_q <= owed_q + (pop ? '1 : 6'd1);
    if (rst_i) owed_q <= '0;
  end

endmodule
