// Checks the processor's headers, and starts the command of one that passes. A header takes two
// cycles, or until room_i.
module saber_decoder (
    input  wire                           clk_i,
    input  wire                           rst_i,
    input  wire                           cmd_valid_i,
    output logic                          cmd_ready_o,
    input  wire  [ 7:0]                   cmd_op_i,
    input  wire  [23:0]                   cmd_arg_i,
    input  wire  [23:0]                   cmd_len_i,
    output pqc_pkg::status_e              cmd_status_o,
    input  wire                           room_i,
    output logic                          start_o,
    output saber_processor_pkg::command_t command_o,
    output logic                          keep_key_o
);

  import saber_processor_pkg::*;

  // The words of a polynomial are four times the bits of a coefficient.
  function automatic logic [8:0] payload(input logic [1:0] op, input level_t level, input logic keep);
    int rank, vector;
    rank   = int'(level) + 1;
    vector = 4 * PublicBits * rank;
    case (op)
      Keygen: return 9'd8;
      Encrypt: return 9'(keep ? 8 : 12 + vector);
      Decrypt: return 9'((keep ? 0 : 52 * rank) + vector + 4 * int'(cipher_bits(level)));
      default: return 9'd4;
    endcase
  endfunction

  logic [31:0][8:0] payloads;
  pqc_pkg::status_e status;
  op_e op, previous_op_q;
  level_t level, previous_level_q;
  logic [2:0] rank;
  logic keep_key, good_arg, checked_q;

  for (genvar i = 0; i < 32; i++) begin : g_payload
    localparam logic [8:0] Words = payload(2'(i / 8), level_t'(i / 2), 1'(i));
    assign payloads[i] = Words;
  end

  assign op       = op_e'(cmd_op_i[1:0]);
  assign rank     = cmd_arg_i[2:0];
  assign level    = rank == 3'd2 ? LightSaber : rank == 3'd3 ? Saber : FireSaber;
  assign keep_key = cmd_arg_i[3] && op != Expand;

  always_comb begin
    if (op == Expand) good_arg = cmd_arg_i[23:8] == '0;
    else if (op == Keygen && keep_key) good_arg = 1'b0;
    else good_arg = cmd_arg_i[23:4] == '0 && (rank == 3'd2 || rank == 3'd3 || rank == 3'd4);

    if (cmd_op_i[7:3] != '0 || cmd_op_i[2] != (op == Expand)) status = pqc_pkg::StatusBadOpcode;
    else if (!good_arg) status = pqc_pkg::StatusBadArg;
    else if (cmd_len_i != 24'(payloads[{op, level, keep_key}])) status = pqc_pkg::StatusBadLength;
    else if (keep_key && {op, level} != {previous_op_q, previous_level_q})
      status = pqc_pkg::StatusBadOrder;
    else status = pqc_pkg::StatusOk;
  end

  assign cmd_ready_o = checked_q && room_i;
  assign start_o     = cmd_ready_o && cmd_status_o == pqc_pkg::StatusOk;

  always_ff @(posedge clk_i) begin
    cmd_status_o <= status;
    command_o    <= {op, level, cmd_arg_i[7:0]};
    keep_key_o   <= keep_key;
    checked_q    <= cmd_valid_i && !cmd_ready_o && !rst_i;
    if (start_o) begin
      previous_op_q    <= command_o.op;
      previous_level_q <= command_o.level;
    end
    if (rst_i) previous_op_q <= Expand;
  end

endmodule
