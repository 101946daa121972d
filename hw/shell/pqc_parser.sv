// Finds the commands in the request as it arrives, and marks each word with what the router needs
// to know of it. The marks are stored with the word, so no decoding is left on the way from the
// request's register slice through a core's ready and back. Latency 0.
module pqc_parser #(
    parameter int Slots = 2,
    parameter logic [8*Slots-1:0] CoreIds = 16'h0100  // slot 0 in the low byte
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire              take_i,
    input  wire  [      7:0] core_i,     // the word's fields, should it be a header
    input  wire  [     23:0] len_i,
    input  wire              last_i,
    output logic             header_o,
    output logic [Slots-1:0] slot_o,     // one-hot; zero unless it is a header for a known core
    output logic             payload_o,  // a payload word, and TLAST has not come too early
    output logic             ends_o      // the last word of its command
);

  logic [23:0] left_q;
  logic one_left_q;

  assign ends_o    = header_o ? len_i == '0 : one_left_q;
  assign payload_o = !header_o && (one_left_q || !last_i);

  for (genvar i = 0; i < Slots; i++) begin : g_slot
    assign slot_o[i] = header_o && core_i == CoreIds[8*i+:8];
  end

  always_ff @(posedge clk_i) begin
    if (take_i) begin
      header_o   <= ends_o || last_i;
      left_q     <= header_o ? len_i : left_q - 1'b1;
      one_left_q <= header_o ? len_i == 24'd1 : left_q == 24'd2;
    end
    if (rst_i) header_o <= 1'b1;
  end

endmodule
