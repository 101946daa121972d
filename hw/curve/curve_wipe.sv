// The program that opens every transfer, so that no command can read what an earlier one left.
// On all 16 lanes, its 36 instructions zero every register, both scratch rows and the digit.
//
// The first makes the copies of register 32 agree, which at power-up they need not. From then on
// its difference with itself is zero, and the second puts that in register 33 for the multiplier.
module curve_wipe (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         take_i,
    output logic        done_o,
    output logic [63:0] instruction_o
);

  curve_pkg::mul_t mul;
  curve_pkg::add_t add;
  logic [5:0] step_q;
  logic last;

  assign last = step_q == 6'd35;
  assign instruction_o = {add, mul};

  always_comb begin
    mul         = '0;
    mul.op      = step_q < 6'd4 ? curve_pkg::MulFirst : curve_pkg::MulThird;
    mul.to      = step_q[4:0];
    mul.a       = 8'd33;
    mul.b       = 8'd33;
    mul.scratch = {step_q[0], 2'b00};

    add         = '0;
    add.op      = last ? curve_pkg::AddSwap : curve_pkg::AddMinus;
    add.to      = step_q[4:0];
    add.a       = 8'd32;
    add.b       = 8'd32;
  end

  always_ff @(posedge clk_i) begin
    if (take_i) begin
      step_q <= step_q + 1'b1;
      done_o <= last;
    end
    if (rst_i) begin
      step_q <= '0;
      done_o <= 1'b0;
    end
  end

endmodule
