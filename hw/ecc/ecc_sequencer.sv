// Runs ecc_program on up to 16 lanes: each instruction on every lane in turn, so that independent
// products keep the multiplier full. An operation reaches the datapath 2 cycles after it starts.
//
// A secret bit only changes addresses. The cycles depend on Width and the number of lanes alone.
module ecc_sequencer #(
    parameter int Width = 256,
    parameter bit Deep  = 1'b0
) (
    input  wire         clk_i,
    input  wire         rst_i,
    // Slots 0 to 15 take the lanes' scalars, and slot 16 takes p - 2.
    input  wire         load_i,
    input  wire  [ 4:0] load_slot_i,
    input  wire  [ 2:0] load_word_i,
    input  wire  [63:0] load_data_i,
    // Starts lanes 0 to last_lane_i. They all use lane 0's scalar or point if it is shared.
    input  wire         start_i,
    input  wire  [ 3:0] last_lane_i,
    input  wire         share_scalar_i,
    input  wire         share_point_i,
    output logic        busy_o,
    // Places in the queue of replies.
    input  wire         room_i,
    output logic        book_o,
    // To ecc_datapath.
    output logic        valid_o,
    output logic [ 1:0] op_o,
    output logic [ 8:0] to_o,
    output logic [ 8:0] a_o,
    output logic [ 8:0] b_o
);

  // Idle cycles after an operation until another may read its result.
  localparam int MulWait = montgomery_pkg::pipeline_cycles(Width, Deep) + 3;
  localparam int AddWait = 2 + 3;

  typedef struct packed {
    logic valid;
    logic [3:0] lane;
    logic [1:0] op;
    logic [4:0] to, a, b;
  } stage_t;

  ecc_pkg::instruction_t following, instruction_q;
  stage_t started_q, ready_q;
  logic [8:0] index_q;
  logic [6:0] address_q, next_q;
  logic [5:0] wait_q;
  logic [3:0] lane_q, last_lane_q;
  logic second_q, looping_q, swap_q;
  logic multiplies, emits, inverting, free, go, lane_done, advance, loop_ends, key_bit;

  function automatic logic [8:0] locate(logic [4:0] register, logic [3:0] lane, logic swap,
                                        logic share_point);
    logic common;
    common = register >= (share_point ? ecc_pkg::InX : ecc_pkg::RSquared);
    return {register ^ {3'd0, swap && register <= ecc_pkg::Z1, 1'b0}, common ? 4'd0 : lane};
  endfunction

  ecc_program u_program (
      .address_i    (next_q),
      .instruction_o(following)
  );

  montgomery_slots #(
      .Pass (montgomery_pkg::pass_cycles(Width, Deep)),
      .Again(0)
  ) u_slots (
      .clk_i,
      .rst_i,
      .twice_i(1'b0),
      .free_o (free),
      .take_i (go && multiplies)
  );

  montgomery_bits #(
      .Width(Width),
      .Slots(17)
  ) u_keys (
      .clk_i,
      .write_i     (load_i),
      .write_slot_i(load_slot_i),
      .write_word_i(load_word_i),
      .write_data_i(load_data_i),
      .read_i      (go),
      .read_slot_i (inverting ? 5'd16 : share_scalar_i ? 5'd0 : {1'b0, lane_q}),
      .read_index_i(index_q),
      .bit_o       (key_bit)
  );

  assign multiplies = instruction_q.op == ecc_pkg::Mul;
  assign emits = instruction_q.op == ecc_pkg::Emit;
  assign inverting = address_q == ecc_pkg::InvertFirst || address_q == ecc_pkg::InvertLast;
  assign go = busy_o && !(instruction_q.barrier && wait_q != '0) &&
      (emits ? room_i : !multiplies || free);
  assign lane_done = go && (!emits || second_q);
  assign advance = start_i || (lane_done && lane_q == last_lane_q && !emits);
  assign loop_ends = address_q == ecc_pkg::LadderLast || address_q == ecc_pkg::InvertLast;
  assign book_o = go && emits;

  assign valid_o = ready_q.valid;
  assign op_o = ready_q.op;
  assign to_o = locate(ready_q.to, ready_q.lane, swap_q, share_point_i);
  assign a_o = locate(ready_q.a, ready_q.lane, swap_q, share_point_i);
  assign b_o = locate(ready_q.b, ready_q.lane, swap_q, share_point_i);

  always_ff @(posedge clk_i) begin
    if (wait_q != '0) wait_q <= wait_q - 1'b1;
    if (go) begin
      wait_q                <= multiplies ? 6'(MulWait) : 6'(AddWait);
      second_q              <= emits && !second_q;
      instruction_q.barrier <= 1'b0;  // only the first lane waits
    end
    if (lane_done) begin
      lane_q <= lane_q == last_lane_q ? '0 : lane_q + 1'b1;
      if (emits && lane_q == last_lane_q) busy_o <= 1'b0;
    end
    if (advance) begin
      instruction_q <= following;
      address_q     <= next_q;
      if (next_q == ecc_pkg::LadderLast && index_q != '0) next_q <= ecc_pkg::LadderFirst;
      else if (next_q == ecc_pkg::InvertLast && index_q != '0) next_q <= ecc_pkg::InvertFirst;
      else next_q <= next_q + 1'b1;
      if (loop_ends) index_q <= index_q == '0 ? 9'(Width - 1) : index_q - 1'b1;
    end
    if (!busy_o) begin
      busy_o      <= start_i;
      last_lane_q <= last_lane_i;
      lane_q      <= '0;
      second_q    <= 1'b0;
      wait_q      <= '0;
      index_q     <= 9'(Width - 1);
    end
    if (rst_i || book_o) next_q <= '0;

    started_q.valid <= go;
    started_q.lane  <= lane_q;
    started_q.op    <= instruction_q.op;
    started_q.to    <= instruction_q.to;
    started_q.a     <= instruction_q.a | {4'd0, second_q};
    started_q.b     <= instruction_q.b;

    ready_q <= started_q;
    looping_q <= inverting ||
        (address_q >= ecc_pkg::LadderFirst && address_q <= ecc_pkg::LadderLast);
    swap_q <= looping_q && key_bit;
    if (rst_i) begin
      busy_o          <= 1'b0;
      started_q.valid <= 1'b0;
      ready_q.valid   <= 1'b0;
    end
  end

endmodule
