// Runs an instruction on one of its 16 lanes every cycle: a product, and a sum beside it.
// Nothing stalls and nothing is checked, so a program must wait for its own results. The
// assertions leave programs alone, since any word is a legal instruction.
//
// A lane's digit only moves the address that an operand is read from, or turns a sum into a
// difference. Cycles count from the read, which is one after the instruction comes: a product is
// written in cycle 15, a sum in cycle 5 and a digit in cycle 3. peek_o is the adder's a in cycle 2.
module curve_engine
  import curve_pkg::*;
#(
    parameter int Width = 256,
    parameter bit Folds = 1'b1
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire  [Width-1:0] modulus_i,      // holds while an instruction is in flight
    input  wire  [     63:0] instruction_i,  // an instruction_t; 0 does nothing
    input  wire  [      3:0] lane_i,
    // Loads take the adder's write port, so no sum may be in flight. Constants have their own.
    input  wire              load_i,         // writes a register
    input  wire  [      8:0] load_to_i,      // {register in the bank of sums, lane}
    input  wire              constant_i,     // writes a constant
    input  wire  [      5:0] constant_to_i,  // the constant's row
    input  wire  [Width-1:0] load_data_i,    // of a load or of a constant
    output logic [Width-1:0] peek_o          // the adder's a, which a store reads
);

  localparam int PlaceBits = $clog2(Width);
  localparam int OperandBits = $bits(operand_t);

  mul_t mul;
  add_t add;

  // A digit_t for each lane.
  (* ram_style = "distributed" *) logic [3:0] digits[Lanes];
  digit_t digit;
  logic [3:0] bits_q, digit_lane;
  logic [Ports*OperandBits-1:0] operands;
  logic [Ports*FromBits-1:0] from;
  logic [Ports*Width-1:0] values;
  logic [Width-1:0] constant, product, sum, sum_q;
  logic [PlaceBits-1:0] place;
  logic [ToBits-1:0] mul_to_q, product_to, sum_to, sum_to_q;
  logic [4:0] row_q;
  logic [2:0] mul_op_q;
  logic [1:0] shared_q, plus_q, half_q;
  logic is_sum, product_write, sum_write, sum_write_q, window, swap, unused_fields;

  assign {add, mul} = instruction_i;
  assign operands = {add.b, add.a, mul.b, mul.a};
  assign is_sum = add.op >= AddPlus && add.op <= AddSigned;
  assign digit = digits[lane_i];
  assign unused_fields = ^{mul.unused, add.unused, add.upper};

  for (genvar port = 0; port < Ports; port++) begin : g_port
    operand_t operand;
    logic [FromBits-1:0] from_q;

    assign operand = operands[OperandBits*port+:OperandBits];
    assign from[FromBits*port+:FromBits] = from_q;

    always_ff @(posedge clk_i) begin
      from_q <= {operand.address + (operand.indexed ? 6'(digit.index) : 6'd0), lane_i};
    end

    if (port == MulB) begin : g_constant
      always_ff @(posedge clk_i) shared_q <= {shared_q[0], operand.shared};
    end else begin : g_register
      logic unused_shared;
      assign unused_shared = operand.shared;
    end
  end

  always_ff @(posedge clk_i) begin
    mul_op_q <= rst_i ? MulNone : mul.op;
    mul_to_q <= {mul.to, lane_i};
    row_q <= {mul.scratch, 2'b00} | 5'(lane_i);
    half_q <= {half_q[0], add.op == AddHalf};
    plus_q <= {plus_q[0], add.op == AddSigned ? !digit.negative : add.op != AddMinus};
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
      .Depth(Constants)
  ) u_constants (
      .clk_i,
      .wr_en_i  (constant_i),
      .wr_addr_i(constant_to_i),
      .wr_data_i(load_data_i),
      .rd_en_i  (1'b1),
      .rd_addr_i(from[FromBits*MulB+LaneBits+:AddressBits]),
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
      .a_i     (values[Width*MulA+:Width]),
      .b_i     (shared_q[1] ? constant : values[Width*MulB+:Width]),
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
      .a_i     (values[Width*AddA+:Width]),
      .b_i     (values[Width*AddB+:Width]),
      .a_o     (peek_o),
      .result_o(sum)
  );

  pqc_delay #(
      .Width(1 + ToBits),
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
      .Width(2 + LaneBits),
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

`ifndef SYNTHESIS
  pqc_assume #(.Unless("a load met a sum at the write port")) u_port_is_free (
      .clk_i, .rst_i, .holds_i(!(load_i && sum_write))
  );
  pqc_assume #(.Unless("a register and a constant were loaded at once")) u_one_load (
      .clk_i, .rst_i, .holds_i(!(load_i && constant_i))
  );
`endif

endmodule
