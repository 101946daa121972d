// Answers the host's latest frame with one frame: the reply words at hand, then the status, the
// tag, the room for requests and the CRC. The answer to a good data frame waits for worth_i, but
// for no more than 2^16 cycles. Flags fill the line while an answer waits.
// ready_i must be low for two cycles after each byte.
module pqc_uart_encoder (
    input  wire                          clk_i,
    input  wire                          rst_i,
    input  wire                          ask_i,
    input  wire pqc_uart_pkg::answer_e   answer_i,
    input  wire                   [ 7:0] tag_i,
    input  wire                          hold_i,        // no answer may start
    input  wire                          worth_i,       // waiting would bring no more words
    input  wire                   [15:0] room_i,
    input  wire                          word_valid_i,
    output logic                         word_ready_o,
    input  wire                   [64:0] word_i,        // TLAST and the data
    output logic                         valid_o,
    input  wire                          ready_i,
    output logic                  [ 7:0] byte_o
);

  typedef enum logic [2:0] {
    Open,
    LoadWord,
    SendWord,
    SendTail,
    LoadCrc,
    SendCrc,
    Close
  } state_e;

  state_e state_q;
  pqc_uart_pkg::answer_e asked_q, answer_q;
  logic [63:0] shift_q;
  logic [31:0] crc_q;
  logic [16:0] waited_q;
  logic [7:0] asked_tag_q, tag_q;
  logic [2:0] left_q;
  logic pending_q, escaped_q, special_q, sending, due;

  assign sending = state_q == SendWord || state_q == SendTail || state_q == SendCrc;
  assign due = !hold_i && (asked_q != pqc_uart_pkg::AnswerMore || worth_i || waited_q[16]);
  assign word_ready_o = state_q == LoadWord && answer_q == pqc_uart_pkg::AnswerMore;
  assign valid_o = sending || state_q == Close || (state_q == Open && pending_q);

  always_comb begin
    if (!sending) byte_o = pqc_uart_pkg::Flag;
    else if (escaped_q) byte_o = shift_q[7:0] ^ pqc_uart_pkg::Flip;
    else if (special_q) byte_o = pqc_uart_pkg::Escape;
    else byte_o = shift_q[7:0];
  end

  always_ff @(posedge clk_i) begin
    special_q <= shift_q[7:0] == pqc_uart_pkg::Flag || shift_q[7:0] == pqc_uart_pkg::Escape;
    if (!waited_q[16]) waited_q <= waited_q + 1'b1;
    case (state_q)
      Open: begin
        crc_q    <= '1;
        answer_q <= asked_q;
        tag_q    <= asked_tag_q;
        if (pending_q && due && ready_i) begin
          pending_q <= 1'b0;
          state_q   <= LoadWord;
        end
      end
      LoadWord: begin
        if (word_ready_o && word_valid_i) begin
          if (word_i[64]) answer_q <= pqc_uart_pkg::AnswerEnd;
          shift_q <= word_i[63:0];
          left_q  <= 3'd7;
          state_q <= SendWord;
        end else begin
          shift_q <= {32'd0, room_i, tag_q, 5'd0, answer_q};
          left_q  <= 3'd3;
          state_q <= SendTail;
        end
      end
      LoadCrc: begin
        shift_q <= {32'd0, ~crc_q};
        left_q  <= 3'd3;
        state_q <= SendCrc;
      end
      Close: if (ready_i) state_q <= Open;
      default: begin
        if (ready_i && special_q && !escaped_q) begin
          escaped_q <= 1'b1;
        end else if (ready_i) begin
          escaped_q <= 1'b0;
          crc_q     <= pqc_uart_pkg::crc_step(crc_q, shift_q[7:0]);
          shift_q   <= shift_q >> 8;
          left_q    <= left_q - 1'b1;
          if (left_q == '0) begin
            if (state_q == SendWord) state_q <= LoadWord;
            else if (state_q == SendTail) state_q <= LoadCrc;
            else state_q <= Close;
          end
        end
      end
    endcase
    if (ask_i) begin
      pending_q   <= 1'b1;
      asked_q     <= answer_i;
      asked_tag_q <= tag_i;
      waited_q    <= '0;
    end
    if (rst_i) begin
      state_q   <= Open;
      shift_q   <= '0;
      pending_q <= 1'b0;
      escaped_q <= 1'b0;
    end
  end

endmodule
