// Core `montgomery`: modular products and powers for any odd modulus of up to Width bits.
// The commands are in docs/cores/montgomery.md. Split is 0 for four parts and 1 for deep.
//
// Products run at the speed of the stream, 2 * Words cycles each; a result leaves
// montgomery_pkg::pipeline_cycles + 2 cycles after its last word came.
// Limits: Width is a multiple of 16 from 32 (96 if deep) to 512.
module montgomery_core #(
    parameter int Width = 256,
    parameter int Split = 0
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

  if (Split != 0 && Split != 1) begin : g_bad_split
    $error("montgomery_core: Split must be 0 or 1");
  end

  localparam bit Deep = Split == 1;
  localparam int Words = montgomery_pkg::ceil_div(Width, 64);
  localparam int Cycles = montgomery_pkg::pipeline_cycles(Width, Deep);

  localparam logic [7:0] OpModulus = 8'd1;
  localparam logic [7:0] OpMontgomery = 8'd2;
  localparam logic [7:0] OpMultiply = 8'd3;
  localparam logic [7:0] OpPower = 8'd4;

  // What becomes of a result.
  typedef struct packed {
    logic reply;
    logic again;  // multiply it by R^2
    logic keep;   // in montgomery_power, at the address
    logic [4:0] address;
  } tag_t;

  logic [Width-1:0] modulus, inverse, r_squared, stream_a, stream_b, power_a, power_b, a, b, result;
  logic [4:0] power_address;
  logic [3:0] lane_q;
  logic [2:0] word_q;
  logic [1:0] operand_q;
  logic setup_q, multiply_q, power_q, share_a_q, share_b_q, has_modulus_q, has_r_squared_q;
  logic first_item_q, pending_q, closing_q;
  logic taken, word_last, item_last, free, room, empty, launch, start, done, again;
  logic power_busy, power_valid, power_ready, power_issue, power_first, power_last, power_keep;
  tag_t tag, result_tag;

  // Headers.

  always_comb begin
    cmd_status_o = pqc_pkg::StatusOk;
    if (cmd_op_i == OpModulus) begin
      if (cmd_arg_i != '0) cmd_status_o = pqc_pkg::StatusBadArg;
      else if (cmd_len_i != 24'(2 * Words) && cmd_len_i != 24'(3 * Words))
        cmd_status_o = pqc_pkg::StatusBadLength;
    end else if (cmd_op_i == OpMontgomery || cmd_op_i == OpMultiply || cmd_op_i == OpPower) begin
      if (cmd_arg_i[23:2] != '0 || &cmd_arg_i[1:0]) cmd_status_o = pqc_pkg::StatusBadArg;
      else if (cmd_len_i == '0) cmd_status_o = pqc_pkg::StatusBadLength;
      else if (cmd_op_i == OpMontgomery ? !has_modulus_q : !has_r_squared_q)
        cmd_status_o = pqc_pkg::StatusBadOrder;
    end else begin
      cmd_status_o = pqc_pkg::StatusBadOpcode;
    end
  end

  assign idle_o      = empty && !pending_q && !power_busy;
  assign cmd_ready_o = idle_o;

  // Payloads. An item is a then b; after the first item, a shared operand is left out.

  assign taken       = in_valid_i && in_ready_o;
  assign word_last   = word_q == 3'(Words - 1);
  assign item_last   = word_last && (operand_q[0] || (share_b_q && !first_item_q));
  assign in_ready_o  = !power_busy && (!pending_q || (launch && !power_q));
  assign in_error_o  = setup_q ? operand_q == '0 && word_q == '0 && !in_data_i[0]
                               : in_last_i && !item_last;

  always_ff @(posedge clk_i) begin
    if (launch) begin
      pending_q <= 1'b0;
      lane_q    <= lane_q + 1'b1;
    end
    if (taken) begin
      word_q <= word_last ? '0 : word_q + 1'b1;
      if (word_last) operand_q <= operand_q + 1'b1;
      if (item_last && !setup_q) begin
        operand_q    <= {1'b0, share_a_q};
        first_item_q <= 1'b0;
        pending_q    <= 1'b1;
        closing_q    <= in_last_i;
      end
      if (setup_q) begin
        has_modulus_q   <= 1'b1;
        has_r_squared_q <= operand_q[1];
      end
    end
    if (cmd_valid_i && cmd_ready_o) begin
      setup_q      <= cmd_op_i == OpModulus;
      multiply_q   <= cmd_op_i == OpMultiply;
      power_q      <= cmd_op_i == OpPower;
      share_a_q    <= cmd_arg_i[0];
      share_b_q    <= cmd_arg_i[1];
      first_item_q <= 1'b1;
      operand_q    <= '0;
      word_q       <= '0;
      lane_q       <= '0;
    end
    if (rst_i) begin
      pending_q       <= 1'b0;
      has_modulus_q   <= 1'b0;
      has_r_squared_q <= 1'b0;
    end
  end

  // The payload's operands in order: M, M^-1 and R^2 for OpModulus, or else a and b.
  logic [Width-1:0] operands[5];

  for (genvar i = 0; i < 5; i++) begin : g_operand
    localparam bit Setup = i < 3;
    localparam logic [1:0] Place = 2'(i % 3);

    montgomery_operand #(
        .Width(Width)
    ) u_operand (
        .clk_i,
        .write_i(taken && setup_q == Setup && operand_q == Place),
        .word_i (word_q),
        .data_i (in_data_i),
        .value_o(operands[i])
    );
  end

  assign modulus     = operands[0];
  assign inverse     = operands[1];
  assign r_squared   = operands[2];
  assign stream_a    = operands[3];
  assign stream_b    = operands[4];

  // Issue. An item launches a * b, or for a power a * R^2. The second product of OpMultiply has
  // had its cycles booked by the first.

  assign launch      = pending_q && free && room;
  assign start       = launch && power_q && (closing_q || &lane_q);
  assign power_ready = free && room;
  assign power_issue = power_valid && power_ready;
  assign again       = done && result_tag.again;

  always_comb begin
    tag.address = power_valid ? power_address : {lane_q, 1'b0};
    if (power_valid) begin
      a = power_first ? Width'(1) : power_a;
      b = power_first ? r_squared : power_last ? Width'(1) : power_b;
      {tag.reply, tag.again, tag.keep} = {power_last, 1'b0, power_keep};
    end else if (again) begin
      a = result;
      b = r_squared;
      {tag.reply, tag.again, tag.keep} = 3'b100;
    end else begin
      a = stream_a;
      b = power_q ? r_squared : stream_b;
      {tag.reply, tag.again, tag.keep} = {!multiply_q && !power_q, multiply_q, power_q};
    end
  end

  montgomery_slots #(
      .Pass (montgomery_pkg::pass_cycles(Width, Deep)),
      .Again(Cycles)
  ) u_slots (
      .clk_i,
      .rst_i,
      .twice_i(multiply_q),
      .free_o (free),
      .take_i (launch || power_issue)
  );

  montgomery_pipeline #(
      .Width  (Width),
      .Deep   (Deep),
      .TagBits($bits(tag_t))
  ) u_pipeline (
      .clk_i,
      .rst_i,
      .modulus_i(modulus),
      .inverse_i(inverse),
      .issue_i  (launch || power_issue || again),
      .a_i      (a),
      .b_i      (b),
      .tag_i    (tag),
      .done_o   (done),
      .result_o (result),
      .tag_o    (result_tag)
  );

  montgomery_power #(
      .Width (Width),
      .Cycles(Cycles)
  ) u_power (
      .clk_i,
      .rst_i,
      .load_i         (taken && power_q && operand_q[0]),
      .load_lane_i    (lane_q),
      .load_word_i    (word_q),
      .load_data_i    (in_data_i),
      .shared_i       (share_b_q),
      .start_i        (start),
      .busy_o         (power_busy),
      .valid_o        (power_valid),
      .ready_i        (power_ready),
      .a_o            (power_a),
      .b_o            (power_b),
      .first_o        (power_first),
      .last_o         (power_last),
      .keep_o         (power_keep),
      .address_o      (power_address),
      .write_i        (done && result_tag.keep),
      .write_address_i(result_tag.address),
      .write_data_i   (result)
  );

  montgomery_replies #(
      .Width(Width)
  ) u_replies (
      .clk_i,
      .rst_i,
      .room_o  (room),
      .empty_o (empty),
      .book_i  ((launch && !power_q) || (power_issue && power_last)),
      .push_i  (done && result_tag.reply),
      .result_i(result),
      .out_valid_o,
      .out_ready_i,
      .out_data_o
  );

endmodule
