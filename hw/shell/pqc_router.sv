// Hands each command to its core, and ends the reply with the trailer.
//
// A header costs one cycle once its core is ready. A change of core waits until the previous one
// is idle, so replies keep the order of their commands. A refused header lets the earlier commands
// finish; a broken payload stops the core where it is. The cores are held in reset while the
// trailer goes out, so nothing that one transfer configures reaches the next.
//
// A core's ready decides within the cycle whether the request moves, so everything else that goes
// into that decision is a flip-flop: pqc_parser's marks, open_q and draining_q.
module pqc_router #(
    parameter int Slots = 2
) (
    input  wire                 clk_i,
    input  wire                 rst_i,
    // Request and reply, each behind one register slice.
    input  wire                 req_valid_i,
    output logic                req_ready_o,
    input  wire                 req_header_i,   // pqc_parser's marks
    input  wire  [   Slots-1:0] req_slot_i,
    input  wire                 req_payload_i,
    input  wire                 req_ends_i,
    input  wire                 req_last_i,
    output logic                rsp_valid_o,
    input  wire                 rsp_ready_i,
    output logic [        63:0] rsp_data_o,
    output logic                rsp_last_o,
    // The cores. They read headers and payloads straight from the request's register slice.
    output logic                core_rst_o,
    output logic [   Slots-1:0] cmd_valid_o,
    input  wire  [   Slots-1:0] cmd_ready_i,
    input  wire  [ 3*Slots-1:0] cmd_status_i,
    output logic [   Slots-1:0] in_valid_o,
    input  wire  [   Slots-1:0] in_ready_i,
    input  wire  [   Slots-1:0] in_error_i,
    input  wire  [   Slots-1:0] out_valid_i,
    output logic [   Slots-1:0] out_ready_o,
    input  wire  [64*Slots-1:0] out_data_i,
    input  wire  [   Slots-1:0] idle_i
);

  if (Slots < 2) begin : g_bad_slots
    $error("pqc_router needs at least two slots");
  end

  localparam int SlotBits = $clog2(Slots);
  // A transfer begins at the first core after pqc_info, which saves most of them a change of core.
  localparam int FirstSlot = 1;
  localparam logic [15:0] TrailerMagic = 16'h5154;
  // The counter starts at the cycles that it cannot see: one in each register slice, and its own.
  localparam logic [39:0] HiddenCycles = 40'd3;

  // A transfer is in one of four phases, in this order.
  logic [Slots-1:0] open_q;  // words go to this core: slot_q, one-hot
  logic draining_q;  // after an error, words are dropped up to TLAST
  logic finishing_q;  // the core sends what it owes
  logic trailer_q;  // rsp_last_o says which of the two words

  logic [SlotBits-1:0] slot_q, addressed;
  logic [Slots-1:0] willing, refusing;
  logic [2:0] status_q, status;
  logic [23:0] index_q;
  logic [39:0] cycles_q;
  logic offered, stray, change, taken, refused, ended, finished, done, started_q, retired_q;

  always_comb begin
    addressed = '0;
    for (int i = 0; i < Slots; i++) if (req_slot_i[i]) addressed |= SlotBits'(i);
  end

  for (genvar i = 0; i < Slots; i++) begin : g_slot
    assign cmd_valid_o[i] = open_q[i] && req_valid_i && req_slot_i[i];
    assign in_valid_o[i] = open_q[i] && req_valid_i && req_payload_i;
    assign out_ready_o[i] = slot_q == SlotBits'(i) && !trailer_q && rsp_ready_i;
    assign willing[i] = open_q[i] &&
        (req_slot_i[i] && cmd_ready_i[i] || req_payload_i && in_ready_i[i]);
    assign refusing[i] = req_header_i ? cmd_status_i[3*i+:3] != pqc_pkg::StatusOk : in_error_i[i];
  end

  assign req_ready_o = draining_q || willing != '0;

  assign offered = req_valid_i && open_q != '0;
  // A header for no core, or a payload word whose TLAST is early.
  assign stray = offered && req_slot_i == '0 && !req_payload_i;
  assign change = offered && (req_slot_i & ~open_q) != '0 && idle_i[slot_q];
  assign taken = req_valid_i && willing != '0;
  assign refused = req_valid_i && (willing & refusing) != '0;
  assign ended = req_valid_i && req_ready_o && req_last_i;
  // A core whose payload broke off would never become idle.
  assign finished = finishing_q && (idle_i[slot_q] || status_q == pqc_pkg::StatusEarlyLast ||
      status_q == pqc_pkg::StatusBadPayload);
  assign done = rsp_last_o && rsp_ready_i;

  always_comb begin
    if (refused) status = req_header_i ? cmd_status_i[3*slot_q+:3] : pqc_pkg::StatusBadPayload;
    else if (stray && req_header_i) status = pqc_pkg::StatusBadCore;
    else if (stray || ended && !req_ends_i) status = pqc_pkg::StatusEarlyLast;
    else status = pqc_pkg::StatusOk;
  end

  assign rsp_valid_o = trailer_q || out_valid_i[slot_q];

  always_comb begin
    if (rsp_last_o) rsp_data_o = {24'd0, cycles_q};
    else if (trailer_q) rsp_data_o = {TrailerMagic, 13'd0, status_q, 8'd0, index_q};
    else rsp_data_o = out_data_i[64*slot_q+:64];
  end

  always_ff @(posedge clk_i) begin
    if (change) slot_q <= addressed;
    open_q      <= stray || refused || ended ? '0 : change ? req_slot_i : open_q;
    draining_q  <= (draining_q || stray || refused) && !ended;
    finishing_q <= ended || finishing_q && !finished;
    if (finished) trailer_q <= 1'b1;
    if (trailer_q && rsp_ready_i) rsp_last_o <= 1'b1;
    core_rst_o <= rst_i || finished || trailer_q && !done;

    if (open_q != '0) status_q <= status;
    // Counting a cycle late keeps the cores' checks away from the counter's enable.
    retired_q <= taken && req_ends_i && !refused;
    if (retired_q) index_q <= index_q + 1'b1;
    if (req_valid_i) started_q <= 1'b1;
    if (req_valid_i || started_q) cycles_q <= cycles_q + 1'b1;

    if (rst_i || done) begin
      slot_q   <= SlotBits'(FirstSlot);
      open_q   <= Slots'(1 << FirstSlot);
      status_q <= pqc_pkg::StatusOk;
      cycles_q <= HiddenCycles;
      {draining_q, finishing_q, trailer_q, rsp_last_o, retired_q, index_q, started_q} <= '0;
    end
  end

endmodule
