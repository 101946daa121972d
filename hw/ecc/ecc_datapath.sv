// The field arithmetic of the `ecc` core: 32 registers for each of 16 lanes in block RAM, the
// Montgomery multiplier and the modular adder. An address is {register, lane}.
//
// One operation a cycle, and none can stall. Its result can be read by an operation that starts
// 4 cycles plus the latency of its unit later. Emit gives register a after 2 cycles.
// Limits: the multiplier, the adder and load_i share the write port, so they must take turns.
module ecc_datapath #(
    parameter int Width = 256,
    parameter bit Deep  = 1'b0
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire  [Width-1:0] modulus_i,
    input  wire  [Width-1:0] inverse_i,
    input  wire              load_i,
    input  wire  [      8:0] load_address_i,
    input  wire  [Width-1:0] load_data_i,
    input  wire              valid_i,
    input  wire  [      1:0] op_i,            // an ecc_pkg::op_e
    input  wire  [      8:0] to_i,
    input  wire  [      8:0] a_i,
    input  wire  [      8:0] b_i,
    output logic             emit_o,
    output logic [Width-1:0] emit_data_o
);

  typedef struct packed {
    logic valid;
    logic [1:0] op;
    logic [8:0] to;
  } stage_t;

  stage_t read_q, operands_q, adding_q, added_q;
  logic [Width-1:0] a, b, a_q, b_q, product, sum, write_data_q;
  logic [8:0] product_to, write_address_q;
  logic one_q, multiplied, write_q;

  pqc_ram #(
      .Width(Width),
      .Depth(512)
  ) u_registers_a (
      .clk_i,
      .wr_en_i  (write_q),
      .wr_addr_i(write_address_q),
      .wr_data_i(write_data_q),
      .rd_en_i  (valid_i),
      .rd_addr_i(a_i),
      .rd_data_o(a)
  );

  pqc_ram #(
      .Width(Width),
      .Depth(512)
  ) u_registers_b (
      .clk_i,
      .wr_en_i  (write_q),
      .wr_addr_i(write_address_q),
      .wr_data_i(write_data_q),
      .rd_en_i  (valid_i),
      .rd_addr_i(b_i),
      .rd_data_o(b)
  );

  montgomery_pipeline #(
      .Width  (Width),
      .Deep   (Deep),
      .TagBits(9)
  ) u_multiplier (
      .clk_i,
      .rst_i,
      .modulus_i,
      .inverse_i,
      .issue_i (operands_q.valid && operands_q.op == ecc_pkg::Mul),
      .a_i     (a_q),
      .b_i     (b_q),
      .tag_i   (operands_q.to),
      .done_o  (multiplied),
      .result_o(product),
      .tag_o   (product_to)
  );

  ecc_add #(
      .Width(Width)
  ) u_adder (
      .clk_i,
      .modulus_i,
      .subtract_i(operands_q.op[1]),  // Sub, since the sum is not used for Emit
      .a_i       (a_q),
      .b_i       (b_q),
      .result_o  (sum)
  );

  assign emit_o      = operands_q.valid && operands_q.op == ecc_pkg::Emit;
  assign emit_data_o = a_q;

  always_ff @(posedge clk_i) begin
    read_q.valid    <= valid_i;
    read_q.op       <= op_i;
    read_q.to       <= to_i;
    one_q           <= b_i[8:4] == ecc_pkg::One;
    operands_q      <= read_q;
    a_q             <= a;
    b_q             <= one_q ? Width'(1) : b;
    adding_q        <= operands_q;
    added_q         <= adding_q;
    write_q         <= load_i || multiplied ||
        (added_q.valid && (added_q.op == ecc_pkg::Add || added_q.op == ecc_pkg::Sub));
    write_address_q <= load_i ? load_address_i : multiplied ? product_to : added_q.to;
    write_data_q    <= load_i ? load_data_i : multiplied ? product : sum;
    if (rst_i) begin
      read_q.valid     <= 1'b0;
      operands_q.valid <= 1'b0;
      adding_q.valid   <= 1'b0;
      added_q.valid    <= 1'b0;
      write_q          <= 1'b0;
    end
  end

endmodule
