// One lane of the multiplier: reads the doubled operand from a bit offset on, a word a cycle.
//
// address_o follows index_i by one cycle and data_i is due one cycle later. Two cycles after that,
// word_o is the 64 bits that start in the word before. A lane that is not live gives zeros.
module hqc_lane (
    input  wire         clk_i,
    input  wire         start_i,    // takes live_i and offset_i
    input  wire         rewind_i,   // makes address_o equal the index, for writing
    input  wire         live_i,
    input  wire  [15:0] offset_i,
    input  wire  [10:0] index_i,
    output logic [10:0] address_o,
    input  wire  [63:0] data_i,
    output logic [63:0] word_o
);

  logic [126:0] window;
  logic [78:0] coarse_q;
  logic [66:0] middle;
  logic [63:0] before_q;
  logic [9:0] base_q;
  logic [5:0] shift_q;
  logic live_q;

  // Three levels of four-way choices, each of which is one LUT a bit.
  assign window = {data_i[62:0], before_q};
  assign middle = shift_q[3] ? (shift_q[2] ? coarse_q[12+:67] : coarse_q[8+:67]) :
      (shift_q[2] ? coarse_q[4+:67] : coarse_q[0+:67]);

  always_ff @(posedge clk_i) begin
    if (start_i) {live_q, base_q, shift_q} <= {live_i, offset_i};
    if (rewind_i) base_q <= '0;
    address_o <= 11'(base_q) + index_i;
    before_q <= data_i;
    coarse_q <= shift_q[5] ? (shift_q[4] ? window[48+:79] : window[32+:79]) :
        (shift_q[4] ? window[16+:79] : window[0+:79]);
    word_o <= shift_q[1] ? (shift_q[0] ? middle[3+:64] : middle[2+:64]) :
        (shift_q[0] ? middle[1+:64] : middle[0+:64]);
    if (!live_q) word_o <= '0;
  end

endmodule
