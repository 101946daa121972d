// Sums of products in Z_8192[x]/(x^256 + 1): operand memories, a queue of jobs, the Karatsuba
// datapath, the accumulators and a queue of results. Both Saber cores are built round it.
//
// A job multiplies the polynomials in two slots and adds the product to an accumulator; jobs start
// 3^(8 - KernelLevels) cycles apart. A job counts in pending_o, and its slots must not be written,
// until its operands have been read, halfway through. At most ASlots jobs may be pending. The sum
// that a last job completes leaves on the result stream, Lanes coefficients at a time.
module saber_engine #(
    parameter int KernelLevels = 4,
    parameter int Lanes = 4,  // coefficients in a write of a, and in a beat of the result
    parameter int SecretLanes = 16,
    parameter int ASlots = 2,
    parameter int SSlots = 2,
    parameter int Sums = 1,
    localparam int ASlotBits = $clog2(ASlots),
    localparam int SSlotBits = $clog2(SSlots),
    localparam int SumBits = Sums > 1 ? $clog2(Sums) : 1,
    localparam int AAddrBits = ASlotBits + $clog2(saber_pkg::Degree / Lanes),
    localparam int SAddrBits = SSlotBits + $clog2(saber_pkg::Degree / SecretLanes)
) (
    input  wire                                          clk_i,
    input  wire                                          rst_i,
    input  wire                                          a_write_i,
    input  wire  [                        AAddrBits-1:0] a_addr_i,
    input  wire  [        Lanes*saber_pkg::CoefBits-1:0] a_data_i,
    input  wire                                          s_write_i,
    input  wire  [                        SAddrBits-1:0] s_addr_i,
    input  wire  [SecretLanes*saber_pkg::SecretBits-1:0] s_data_i,
    input  wire                                          job_push_i,
    input  wire  [                        ASlotBits-1:0] job_a_slot_i,
    input  wire  [                        SSlotBits-1:0] job_s_slot_i,
    input  wire  [                          SumBits-1:0] job_sum_i,
    input  wire                                          job_first_i,
    input  wire                                          job_last_i,
    output logic [                          ASlotBits:0] pending_o,
    output logic                                         result_valid_o,
    input  wire                                          result_ready_i,
    output logic [        Lanes*saber_pkg::CoefBits-1:0] result_data_o,
    output logic                                         result_last_o
);

  localparam int Digits = saber_pkg::Levels - KernelLevels;
  localparam int BlockLanes = 2 ** KernelLevels;
  // A result holds its place from the start of its last job until it has left: for more than two
  // periods at 81 cycles a product, and for less on the smaller kernels.
  localparam int Results = KernelLevels == 4 ? 4 : 2;

  if (KernelLevels > 4 || BlockLanes < Lanes) begin : g_bad_levels
    $error("saber_engine: KernelLevels must be from log2(Lanes) to 4");
  end

  typedef struct packed {
    logic [SumBits-1:0] sum;
    logic first;
    logic last;
  } target_t;

  typedef struct packed {
    logic [ASlotBits-1:0] a_slot;
    logic [SSlotBits-1:0] s_slot;
    target_t target;
  } job_t;

  job_t next, job_q;
  saber_pkg::digit_t [Digits-1:0] digits;
  saber_pkg::coef_t [BlockLanes-1:0] a, terms, block;
  logic [BlockLanes*saber_pkg::SecretBits-1:0] s;
  logic [Digits-1:0] middle, high;
  logic [$clog2(Results):0] owed_q;
  logic [$clog2(saber_pkg::Degree/Lanes)-1:0] beat_q;
  logic [$clog2(Results)+Digits:0] unused_level;
  logic busy, no_room, start, reading, terms_start, block_valid, promised, delivered;
  logic waiting, unused_ready;

  always_comb begin
    for (int k = 0; k < Digits; k++) begin
      middle[k] = (digits[k] & saber_pkg::Middle) != '0;
      high[k]   = (digits[k] & saber_pkg::High) != '0;
    end
  end

  assign no_room = next.target.last && owed_q[$clog2(Results)];
  assign start = waiting && (!busy || &high) && !no_room;
  assign reading = busy && high == '0;
  assign result_last_o = &beat_q;
  assign promised = start && next.target.last;
  assign delivered = result_valid_o && result_ready_i && result_last_o;

  always_ff @(posedge clk_i) begin
    if (start) job_q <= next;
    if (promised != delivered) owed_q <= promised ? owed_q + 1'b1 : owed_q - 1'b1;
    if (result_valid_o && result_ready_i) beat_q <= beat_q + 1'b1;
    if (rst_i) {owed_q, beat_q} <= '0;
  end

  pqc_fifo #(
      .Width($bits(job_t)),
      .Depth(ASlots)
  ) u_jobs (
      .clk_i,
      .rst_i,
      .in_valid_i (job_push_i),
      .in_ready_o (unused_ready),
      .in_data_i  ({job_a_slot_i, job_s_slot_i, job_sum_i, job_first_i, job_last_i}),
      .out_valid_o(waiting),
      .out_ready_i(&middle),
      .out_data_o (next),
      .count_o    (pending_o)
  );

  saber_steps #(
      .Digits(Digits)
  ) u_steps (
      .clk_i,
      .rst_i,
      .start_i (start),
      .busy_o  (busy),
      .digits_o(digits)
  );

  saber_buffer #(
      .Bits      (saber_pkg::CoefBits),
      .Slots     (ASlots),
      .WriteLanes(Lanes),
      .ReadLanes (BlockLanes)
  ) u_a (
      .clk_i,
      .wr_en_i  (a_write_i),
      .wr_addr_i(a_addr_i),
      .wr_data_i(a_data_i),
      .rd_en_i  (reading),
      .rd_addr_i({job_q.a_slot, middle}),
      .rd_data_o(a)
  );

  saber_buffer #(
      .Bits      (saber_pkg::SecretBits),
      .Slots     (SSlots),
      .WriteLanes(SecretLanes),
      .ReadLanes (BlockLanes)
  ) u_s (
      .clk_i,
      .wr_en_i  (s_write_i),
      .wr_addr_i(s_addr_i),
      .wr_data_i(s_data_i),
      .rd_en_i  (reading),
      .rd_addr_i({job_q.s_slot, middle}),
      .rd_data_o(s)
  );

  saber_karatsuba #(
      .KernelLevels(KernelLevels)
  ) u_karatsuba (
      .clk_i,
      .rst_i,
      .start_i (start),
      .digits_i(digits),
      .a_i     (a),
      .s_i     (s),
      .start_o (terms_start),
      .terms_o (terms)
  );

  saber_accumulator #(
      .Digits(Digits),
      .Sums  (Sums)
  ) u_accumulator (
      .clk_i,
      .rst_i,
      .start_i(terms_start),
      .sum_i  (job_q.target.sum),
      .first_i(job_q.target.first),
      .last_i (job_q.target.last),
      .data_i (terms),
      .valid_o(block_valid),
      .data_o (block)
  );

  saber_queue #(
      .Width(BlockLanes * saber_pkg::CoefBits),
      .Depth(Results << Digits),
      .Parts(BlockLanes / Lanes),
      .Block(1'b0)
  ) u_results (
      .clk_i,
      .rst_i,
      .rewind_i   (1'b0),
      .in_valid_i (block_valid),
      .in_data_i  (block),
      .level_o    (unused_level),
      .out_valid_o(result_valid_o),
      .out_ready_i(result_ready_i),
      .out_data_o (result_data_o)
  );

endmodule
