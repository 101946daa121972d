// A command's ring products, in turn, with what is added to each and where it goes.
//
//   Message  v + u * y              to the decoder
//   Public   s = x + h * y          to the reply, or kept for the re-encryption
//   U        u = r1 + h * r2        to the reply, or compared with the ciphertext
//   V        v = code + e + s * r2  likewise
//
// A job loads its dense operand, as fast as that appears, and makes a pass over the words for every
// Lanes positions of the sparse one. Only the last pass needs the addends.
module hqc_products
  import hqc_pkg::*;
#(
    parameter int Lanes = 38
) (
    input  wire            clk_i,
    input  wire            rst_i,
    input  wire            start_i,
    input  wire  command_t command_i,
    input  wire  level_t   level_i,
    output logic           busy_o,
    input  wire            payload_valid_i,
    input  wire  [63:0]    payload_i,
    input  wire  [10:0]    received_i,
    input  wire            h_valid_i,
    input  wire  [63:0]    h_i,
    input  wire  sampled_t sampled_i,
    input  wire  [ 2:0]    lists_i,
    input  wire            code_ready_i,
    output logic           code_next_o,
    input  wire  [63:0]    code_i,           // two cycles after code_next_o
    // word_o is a word of the reply, of s or of the noisy codeword, as these say.
    output logic           reply_valid_o,
    output logic           s_valid_o,
    output logic           noisy_valid_o,
    output logic [63:0]    word_o,
    output logic [ 9:0]    s_words_o,
    output logic           differs_o         // from the ciphertext; final once busy_o falls
);

  // From an index to the word that the memories give for it, and from there to the rotator's.
  localparam int FetchLatency = 3;
  localparam int RotateLatency = 8;
  localparam int GapCycles = 3;

  typedef enum logic [2:0] {
    Message,
    Public,
    U,
    V,
    NoJob
  } job_e;

  typedef enum logic [2:0] {
    Idle,
    Setup,
    Load,
    Wait,
    Pass,
    Gap
  } state_e;

  job_e job_q, first_job, next_job;
  state_e state_q;
  logic decaps, decode, loads, loads_h, loads_s, cut, has_addend;
  logic [2:0] sparse, addend_list;
  logic [7:0] weight;

  assign decaps = command_i.op == OpDecaps;
  assign decode = command_i.op == OpDecode;

  always_comb begin
    if (command_i.op == OpKeygen) first_job = Public;
    else if (command_i.op == OpEncaps) first_job = V;
    else first_job = Message;

    // Encapsulation has s before h; decapsulation still has h in the rotator after Public.
    next_job = NoJob;
    if (job_q == V && !decaps) next_job = U;
    if (decaps) begin
      if (job_q == Message && !command_i.keep) next_job = Public;
      else if (job_q == Message || job_q == Public) next_job = U;
      else if (job_q == U) next_job = V;
    end
  end

  assign loads       = !decode && !(job_q == U && decaps && !command_i.keep);
  assign loads_h     = job_q == Public || job_q == U;
  assign loads_s     = job_q == V && decaps;
  assign cut         = job_q == Message || job_q == V;
  assign has_addend  = job_q != Message;
  assign sparse      = job_q == U || job_q == V ? ListR2 : ListY;
  assign addend_list = job_q == U ? ListR1 : job_q == V ? ListE : ListX;

  always_ff @(posedge clk_i) weight <= decode ? '0 : sparse == ListY ? level_i.w : level_i.wr;

  logic [10:0] loadable_q;
  logic [9:0] index_q, h_words_q;
  logic [1:0] gap_q;
  logic loading_q, first_q, last_q, complete_q, at_end_q;
  logic issue, offsets_ready, offsets_last, addend_ready, addends_ready;

  assign issue = state_q == Pass || state_q == Load && (at_end_q || 11'(index_q) < loadable_q);
  assign addends_ready = (addend_ready || !has_addend) && (code_ready_i || job_q != V) &&
      complete_q;

  always_ff @(posedge clk_i) begin
    if (loads_h) loadable_q <= 11'(h_words_q);
    else if (loads_s) loadable_q <= 11'(s_words_o);
    else loadable_q <= received_i > 11'(SeedWords) ? received_i - 11'(SeedWords) : '0;
    complete_q <= job_q != Message || received_i >= level_i.salt;

    if (issue) begin
      index_q  <= at_end_q ? '0 : index_q + 1'b1;
      at_end_q <= index_q == level_i.top;
    end
    gap_q <= state_q == Gap ? gap_q + 1'b1 : '0;

    case (state_q)
      Setup: begin
        {index_q, at_end_q, last_q} <= '0;
        {loading_q, first_q} <= {loads, 1'b1};
        if (loads) state_q <= Load;
        else state_q <= Wait;
      end
      Load, Pass: if (at_end_q) state_q <= Gap;
      Wait: begin
        if (offsets_ready && (addends_ready || !offsets_last)) begin
          last_q  <= offsets_last;
          state_q <= Pass;
        end
      end
      Gap: begin
        if (gap_q == 2'(GapCycles - 2)) begin
          {loading_q, first_q} <= {1'b0, loading_q};
          if (!last_q) state_q <= Wait;
          else if (next_job == NoJob) state_q <= Idle;
          else state_q <= Setup;
          if (last_q) job_q <= next_job;
        end
      end
      default: ;
    endcase

    if (start_i) begin
      job_q   <= first_job;
      state_q <= Setup;
    end
    if (rst_i) state_q <= Idle;
  end

  // The memories. Whatever a phase needs of them is summed into one word, fetched_q.
  logic [63:0] payload_word, h_word, s_word, sum_word, addend_word, fetched_q;
  logic [10:0] payload_address_q;
  logic [9:0] address_q, sum_address_q;
  logic with_payload_q, with_h_q, with_s_q, with_sum_q, with_addend_q, with_code_q, sum_valid_q;

  assign code_next_o = state_q == Pass && last_q && job_q == V;

  always_ff @(posedge clk_i) begin
    address_q <= index_q;
    payload_address_q <= 11'(index_q) + (cut && !loading_q ? level_i.second : 11'(SeedWords));

    with_h_q <= loading_q && loads_h;
    with_s_q <= loading_q && loads_s;
    with_payload_q <= loading_q ? !loads_h && !loads_s :
        last_q && (job_q == Message || decaps && job_q != Public);
    with_sum_q <= !loading_q && !first_q;
    with_addend_q <= last_q && has_addend;
    with_code_q <= last_q && job_q == V;

    fetched_q <= payload_word & {64{with_payload_q}} ^ h_word & {64{with_h_q}} ^
        s_word & {64{with_s_q}} ^ sum_word & {64{with_sum_q}} ^
        addend_word & {64{with_addend_q}} ^ code_i & {64{with_code_q}};

    if (h_valid_i) h_words_q <= h_words_q + 1'b1;
    if (s_valid_o) s_words_o <= s_words_o + 1'b1;
    if (start_i && !command_i.keep) {h_words_q, s_words_o} <= '0;
  end

  pqc_ram #(
      .Depth(2048)
  ) u_payload (
      .clk_i,
      .wr_en_i  (payload_valid_i),
      .wr_addr_i(received_i),
      .wr_data_i(payload_i),
      .rd_en_i  (1'b1),
      .rd_addr_i(payload_address_q),
      .rd_data_o(payload_word)
  );

  pqc_ram #(
      .Depth(1024)
  ) u_h (
      .clk_i,
      .wr_en_i  (h_valid_i),
      .wr_addr_i(h_words_q),
      .wr_data_i(h_i),
      .rd_en_i  (1'b1),
      .rd_addr_i(address_q),
      .rd_data_o(h_word)
  );

  pqc_ram #(
      .Depth(1024)
  ) u_s (
      .clk_i,
      .wr_en_i  (s_valid_o),
      .wr_addr_i(s_words_o),
      .wr_data_i(word_o),
      .rd_en_i  (1'b1),
      .rd_addr_i(address_q),
      .rd_data_o(s_word)
  );

  pqc_ram #(
      .Depth(1024)
  ) u_sum (
      .clk_i,
      .wr_en_i  (sum_valid_q),
      .wr_addr_i(sum_address_q),
      .wr_data_i(word_o),
      .rd_en_i  (1'b1),
      .rd_addr_i(address_q),
      .rd_data_o(sum_word)
  );

  hqc_addend u_addend (
      .clk_i,
      .rst_i,
      .sampled_i,
      .lists_i,
      .top_i   (level_i.top),
      .start_i (state_q == Setup && has_addend),
      .list_i  (addend_list),
      .weight_i(weight),
      .ready_o (addend_ready),
      .index_i (address_q),
      .word_o  (addend_word)
  );

  // What becomes of an index travels beside it.
  typedef struct packed {
    logic valid;
    logic top;
    logic sum;
    logic reply;
    logic s;
    logic noisy;
    logic compare;
  } fate_t;

  fate_t fate, fate_late;
  logic [63:0] rotated, fetched_late;
  logic [15:0] offset;
  logic [9:0] rotator_index;
  logic push, live, rotator_write, rotator_start, at_top, result, compare_q;

  assign at_top       = index_q == level_i.top;
  assign result       = state_q == Pass && last_q && !at_end_q && !(cut && at_top);
  assign fate.valid   = state_q != Idle;
  assign fate.top     = at_top;
  assign fate.sum     = state_q == Pass && !last_q && !at_end_q;
  assign fate.reply   = result && !decaps && !decode;
  assign fate.s       = result && job_q == Public;
  assign fate.noisy   = result && job_q == Message;
  assign fate.compare = result && decaps && (job_q == U || job_q == V);

  pqc_delay #(
      .Width(12),
      .Depth(FetchLatency)
  ) u_to_rotator (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i({state_q == Load && issue, state_q == Pass && index_q == '0, index_q}),
      .data_o({rotator_write, rotator_start, rotator_index})
  );

  hqc_offsets #(
      .Lanes(Lanes)
  ) u_offsets (
      .clk_i,
      .rst_i,
      .sampled_i,
      .lists_i,
      .n_i     (level_i.n),
      .start_i (state_q == Setup),
      .list_i  (sparse),
      .weight_i(weight),
      .taken_i (rotator_start),
      .ready_o (offsets_ready),
      .last_o  (offsets_last),
      .push_o  (push),
      .live_o  (live),
      .offset_o(offset)
  );

  hqc_rotator #(
      .Lanes(Lanes)
  ) u_rotator (
      .clk_i,
      .level_i,
      .push_i  (push),
      .live_i  (live),
      .offset_i(offset),
      .write_i (rotator_write),
      .start_i (rotator_start),
      .index_i (rotator_index),
      .data_i  (fetched_q),
      .sum_o   (rotated)
  );

  pqc_delay #(
      .Width(64),
      .Depth(RotateLatency)
  ) u_fetched (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(fetched_q),
      .data_o(fetched_late)
  );

  pqc_delay #(
      .Width($bits(fate_t)),
      .Depth(FetchLatency + RotateLatency)
  ) u_fate (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i(fate),
      .data_o(fate_late)
  );

  // The spare bits of a ciphertext's u stay in the comparison; the padding after them does not.
  always_ff @(posedge clk_i) begin
    if (fate_late.top) word_o <= rotated & level_i.bit_mask ^ fetched_late & level_i.byte_mask;
    else word_o <= rotated ^ fetched_late;
    sum_address_q <= sum_valid_q ? sum_address_q + 1'b1 : '0;
    {sum_valid_q, reply_valid_o, s_valid_o, noisy_valid_o, compare_q} <= {
      fate_late.sum, fate_late.reply, fate_late.s, fate_late.noisy, fate_late.compare
    };
    if (compare_q && word_o != '0) differs_o <= 1'b1;
    if (start_i) differs_o <= 1'b0;
    busy_o <= start_i || fate.valid || fate_late.valid;
    if (rst_i) {reply_valid_o, noisy_valid_o, busy_o} <= '0;
  end

endmodule
