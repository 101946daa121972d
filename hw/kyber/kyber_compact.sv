// The paper's DSP-free engine: one polynomial in LUT RAM, which goes seven times round the loop
//
//   RAM -> realign -> butterflies -> realign -> RAM
//
// at 896 / Lanes cycles a transform. The NTT's last pass goes to the reply and leaves the write
// port to the next polynomial; the inverse's first pass comes from the payload and leaves the read
// port to the previous result. A stall on either stream stops the whole loop.
// Coefficients outside [0, Q) are refused.
module kyber_compact #(
    parameter int Lanes = 2,
    parameter bit Square = 1'b0,
    parameter bit Inverse = 1'b0
) (
    input  wire                     clk_i,
    input  wire                     rst_i,
    input  wire                     cmd_valid_i,
    output logic                    cmd_ready_o,
    input  wire              [ 7:0] cmd_op_i,
    input  wire              [23:0] cmd_arg_i,
    input  wire              [ 5:0] cmd_len_i,
    output pqc_pkg::status_e        cmd_status_o,
    input  wire                     in_valid_i,
    output logic                    in_ready_o,
    input  wire              [63:0] in_data_i,
    output logic                    in_error_o,
    output logic                    out_valid_o,
    input  wire                     out_ready_i,
    output logic             [63:0] out_data_o,
    output logic                    idle_o
);

  localparam int Width = 24 * Lanes;
  localparam int TimeBits = 8 - Lanes;
  localparam int Gap = 2 / Lanes;
  // When a word is at each point, in cycles since the sequencer named it.
  localparam int Read = 2;
  localparam int Aligned = Read + Gap + 1;
  localparam int Multiplied = Aligned + (Inverse ? 3 : 0);
  localparam int Computed = Multiplied + (Square ? 13 : 9);
  localparam int Written = Computed + Gap + 1;

  // Bit i of these is the sequencer's signal of i cycles ago.
  logic [Written:0] load, emit, crossed, second, odd;
  logic [Written:1] load_q, emit_q, crossed_q, second_q, odd_q;
  logic [TimeBits-1:0] read_addr, write_addr;
  logic [6:0] mark, late_mark;
  logic [Width-1:0] read, aligned, computed, written, result;
  logic [47:0] in_q, out_q;
  logic en, inverse, inverse_q, busy, full_q, need_q, used_q, give, whole, unused_taps;

  assign load[Written:1]    = load_q;
  assign emit[Written:1]    = emit_q;
  assign crossed[Written:1] = crossed_q;
  assign second[Written:1]  = second_q;
  assign odd[Written:1]     = odd_q;
  assign unused_taps        = ^{second[Written], odd[Written]};

  always_comb begin
    if (cmd_op_i != kyber_pkg::OpNtt && !(Inverse && cmd_op_i == kyber_pkg::OpIntt)) begin
      cmd_status_o = pqc_pkg::StatusBadOpcode;
    end else if (cmd_arg_i != '0) cmd_status_o = pqc_pkg::StatusBadArg;
    else if (cmd_len_i != '0) cmd_status_o = pqc_pkg::StatusBadLength;
    else cmd_status_o = pqc_pkg::StatusOk;
  end

  // Q - 1 is 13 * 256. Written without `>`, which would become a carry chain.
  always_comb begin
    in_error_o = 1'b0;
    for (int i = 0; i < 4; i++) begin
      in_error_o |= in_data_i[16*i+12+:4] != '0 || in_data_i[16*i+10+:2] == '1 &&
          (in_data_i[16*i+9] || in_data_i[16*i+8] && in_data_i[16*i+:8] != '0);
    end
  end

  assign inverse     = Inverse && inverse_q;
  assign en          = (out_ready_i || !out_valid_o) && (full_q || !need_q);
  assign in_ready_o  = !full_q || en && used_q;
  assign idle_o      = !(full_q || busy || emit[Written] || out_valid_o);
  assign cmd_ready_o = !Inverse || idle_o || cmd_op_i[1] == inverse;
  assign result      = inverse ? read : computed;
  assign give        = inverse ? emit[Read] : emit[Computed];
  assign whole       = Lanes == 2 || (inverse ? odd[Read] : odd[Computed]);

  always_ff @(posedge clk_i) begin
    if (cmd_valid_i && cmd_ready_o) inverse_q <= cmd_op_i[1];
    if (in_ready_o) full_q <= in_valid_i;
    if (out_ready_i) out_valid_o <= 1'b0;
    if (en) begin
      load_q      <= load[Written-1:0];
      emit_q      <= emit[Written-1:0];
      crossed_q   <= crossed[Written-1:0];
      second_q    <= second[Written-1:0];
      odd_q       <= odd[Written-1:0];
      need_q      <= inverse ? load[Aligned-2] : load[Written-2];
      used_q      <= inverse ? load[Aligned-2] && (Lanes == 2 || odd[Aligned-2])
                             : load[Written-2] && (Lanes == 2 || odd[Written-2]);
      out_valid_o <= give && whole;
    end
    if (rst_i) begin
      inverse_q   <= 1'b0;
      full_q      <= 1'b0;
      need_q      <= 1'b0;
      used_q      <= 1'b0;
      load_q      <= '0;
      emit_q      <= '0;
      out_valid_o <= 1'b0;
    end
  end

  for (genvar i = 0; i < 4; i++) begin : g_coefficient
    always_ff @(posedge clk_i) begin
      if (in_valid_i && in_ready_o) in_q[12*i+:12] <= in_data_i[16*i+:12];
      if (en && (Lanes == 2 || whole == 1'(i))) out_q[12*i+:12] <= result[12*(i/Gap)+:12];
    end
    assign out_data_o[16*i+:16] = {4'd0, out_q[12*i+:12]};
  end

  kyber_sequencer #(.Lanes(Lanes)) u_sequencer (
      .clk_i,
      .rst_i,
      .en_i     (en),
      .inverse_i(inverse),
      .waiting_i(full_q),
      .busy_o   (busy),
      .load_o   (load[0]),
      .emit_o   (emit[0]),
      .crossed_o(crossed[0]),
      .second_o (second[0]),
      .odd_o    (odd[0]),
      .address_o(read_addr),
      .mark_o   (mark)
  );
  pqc_delay #(.Width(TimeBits), .Depth(Written - 1)) u_address (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (en),
      .data_i(read_addr),
      .data_o(write_addr)
  );
  pqc_delay #(.Width(7), .Depth(Multiplied - 1)) u_mark (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (en),
      .data_i(mark),
      .data_o(late_mark)
  );

  // A stalled write repeats itself, which does no harm.
  pqc_ram #(.Width(Width), .Depth(1 << TimeBits), .Block(1'b0)) u_ram (
      .clk_i,
      .wr_en_i  (crossed[Written] || load[Written]),
      .wr_addr_i(write_addr),
      .wr_data_i(written),
      .rd_en_i  (en),
      .rd_addr_i(read_addr),
      .rd_data_o(read)
  );
  kyber_realign #(.Lanes(Lanes)) u_before (
      .clk_i,
      .en_i     (en),
      .data_i   (read),
      .crossed_i(crossed[Aligned-2]),
      .second_i (second[Aligned-2]),
      .inject_i (inverse && load[Aligned-2]),
      .odd_i    (odd[Aligned-2]),
      .payload_i(in_q),
      .data_o   (aligned)
  );
  kyber_butterflies #(.Lanes(Lanes), .Square(Square), .Inverse(Inverse)) u_butterflies (
      .clk_i,
      .en_i     (en),
      .inverse_i(inverse),
      .mark_i   (late_mark),
      .data_i   (aligned),
      .data_o   (computed)
  );
  kyber_realign #(.Lanes(Lanes)) u_after (
      .clk_i,
      .en_i     (en),
      .data_i   (computed),
      .crossed_i(crossed[Written-2]),
      .second_i (second[Written-2]),
      .inject_i (!inverse && load[Written-2]),
      .odd_i    (odd[Written-2]),
      .payload_i(in_q),
      .data_o   (written)
  );

endmodule
