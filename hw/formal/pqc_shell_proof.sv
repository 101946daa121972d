// The properties of pqc_shell, for any input streams and any cores. docs/protocol.md lists them.
//
// The two register slices are proved to be queues. Between them, a second reading of the protocol
// follows the words that leave the request queue and says what the cores and the reply queue must
// see. Every port is an input, so the solver drives it.
module pqc_shell_proof #(
    parameter int Slots = 3,
    parameter logic [8*Slots-1:0] CoreIds = 24'h050100
) (
    input wire                clk,
    input wire                rst_n,
    input wire                s_valid,
    input wire [        63:0] s_data,
    input wire                s_last,
    input wire                m_ready,
    input wire [   Slots-1:0] cmd_ready,
    input wire [ 3*Slots-1:0] cmd_status,
    input wire [   Slots-1:0] in_ready,
    input wire [   Slots-1:0] in_error,
    input wire [   Slots-1:0] out_valid,
    input wire [64*Slots-1:0] out_data,
    input wire [   Slots-1:0] idle,
    input wire [   Slots-1:0] unfinished
);

  logic rst, s_ready, m_valid, m_last, core_rst, in_last;
  logic [63:0] m_data, word;
  logic [Slots-1:0] cmd_valid, in_valid, out_ready, owes;

  assign rst = !rst_n;

  pqc_shell #(
      .Slots  (Slots),
      .CoreIds(CoreIds)
  ) dut (
      .clk_i       (clk),
      .rst_ni      (rst_n),
      .s_valid_i   (s_valid),
      .s_ready_o   (s_ready),
      .s_data_i    (s_data),
      .s_last_i    (s_last),
      .m_valid_o   (m_valid),
      .m_ready_i   (m_ready),
      .m_data_o    (m_data),
      .m_last_o    (m_last),
      .core_rst_o  (core_rst),
      .word_o      (word),
      .cmd_valid_o (cmd_valid),
      .cmd_ready_i (cmd_ready),
      .cmd_status_i(cmd_status),
      .in_valid_o  (in_valid),
      .in_ready_i  (in_ready),
      .in_last_o   (in_last),
      .in_error_i  (in_error),
      .out_valid_i (out_valid),
      .out_ready_o (out_ready),
      .out_data_i  (out_data),
      .idle_i      (idle)
  );

  // The one assumption about the host: it starts in reset, and each reset lasts four cycles.

  logic [2:0] reset_left_q = 3'd4;
  logic was_reset_q = 1'b1;

  always_ff @(posedge clk) begin
    was_reset_q <= rst;
    if (rst && !was_reset_q) reset_left_q <= 3'd3;
    else if (reset_left_q != 0) reset_left_q <= reset_left_q - 1'b1;
  end

  always_comb assume (reset_left_q == 0 || rst);

  // The AXI-Stream ports.

  logic [1:0] requests_queued, replies_queued;

  pqc_queue_check #(
      .Width(Slots + 68)
  ) request (
      .clk_i      (clk),
      .rst_i      (rst),
      .in_valid_i (s_valid),
      .in_ready_i (s_ready),
      .in_data_i  ({s_last, dut.s_header, dut.s_slot, dut.s_payload, dut.s_ends, s_data}),
      .out_valid_i(dut.req_valid),
      .out_ready_i(dut.req_ready),
      .out_data_i ({dut.req_last, dut.req_header, dut.req_slot, dut.req_payload, in_last, word}),
      .spare_i    (dut.u_request.spare_q),
      .lasts_o    (requests_queued)
  );

  pqc_queue_check reply (
      .clk_i      (clk),
      .rst_i      (rst),
      .in_valid_i (dut.rsp_valid),
      .in_ready_i (dut.rsp_ready),
      .in_data_i  ({dut.rsp_last, dut.rsp_data}),
      .out_valid_i(m_valid),
      .out_ready_i(m_ready),
      .out_data_i ({m_last, m_data}),
      .spare_i    (dut.u_reply.spare_q),
      .lasts_o    (replies_queued)
  );

  pqc_hold_check reply_port (
      .clk_i  (clk),
      .rst_i  (rst),
      .valid_i(m_valid),
      .ready_i(m_ready),
      .data_i ({m_last, m_data})
  );

  always_comb begin
    quiet_in_reset : assert (!rst || !(m_valid || s_ready));
    quiet_after_reset : assert (!was_reset_q || !m_valid);
  end

  // The second reading of the protocol. It reads only `last` and `word` of an entry.

  typedef struct packed {
    logic last, header;
    logic [Slots-1:0] slot;
    logic payload, ends;
    logic [63:0] word;
  } entry_t;

  logic [23:0] left_q;  // payload words that the current command still has to get
  logic [23:0] index_q;  // commands of this transfer that were handed over whole
  logic [2:0] status_q;  // the first error of this transfer
  logic ended_q;  // the request's TLAST has been read
  logic half_q;  // the trailer's first word has been sent
  logic [Slots-1:0] owner_q;  // the core that was given the latest header
  logic [2:0] open_q;  // TLASTs that went in at the port, less those that came out
  logic [Slots-1:0] addressed, cmd_taken, in_taken, out_taken;
  logic [2:0] answer;
  logic [63:0] result;
  logic pop, push, last, sound, header, payload, cut, broken, trailer;

  assign pop       = dut.req_valid && dut.req_ready;
  assign push      = dut.rsp_valid && dut.rsp_ready;
  assign last      = dut.req_last;
  assign cmd_taken = cmd_valid & cmd_ready;
  assign in_taken  = in_valid & in_ready;
  assign out_taken = out_valid & out_ready;
  assign sound     = status_q == pqc_pkg::StatusOk;
  assign header    = pop && sound && left_q == 0;
  assign payload   = pop && sound && left_q != 0;
  assign cut       = last && left_q > 1;
  assign broken    = status_q == pqc_pkg::StatusEarlyLast || status_q == pqc_pkg::StatusBadPayload;
  assign trailer   = push && out_taken == 0;

  always_comb begin
    answer = pqc_pkg::StatusBadCore;
    result = '0;
    for (int i = 0; i < Slots; i++) begin
      addressed[i] = word[63:56] == CoreIds[8*i+:8];
      if (addressed[i]) answer = cmd_status[3*i+:3];
      if (out_taken[i]) result = out_data[64*i+:64];
    end
  end

  function automatic logic [23:0] left_after(input logic [23:0] left, input entry_t entry);
    return entry.last ? '0 : left == 0 ? entry.word[23:0] : left - 1'b1;
  endfunction

  always_ff @(posedge clk) begin
    if (pop) left_q <= left_after(left_q, request.first_q);
    if (header) begin
      if (addressed != 0) owner_q <= addressed;
      if (answer != pqc_pkg::StatusOk) status_q <= answer;
      else if (word[23:0] == 0) index_q <= index_q + 1'b1;
      else if (last) status_q <= pqc_pkg::StatusEarlyLast;
    end
    if (payload) begin
      if (cut) status_q <= pqc_pkg::StatusEarlyLast;
      else if ((in_error & owner_q) != 0) status_q <= pqc_pkg::StatusBadPayload;
      else if (left_q == 1) index_q <= index_q + 1'b1;
    end
    if (pop && last) ended_q <= 1'b1;
    if (trailer) half_q <= 1'b1;
    if (rst || (trailer && half_q)) {left_q, index_q, status_q, ended_q, half_q, owner_q} <= '0;
    open_q <= open_q + 3'(s_valid && s_ready && s_last) - 3'(m_valid && m_ready && m_last);
    if (rst) open_q <= '0;
  end

  for (genvar i = 0; i < Slots; i++) begin : g_core
    pqc_any_core core (
        .clk_i       (clk),
        .rst_i       (core_rst),
        .took_i      (cmd_taken[i] || in_taken[i]),
        .in_valid_i  (in_valid[i]),
        .out_valid_i (out_valid[i]),
        .idle_i      (idle[i]),
        .unfinished_i(unfinished[i]),
        .owes_o      (owes[i])
    );
  end

  pqc_hold_check #(
      .Width(2 * Slots + 64)
  ) core_port (
      .clk_i  (clk),
      .rst_i  (rst),
      .valid_i({cmd_valid, in_valid} != 0),
      .ready_i({cmd_taken, in_taken} != 0),
      .data_i ({cmd_valid, in_valid, word})
  );

  always_comb begin
    if (!rst) begin
      // Each command reaches its core once and whole, and nothing else reaches a core.
      header_given_once : assert (cmd_taken == (header ? addressed : '0));
      payload_given_once : assert (in_taken == (payload && !cut ? owner_q : '0));
      payload_end_marked : assert (in_valid == 0 || in_last == (left_q == 1));
      nothing_given_in_reset : assert (!core_rst || {cmd_valid, in_valid} == 0);
      transfers_do_not_mix : assert (!(ended_q && pop));

      // Only the core with the latest header can owe or reply, so replies keep their order.
      replies_in_order : assert (((owes | out_taken) & ~owner_q) == 0);
      reply_passed_on :
      assert (out_taken == 0 || (push && !dut.rsp_last && dut.rsp_data == result));
      trailer_not_split : assert (!half_q || out_taken == 0);

      // One trailer a transfer, after every reply, with the right status and index.
      trailer_after_request : assert (!trailer || ended_q);
      trailer_after_replies : assert (!trailer || owes == 0 || broken);
      trailer_ends_in_last : assert (!trailer || dut.rsp_last == half_q);
      trailer_resets_cores : assert (!trailer || core_rst);
      trailer_status :
      assert (!trailer || half_q || dut.rsp_data == {16'h5154, 13'd0, status_q, 8'd0, index_q});
      one_last_a_transfer :
      assert (open_q == 3'(requests_queued) + 3'(ended_q) + 3'(replies_queued));
    end
  end

  // Progress: the shell never waits by itself. While it has work, the reply queue has room and the
  // cores are ready (and idle, unless the payload broke off), a word moves every second cycle.

  logic waiting, waited_q;

  assign waiting = !rst && (dut.req_valid || ended_q) && dut.rsp_ready && &cmd_ready && &in_ready &&
      (&idle || broken) && !pop && !push;

  always_ff @(posedge clk) waited_q <= waiting;

  always_comb never_stuck : assert (was_reset_q || !(waiting && waited_q));

  // How the shell's registers match the second reading. The induction needs these.

  function automatic logic well_marked(input logic [23:0] left, input entry_t entry);
    logic [Slots-1:0] named;
    for (int i = 0; i < Slots; i++) named[i] = left == 0 && entry.word[63:56] == CoreIds[8*i+:8];
    return entry.header == (left == 0) && entry.slot == named &&
        entry.payload == (left == 1 || left > 1 && !entry.last) &&
        entry.ends == (left == 0 ? entry.word[23:0] == 0 : left == 1);
  endfunction

  logic [23:0] left_at_second, left_at_port;
  logic [Slots-1:0] slot;
  logic open, draining, finishing, sending;
  logic doomed;  // the router has seen an error in a word that it has yet to read

  assign left_at_second = request.count_q > 0 ? left_after(left_q, request.first_q) : left_q;
  assign left_at_port =
      request.count_q > 1 ? left_after(left_at_second, request.second_q) : left_at_second;
  assign slot = Slots'(1) << dut.u_router.slot_q;
  assign open = dut.u_router.open_q != 0;
  assign draining = dut.u_router.draining_q;
  assign finishing = dut.u_router.finishing_q;
  assign sending = dut.u_router.trailer_q;
  assign doomed = draining && sound;

  always_comb begin
    reset_is_short : assert (reset_left_q <= 4 && (reset_left_q == 0 || was_reset_q));
    if (!rst) begin
      if (request.count_q > 0) first_marked : assert (well_marked(left_q, request.first_q));
      if (request.count_q > 1) begin
        second_marked : assert (well_marked(left_at_second, request.second_q));
      end
      same_header : assert (dut.s_header == (left_at_port == 0));
      if (!dut.s_header) begin
        same_length : assert (dut.u_parser.left_q == left_at_port);
        same_last_word : assert (dut.u_parser.one_left_q == (left_at_port == 1));
      end
      same_index : assert (dut.u_router.index_q + 24'(dut.u_router.retired_q) == index_q);
      same_end : assert (ended_q == (finishing || sending) && (!ended_q || left_q == 0));
      same_half : assert (half_q == dut.rsp_last && (!half_q || sending));
      same_reset : assert (core_rst == (was_reset_q || sending));
      one_phase : assert (3'(open) + 3'(draining) + 3'(finishing) + 3'(sending) == 1);
      legal_slot : assert (slot != 0 && (owner_q & (owner_q - 1'b1)) == 0);
      same_owner : assert ((owes & ~slot) == 0);
      reset_has_begun : assert (!half_q || g_core[0].core.rst_q);
      if (sending) nothing_owed : assert ((owes == 0 || broken) && !dut.u_router.retired_q);
      if (open) begin
        open_to_the_owner :
        assert (sound && dut.u_router.open_q == slot && (left_q == 0 || owner_q == slot));
      end
      if (doomed) begin
        error_foreseen :
        assert (dut.req_valid && (left_q == 0 ? addressed == 0 : cut) && dut.u_router.status_q ==
                (left_q == 0 ? pqc_pkg::StatusBadCore : pqc_pkg::StatusEarlyLast));
      end else begin
        same_status : assert (dut.u_router.status_q == status_q);
      end
    end
  end

  // The cover run reaches each of these, so the assumptions leave room for real traffic.

  logic [Slots-1:0] replied_q;
  logic [1:0] answered_q;
  logic closing;

  assign closing = !rst && trailer && half_q;

  always_ff @(posedge clk) begin
    replied_q  <= rst || closing ? '0 : replied_q | out_taken;
    answered_q <= rst ? '0 : answered_q + 2'(m_valid && m_ready && m_last);
  end

  always_comb begin
    two_cores_reply : cover (closing && sound && index_q == 2 && replied_q[1:0] == 2'b11);
    bad_core : cover (closing && status_q == pqc_pkg::StatusBadCore && index_q == 1);
    refused_header : cover (closing && status_q == pqc_pkg::StatusBadArg);
    early_last : cover (closing && status_q == pqc_pkg::StatusEarlyLast && owes != 0);
    bad_payload : cover (closing && status_q == pqc_pkg::StatusBadPayload);
    overlap : cover (!rst && in_taken != 0 && out_taken != 0 && index_q == 1);
    both_queues_full : cover (!rst && !s_ready && !dut.rsp_ready);
    two_transfers : cover (!rst && answered_q == 2);
    reset_in_a_payload : cover (rst && !was_reset_q && left_q > 1 && owes != 0);
  end

endmodule
