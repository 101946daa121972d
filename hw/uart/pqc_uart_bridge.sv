// Carries pqc_top's two streams over a serial line, in frames with a CRC. See docs/uart.md.
//
// A frame's words reach the cores only once its CRC has passed, and then at one a cycle, so a
// transfer that fits the two queues of 2^AddrBits words sees no stall. A break or a reset frame
// resets the cores and zeroes both queues, which takes 2^AddrBits cycles.
// Step is 65536 times the baud rate over the clock.
module pqc_uart_bridge #(
    parameter int Step = 16384,
    parameter int AddrBits = 12
) (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         rx_i,
    output logic        tx_o,
    output logic        core_rst_no,
    output logic        req_valid_o,
    input  wire         req_ready_i,
    output logic [63:0] req_data_o,
    output logic        req_last_o,
    input  wire         rsp_valid_i,
    output logic        rsp_ready_o,
    input  wire  [63:0] rsp_data_i,
    input  wire         rsp_last_i
);

  if (AddrBits < 3 || AddrBits > 15) begin : g_bad_depth
    $error("pqc_uart_bridge needs AddrBits from 3 to 15");
  end

  pqc_uart_pkg::answer_e answer;
  logic [64:0] request_word, reply_word;
  logic [AddrBits:0] room, unused_room;
  logic [AddrBits-1:0] wipe_addr_q;
  logic [7:0] rx_byte, tx_byte, tag;
  logic rx_valid, rx_break, tx_valid, tx_ready, push, done, request_full;
  logic reply_full, reply_valid, reply_ready, restart_q, wipe_q, ended_q, worth_q;

  assign rsp_ready_o = !reply_full;

  always_ff @(posedge clk_i) begin
    restart_q   <= rst_i || rx_break;
    core_rst_no <= !wipe_q;
    if (wipe_q) wipe_addr_q <= wipe_addr_q + 1'b1;
    if (&wipe_addr_q) wipe_q <= 1'b0;
    if (restart_q || (done && answer == pqc_uart_pkg::AnswerReset)) begin
      wipe_q      <= 1'b1;
      wipe_addr_q <= '0;
    end
    if (wipe_q || (reply_valid && reply_ready && reply_word[64])) ended_q <= 1'b0;
    if (rsp_valid_i && rsp_ready_o && rsp_last_i) ended_q <= 1'b1;
    // A cycle late, by when the reply's first word has come through its queue.
    worth_q <= ended_q || reply_full;
  end

  pqc_uart_rx #(
      .Step(Step)
  ) u_rx (
      .clk_i,
      .rst_i,
      .line_i (rx_i),
      .valid_o(rx_valid),
      .data_o (rx_byte),
      .break_o(rx_break)
  );

  pqc_uart_decoder u_decoder (
      .clk_i,
      .rst_i   (restart_q),
      .valid_i (rx_valid),
      .byte_i  (rx_byte),
      .push_o  (push),
      .word_o  (request_word),
      .full_i  (request_full),
      .done_o  (done),
      .answer_o(answer),
      .tag_o   (tag)
  );

  pqc_uart_fifo #(
      .AddrBits(AddrBits)
  ) u_requests (
      .clk_i,
      .wipe_i     (wipe_q),
      .wipe_addr_i(wipe_addr_q),
      .push_i     (push),
      .data_i     (request_word),
      .commit_i   (done && answer == pqc_uart_pkg::AnswerMore),
      .drop_i     (done && answer != pqc_uart_pkg::AnswerMore),
      .full_o     (request_full),
      .room_o     (room),
      .valid_o    (req_valid_o),
      .ready_i    (req_ready_i),
      .data_o     ({req_last_o, req_data_o})
  );

  pqc_uart_fifo #(
      .AddrBits(AddrBits)
  ) u_replies (
      .clk_i,
      .wipe_i     (wipe_q),
      .wipe_addr_i(wipe_addr_q),
      .push_i     (rsp_valid_i),
      .data_i     ({rsp_last_i, rsp_data_i}),
      .commit_i   (1'b1),
      .drop_i     (1'b0),
      .full_o     (reply_full),
      .room_o     (unused_room),
      .valid_o    (reply_valid),
      .ready_i    (reply_ready),
      .data_o     (reply_word)
  );

  pqc_uart_encoder u_encoder (
      .clk_i,
      .rst_i       (restart_q),
      .ask_i       (done),
      .answer_i    (answer),
      .tag_i       (tag),
      .hold_i      (wipe_q),
      .worth_i     (worth_q),
      .room_i      (16'(room)),
      .word_valid_i(reply_valid),
      .word_ready_o(reply_ready),
      .word_i      (reply_word),
      .valid_o     (tx_valid),
      .ready_i     (tx_ready),
      .byte_o      (tx_byte)
  );

  pqc_uart_tx #(
      .Step(Step)
  ) u_tx (
      .clk_i,
      .rst_i  (restart_q),
      .valid_i(tx_valid),
      .ready_o(tx_ready),
      .data_i (tx_byte),
      .line_o (tx_o)
  );

endmodule
