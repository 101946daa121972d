// Runs an instruction on one of its 16 lanes every cycle: a product, and a sum beside it.
// Nothing stalls and nothing is checked, so a program must wait for its own results.
//
// A lane's digit only moves the address that an operand is read from, or turns a sum into a
// difference. Cycles count from the read, which is one after the instruction comes: a product is
// written in cycle 15, a sum in cycle 5 and a digit in cycle 3. peek_o is the adder's a in cycle 2.
module curve_engine #(
    parameter int Width = 256,
    parameter bit Folds = 1'b1
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire  [Width-1:0] modulus_i,
    input  wire  [     63:0] instruction_i,
    input  wire  [      3:0] lane_i,
    // Loads take the adder's write port, so no sum may be in flight. Constants have their own.
    input  wire              load_i,
    input  wire  [      8:0] load_to_i,
    input  wire              constant_i,
    input  wire  [      5:0] constant_to_i,
    input  wire  [Width-1:0] load_data_i,
    output logic [Width-1:0] peek_o
);

  localparam int PlaceBits = $clog2(Width);

  curve_pkg::mul_t mul;
  curve_pkg::add_t add;

  // {negative, index} for each lane.
  (* ram_style = "distributed" *) logic [3:0] digits[16];
  logic [3:0] digit, bits_q, digit_lane;
  logic [4*8-1:0] operands;
  logic [4*10-1:0] from;
  logic [4*Width-1:0] values;
  logic [Width-1:0] constant, product, sum, sum_q;
  logic [PlaceBits-1:0] place;
  logic [8:0] mul_to_q, product_to, sum_to, sum_to_q;
  logic [4:0] row_q;
  logic [2:0] mul_op_q;
  logic [1:0] shared_q, plus_q, half_q;
  logic is_sum, product_write, sum_write, sum_write_q, window, swap, unused_fields;

  assign {add, mul} = instruction_i;
  assign operands = {add.b, add.a, mul.b, mul.a};
  assign is_sum = add.op >= curve_pkg::AddPlus && add.op <= curve_pkg::AddSigned;
  assign digit = digits[lane_i];
  assign unused_fields = ^{mul.unused, add.unused, add.upper};

  for (genvar port = 0; port < 4; port++) begin : g_port
    curve_pkg::operand_t operand;
    logic [9:0] from_q;

    assign operand = operands[8*port+:8];
    assign from[10*port+:10] = from_q;

    always_ff @(posedge clk_i) begin
      from_q <= {operand.address + (operand.indexed ? 6'(digit[2:0]) : 6'd0), lane_i};
    end

    if (port == 1) begin : g_constant
      always_ff @(posedge clk_i) shared_q <= {shared_q[0], operand.shared};
    end else begin : g_register
      logic unused_shared;
      assign unused_shared = operand.shared;
    end
  end

  always_ff @(posedge clk_i) begin
    mul_op_q <= rst_i ? curve_pkg::MulNone : mul.op;
    mul_to_q <= {mul.to, lane_i};
    row_q <= {mul.scratch, 2'b00} | 5'(lane_i);
    half_q <= {half_q[0], add.op == curve_pkg::AddHalf};
    plus_q <= {
      plus_q[0], add.op == curve_pkg::AddSigned ? !digit[3] : add.op != curve_pkg::AddMinus
    };
    sum_write_q <= load_i || sum_write;
    sum_to_q <= load_i ? load_to_i : sum_to;
    sum_q <= load_i ? load_data_i : sum;
  end

  curve_registers #(
      .Width(Width)
  ) u_registers (
      .clk_i,
      .write_i({sum_write_q, product_write}),
      .to_i   ({sum_to_q, product_to}),
      .data_i ({sum_q, product}),
      .from_i (from),
      .data_o (values)
  );

  pqc_ram #(
      .Width(Width),
      .Depth(64)
  ) u_constants (
      .clk_i,
      .wr_en_i  (constant_i),
      .wr_addr_i(constant_to_i),
      .wr_data_i(load_data_i),
      .rd_en_i  (1'b1),
      .rd_addr_i(from[14+:6]),
      .rd_data_o(constant)
  );

  curve_multiply #(
      .Width(Width),
      .Folds(Folds)
  ) u_multiply (
      .clk_i,
      .rst_i,
      .modulus_i,
      .op_i    (mul_op_q),
      .row_i   (row_q),
      .to_i    (mul_to_q),
      .a_i     (values[0+:Width]),
      .b_i     (shared_q[1] ? constant : values[Width+:Width]),
      .write_o (product_write),
      .to_o    (product_to),
      .result_o(product)
  );

  curve_add #(
      .Width(Width)
  ) u_add (
      .clk_i,
      .modulus_i,
      .plus_i  (plus_q[1]),
      .half_i  (half_q[1]),
      .a_i     (values[2*Width+:Width]),
      .b_i     (values[3*Width+:Width]),
      .a_o     (peek_o),
      .result_o(sum)
  );

  pqc_delay #(
      .Width(10),
      .Depth(5)
  ) u_sum_to (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i({is_sum, add.to, lane_i}),
      .data_o({sum_write, sum_to})
  );

  pqc_delay #(
      .Width(PlaceBits),
      .Depth(3)
  ) u_place (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(PlaceBits'({add.upper, add.b})),
      .data_o(place)
  );

  pqc_delay #(
      .Width(6),
      .Depth(4)
  ) u_digit_to (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i({add.op == curve_pkg::AddWindow, add.op == curve_pkg::AddSwap, lane_i}),
      .data_o({window, swap, digit_lane})
  );

  // Four bits w stand for 2w - 15, whose size is twice the index, plus one.
  always_ff @(posedge clk_i) begin
    bits_q <= 4'(peek_o >> place);
    if (window || swap) begin
      digits[digit_lane] <= swap ? {3'b000, bits_q[1] ^ bits_q[0]}
                                 : {!bits_q[3], bits_q[3] ? bits_q[2:0] : ~bits_q[2:0]};
    end
  end

endmodule
