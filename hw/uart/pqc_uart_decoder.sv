// Turns received bytes into stream words, and judges each frame at its closing flag: done_o
// pulses with the answer that the frame deserves. Any flag starts afresh, so a lost or damaged
// byte spoils only its own frame. Bytes must be at least two cycles apart.
module pqc_uart_decoder (
    input  wire                          clk_i,
    input  wire                          rst_i,
    input  wire                          valid_i,
    input  wire                   [ 7:0] byte_i,
    output logic                         push_o,
    output logic                  [64:0] word_o,    // TLAST and the data
    input  wire                          full_i,
    output logic                         done_o,
    output pqc_uart_pkg::answer_e        answer_o,
    output logic                  [ 7:0] tag_o
);

  typedef enum logic [2:0] {
    Empty,
    Head,
    Body,
    Check,
    Whole,
    Excess
  } state_e;

  state_e state_q;
  logic [31:0] crc_q;
  logic [15:0] left_q;
  logic [7:0] kind_q, data_q;
  logic [2:0] index_q;
  logic escaped_q, overrun_q, empty_q, one_left_q, known;
  logic flag_q, escape_q, plain_q;  // what the last byte was; plain_q goes with data_q

  assign known = kind_q == pqc_uart_pkg::KindData ||
      kind_q == (empty_q ? pqc_uart_pkg::KindReset : pqc_uart_pkg::KindLast);

  // Comparing a byte and acting on it take a cycle each.
  always_ff @(posedge clk_i) begin
    {flag_q, escape_q, plain_q} <= '0;
    if (valid_i && !rst_i) begin
      if (byte_i == pqc_uart_pkg::Flag) flag_q <= 1'b1;
      else if (byte_i == pqc_uart_pkg::Escape && !escaped_q) escape_q <= 1'b1;
      else plain_q <= 1'b1;
    end
    data_q     <= escaped_q ? byte_i ^ pqc_uart_pkg::Flip : byte_i;
    one_left_q <= left_q == 16'd1;
  end

  always_ff @(posedge clk_i) begin
    push_o <= 1'b0;
    done_o <= !rst_i && flag_q && state_q != Empty;
    if (push_o && full_i) overrun_q <= 1'b1;

    if (state_q != Whole || escaped_q || crc_q != pqc_uart_pkg::CrcResidue || !known) begin
      answer_o <= pqc_uart_pkg::AnswerDamaged;
    end else if (kind_q == pqc_uart_pkg::KindReset) answer_o <= pqc_uart_pkg::AnswerReset;
    else if (overrun_q) answer_o <= pqc_uart_pkg::AnswerOverrun;
    else answer_o <= pqc_uart_pkg::AnswerMore;

    if (rst_i || flag_q) begin
      state_q   <= Empty;
      crc_q     <= '1;
      index_q   <= '0;
      escaped_q <= 1'b0;
      overrun_q <= 1'b0;
      word_o    <= '0;
    end else if (escape_q) begin
      escaped_q <= 1'b1;
    end else if (plain_q) begin
      escaped_q <= 1'b0;
      crc_q     <= pqc_uart_pkg::crc_step(crc_q, data_q);
      index_q   <= index_q + 1'b1;
      word_o    <= {kind_q == pqc_uart_pkg::KindLast && one_left_q, data_q, word_o[63:8]};
      case (state_q)
        Empty: begin
          kind_q  <= data_q;
          state_q <= Head;
        end
        Head: begin
          if (index_q == 3'd1) tag_o <= data_q;
          left_q <= {data_q, left_q[15:8]};
          if (index_q == 3'd3) begin
            index_q <= '0;
            empty_q <= {data_q, left_q[15:8]} == '0;
            if ({data_q, left_q[15:8]} == '0) state_q <= Check;
            else state_q <= Body;
          end
        end
        Body: begin
          if (index_q == 3'd7) begin
            push_o <= 1'b1;
            left_q <= left_q - 1'b1;
            if (one_left_q) state_q <= Check;
          end
        end
        Check:   if (index_q == 3'd3) state_q <= Whole;
        default: state_q <= Excess;
      endcase
    end
    if (rst_i) tag_o <= '0;
  end

endmodule
