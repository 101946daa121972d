// Quasi-cyclic codes whose size, weights and thresholds are set at run time: a bit-flipping
// decoder, BIKE's sampling, products and hashes around it, and trials that measure its failure rate.
//
//                    sampler -> lists ---> ring unit <- decoder
//                     ^   `---> bitmap         ^ v
//   payload -> mover -|-------------^------- vectors
//                `-> hasher -> reply
//
// qc_program starts the units' jobs. Cycles depend on the headers and the configuration alone,
// except in trials. docs/cores/qc.md has the commands.
module qc_core
  import qc_pkg::*;
#(
    parameter int Lanes        = 72,
    parameter int MaxP         = 49152,
    parameter int VectorWords  = 2048,  // the most of blocks * ceil(p / 64)
    parameter int SegmentWords = 256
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

  if (MaxP < MinP || MaxP > 64 * 1023 || VectorWords > 4096) begin : g_bad_size
    $error("qc_core needs MaxP from 256 to 65472, and at most 4096 VectorWords");
  end
  if (SegmentWords < 4 || SegmentWords > 512 || $countones(SegmentWords) != 1) begin : g_bad_segment
    $error("qc_core needs SegmentWords to be a power of two from 4 to 512");
  end

  code_t code;
  rule_t rule;
  op_e op;
  argument_t argument;
  move_t move;
  sample_e sample;
  job_t program_job, decoder_job;
  logic [10:0] attempt;
  logic start, busy, empty, keeps_key, bad_list, bad_key, next_trial, draws_upper, reads_upper;
  logic configure, configuring, move_valid, moving, sample_valid, sampling;
  logic program_job_valid, decoder_job_valid, planning, loading, computing, decode, decoding;
  logic config_ready, mover_ready, sampler_ready;

  assign in_ready_o = config_ready || mover_ready || sampler_ready;
  assign idle_o     = !busy && empty;
  assign keeps_key  = argument.keep && op != OpKeygen;

  qc_command u_command (
      .clk_i,
      .rst_i,
      .cmd_valid_i,
      .cmd_ready_o,
      .cmd_op_i,
      .cmd_arg_i,
      .cmd_len_i,
      .cmd_status_o,
      .code_i    (code),
      .busy_i    (busy),
      .start_o   (start),
      .op_o      (op),
      .argument_o(argument)
  );

  qc_config #(
      .MaxP       (MaxP),
      .VectorWords(VectorWords)
  ) u_config (
      .clk_i,
      .rst_i,
      .start_i   (configure),
      .busy_o    (configuring),
      .in_valid_i,
      .in_ready_o(config_ready),
      .in_data_i,
      .in_last_i,
      .in_error_o,
      .code_o    (code),
      .rule_o    (rule)
  );

  qc_program u_program (
      .clk_i,
      .rst_i,
      .start_i       (start),
      .op_i          (op),
      .argument_i    (argument),
      .last_block_i  (code.last_block),
      .bad_list_i    (bad_list),
      .busy_o        (busy),
      .configure_o   (configure),
      .configuring_i (configuring),
      .move_valid_o  (move_valid),
      .move_o        (move),
      .moving_i      (moving),
      .sample_valid_o(sample_valid),
      .sample_o      (sample),
      .sampling_i    (sampling),
      .job_valid_o   (program_job_valid),
      .job_o         (program_job),
      .planning_i    (planning),
      .loading_i     (loading),
      .computing_i   (computing || decoding),
      .decode_o      (decode),
      .next_trial_o  (next_trial),
      .draws_upper_o (draws_upper),
      .reads_upper_o (reads_upper),
      .bad_key_o     (bad_key),
      .attempt_o     (attempt)
  );

  // The decoder, the ring unit and their memories.
  place_t place;
  entry_t entry;
  parcel_t parcel;
  outcome_t outcome;
  logic [63:0] parity, black, gray, ring_word, input_word, sum_word, error_word;
  logic [17:0] error_weight;
  logic [15:0] syndrome_weight;
  logic [11:0] move_address;
  logic [10:0] ring_list_address, move_list_address;
  logic [9:0] move_index, write_index;
  logic [7:0] black_threshold, gray_threshold;
  logic [6:0] wrapped;
  logic place_valid, flipped, write, peek, peek_list;

  qc_decoder u_decoder (
      .clk_i,
      .rst_i,
      .start_i          (decode),
      .op_i             (op),
      .rule_i           (rule),
      .last_block_i     (code.last_block),
      .busy_o           (decoding),
      .job_valid_o      (decoder_job_valid),
      .job_o            (decoder_job),
      .planning_i       (planning),
      .computing_i      (computing),
      .syndrome_weight_i(syndrome_weight),
      .error_weight_i   (error_weight),
      .flipped_i        (flipped),
      .black_o          (black_threshold),
      .gray_o           (gray_threshold),
      .outcome_o        (outcome)
  );

  qc_ring #(
      .Lanes       (Lanes),
      .MaxP        (MaxP),
      .SegmentWords(SegmentWords)
  ) u_ring (
      .clk_i,
      .rst_i,
      .code_i        (code),
      .job_valid_i   (program_job_valid || decoder_job_valid),
      .job_i         (decoding ? decoder_job : program_job),
      .planning_o    (planning),
      .loading_o     (loading),
      .busy_o        (computing),
      .upper_i       (reads_upper),
      .list_address_o(ring_list_address),
      .entry_i       (entry),
      .black_i       (black_threshold),
      .gray_i        (gray_threshold),
      .valid_o       (place_valid),
      .place_o       (place),
      .parity_o      (parity),
      .black_o       (black),
      .gray_o        (gray),
      .word_i        (ring_word)
  );

  qc_vectors #(
      .PolynomialWords((MaxP + 63) / 64),
      .VectorWords    (VectorWords)
  ) u_vectors (
      .clk_i,
      .rst_i,
      .top_i            (code.top),
      .top_mask_i       (code.top_mask),
      .valid_i          (place_valid),
      .place_i          (place),
      .parity_i         (parity),
      .black_i          (black),
      .gray_i           (gray),
      .word_o           (ring_word),
      .syndrome_weight_o(syndrome_weight),
      .error_weight_o   (error_weight),
      .flipped_o        (flipped),
      .write_i          (write),
      .write_index_i    (write_index),
      .write_data_i     (parcel.data),
      .wrapped_i        (wrapped),
      .peek_i           (peek),
      .peek_index_i     (move_index),
      .peek_address_i   (move_address),
      .input_o          (input_word),
      .sum_o            (sum_word),
      .error_o          (error_word)
  );

  // The sampler and what it fills.
  entry_t sampled;
  logic [63:0] digest, bitmap_word;
  logic [11:0] mark_address;
  logic [10:0] sampled_address;
  logic [5:0] mark_bit;
  logic digest_valid, sampler_digest_ready, mover_digest_ready, flush;
  logic mark, if_repeat, repeated, sampled_valid, read_bitmap, erase;

  qc_sampler u_sampler (
      .clk_i,
      .rst_i,
      .code_i        (code),
      .start_i       (sample_valid),
      .sample_i      (sample),
      .upper_i       (draws_upper),
      .lists_error_i (op != qc_pkg::OpTrials),
      .forget_i      (start && !keeps_key),
      .busy_o        (sampling),
      .bad_list_o    (bad_list),
      .in_valid_i,
      .in_ready_o    (sampler_ready),
      .in_data_i,
      .digest_valid_i(digest_valid),
      .digest_ready_o(sampler_digest_ready),
      .digest_i      (digest),
      .flush_o       (flush),
      .mark_o        (mark),
      .if_repeat_o   (if_repeat),
      .address_o     (mark_address),
      .bit_o         (mark_bit),
      .repeat_i      (repeated),
      .list_write_o  (sampled_valid),
      .list_address_o(sampled_address),
      .entry_o       (sampled)
  );

  qc_bitmap #(
      .VectorWords(VectorWords)
  ) u_bitmap (
      .clk_i,
      .mark_i        (mark),
      .if_repeat_i   (if_repeat),
      .mark_address_i(mark_address),
      .bit_i         (mark_bit),
      .repeat_o      (repeated),
      .read_i        (read_bitmap),
      .erase_i       (erase),
      .read_address_i(move_address),
      .word_o        (bitmap_word)
  );

  pqc_ram #(
      .Width($bits(entry_t)),
      .Depth(2048)
  ) u_lists (
      .clk_i,
      .wr_en_i  (sampled_valid),
      .wr_addr_i(sampled_address),
      .wr_data_i(sampled),
      .rd_en_i  (1'b1),
      .rd_addr_i(peek_list ? move_list_address : ring_list_address),
      .rd_data_o(entry)
  );

  // The streams.
  logic parcel_valid, room;

  qc_mover u_mover (
      .clk_i,
      .rst_i,
      .code_i        (code),
      .start_i       (move_valid),
      .move_i        (move),
      .busy_o        (moving),
      .command_i     (start),
      .keeps_key_i   (keeps_key),
      .keeps_input_i (keeps_key && op == qc_pkg::OpEncaps),
      .in_valid_i,
      .in_ready_o    (mover_ready),
      .in_data_i,
      .digest_valid_i(digest_valid),
      .digest_ready_o(mover_digest_ready),
      .digest_i      (digest),
      .peek_o        (peek),
      .peek_list_o   (peek_list),
      .read_bitmap_o (read_bitmap),
      .erase_o       (erase),
      .index_o       (move_index),
      .address_o     (move_address),
      .list_address_o(move_list_address),
      .bitmap_i      (bitmap_word),
      .error_i       (error_word),
      .sum_i         (sum_word),
      .input_i       (input_word),
      .position_i    (entry.position),
      .write_o       (write),
      .write_index_o (write_index),
      .wrapped_o     (wrapped),
      .bad_list_i    (bad_key),
      .outcome_i     (outcome),
      .next_trial_i  (next_trial),
      .attempt_i     (attempt),
      .room_i        (room),
      .parcel_valid_o(parcel_valid),
      .parcel_o      (parcel)
  );

  qc_hasher u_hasher (
      .clk_i,
      .rst_i,
      .valid_i       (parcel_valid),
      .parcel_i      (parcel),
      .room_o        (room),
      .empty_o       (empty),
      .out_valid_o,
      .out_ready_i,
      .out_data_o,
      .flush_i       (flush),
      .digest_valid_o(digest_valid),
      .digest_ready_i(sampler_digest_ready || mover_digest_ready),
      .digest_o      (digest)
  );

`ifndef SYNTHESIS
  // The units share ports without arbitration, and trust qc_program to keep them apart.
  logic was_reset_q = 1'b0;

  always @(posedge clk_i) begin
    if (rst_i) was_reset_q <= 1'b1;
    if (was_reset_q && !rst_i) begin
      if (mark && read_bitmap) $error("the sampler and the mover both use the bitmap");
      if ((peek || peek_list) && computing) $error("the mover reads while the ring unit runs");
      if (write && loading) $error("the input is written before the lanes have it");
      if (program_job_valid && decoding) $error("the program and the decoder both give jobs");
      if (mover_ready && sampler_ready) $error("the sampler and the mover both take the payload");
      if (mover_digest_ready && sampling) $error("the mover takes the sampler's draws");
      if (flush && parcel_valid && parcel.hash) $error("a message is sent to a flushed sponge");
    end
  end
`endif

endmodule
