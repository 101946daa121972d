// Core `saber_processor`: round-3 Saber's public-key encryption, for LightSaber, Saber and
// FireSaber. The commands are in docs/cores/saber.md. KernelLevels is 3 or 4.
//
// The loader, the engine and the encoder are joined only by queues, so hashing and packing overlap
// the products, and one command loads while the one before it finishes.
module saber_processor #(
    parameter int KernelLevels = 4
) (
    input  wire                     clk_i,
    input  wire                     rst_i,
    input  wire                     cmd_valid_i,
    output logic                    cmd_ready_o,
    input  wire              [ 7:0] cmd_op_i,
    input  wire              [23:0] cmd_arg_i,
    input  wire              [23:0] cmd_len_i,
    output pqc_pkg::status_e        cmd_status_o,
    input  wire                     in_valid_i,
    output logic                    in_ready_o,
    input  wire              [63:0] in_data_i,
    input  wire                     in_last_i,
    output logic                    in_error_o,
    output logic                    out_valid_o,
    input  wire                     out_ready_i,
    output logic             [63:0] out_data_o,
    output logic                    idle_o
);

  import saber_processor_pkg::*;

  command_t command, replying;
  logic keep_key, start, loading, command_room, reply_due, reply_begun;
  logic [2:0] unused_count;

  saber_decoder u_decoder (
      .clk_i,
      .rst_i,
      .cmd_valid_i,
      .cmd_ready_o,
      .cmd_op_i,
      .cmd_arg_i,
      .cmd_len_i,
      .cmd_status_o,
      .room_i    (!loading && command_room),
      .start_o   (start),
      .command_o (command),
      .keep_key_o(keep_key)
  );

  pqc_fifo #(
      .Width($bits(command_t)),
      .Depth(4)
  ) u_commands (
      .clk_i,
      .rst_i,
      .in_valid_i (start),
      .in_ready_o (command_room),
      .in_data_i  (command),
      .out_valid_o(reply_due),
      .out_ready_i(reply_begun),
      .out_data_o (replying),
      .count_o    (unused_count)
  );

  logic [RowBits-1:0] a_data, sum;
  logic [63:0] side_in, side_out;
  logic [31:0] s_data;
  logic [8:0] side_level;
  logic [7:0] s_addr;
  logic [6:0] a_addr;
  logic [2:0] job_s_slot, pending;
  logic [1:0] job_a_slot, job_sum;
  logic a_write, s_write, job_push, job_first, job_last, sum_valid, sum_ready;
  logic side_room_q, side_in_valid, side_out_valid, side_out_ready, unused_last, unused_sum_last;

  assign unused_last = in_last_i;
  assign in_error_o  = 1'b0;

  always_ff @(posedge clk_i) side_room_q <= side_level < 9'd192;

  saber_loader u_loader (
      .clk_i,
      .rst_i,
      .start_i     (start),
      .command_i   (command),
      .keep_key_i  (keep_key),
      .busy_o      (loading),
      .in_valid_i,
      .in_ready_o,
      .in_data_i,
      .a_write_o   (a_write),
      .a_addr_o    (a_addr),
      .a_data_o    (a_data),
      .s_write_o   (s_write),
      .s_addr_o    (s_addr),
      .s_data_o    (s_data),
      .job_push_o  (job_push),
      .job_a_slot_o(job_a_slot),
      .job_s_slot_o(job_s_slot),
      .job_sum_o   (job_sum),
      .job_first_o (job_first),
      .job_last_o  (job_last),
      .pending_i   (pending),
      .side_room_i (side_room_q),
      .side_valid_o(side_in_valid),
      .side_data_o (side_in)
  );

  saber_engine #(
      .KernelLevels(KernelLevels),
      .Lanes       (RowLanes),
      .SecretLanes (RowLanes),
      .ASlots      (4),
      .SSlots      (8),
      .Sums        (4)
  ) u_engine (
      .clk_i,
      .rst_i,
      .a_write_i     (a_write),
      .a_addr_i      (a_addr),
      .a_data_i      (a_data),
      .s_write_i     (s_write),
      .s_addr_i      (s_addr),
      .s_data_i      (s_data),
      .job_push_i    (job_push),
      .job_a_slot_i  (job_a_slot),
      .job_s_slot_i  (job_s_slot),
      .job_sum_i     (job_sum),
      .job_first_i   (job_first),
      .job_last_i    (job_last),
      .pending_o     (pending),
      .result_valid_o(sum_valid),
      .result_ready_i(sum_ready),
      .result_data_o (sum),
      .result_last_o (unused_sum_last)
  );

  saber_queue #(
      .Width(64),
      .Depth(256)
  ) u_side (
      .clk_i,
      .rst_i,
      .rewind_i   (1'b0),
      .in_valid_i (side_in_valid),
      .in_data_i  (side_in),
      .level_o    (side_level),
      .out_valid_o(side_out_valid),
      .out_ready_i(side_out_ready),
      .out_data_o (side_out)
  );

  saber_encoder u_encoder (
      .clk_i,
      .rst_i,
      .command_valid_i(reply_due),
      .command_i      (replying),
      .command_pop_o  (reply_begun),
      .sum_valid_i    (sum_valid),
      .sum_ready_o    (sum_ready),
      .sum_i          (sum),
      .side_valid_i   (side_out_valid),
      .side_ready_o   (side_out_ready),
      .side_i         (side_out),
      .out_valid_o,
      .out_ready_i,
      .out_data_o,
      .idle_o
  );

endmodule
