// The sum of Lanes rotations of a dense polynomial a, one word a cycle.
//
// Each pair of lanes has a copy of a + x^n * a, in which any rotation is a run of bits: a * x^p
// starts at bit n - p. Both writing and reading count index_i from 0 to level_i.words.
//
// Writing: data_i is that word of a, and is ignored at the last index. It may pause.
// Reading: start_i comes with index 0 and takes the last Lanes offsets that were pushed. It may not
// pause, and word j of the sum comes 8 cycles after index j. Three idle cycles must follow it.
module hqc_rotator
  import hqc_pkg::*;
#(
    parameter int Lanes = 38
) (
    input  wire          clk_i,
    input  wire  level_t level_i,
    input  wire          push_i,
    input  wire          live_i,
    input  wire  [15:0]  offset_i,
    input  wire          write_i,
    input  wire          start_i,
    input  wire  [ 9:0]  index_i,
    input  wire  [63:0]  data_i,
    output logic [63:0]  sum_o
);

  localparam int GroupSize = 6;
  localparam int Groups = (Lanes + GroupSize - 1) / GroupSize;

  // The lower copy goes in through one port and the upper through the other, at the same time. The
  // word that they share is the lower's last, and overwrites the upper's first.
  logic [127:0] raised_at[3];
  logic [127:0] raised;
  logic [63:0] word_q, carry_q, lowest_q, lower_q, upper_q;
  logic [10:0] even_index_q, odd_index_q;
  logic write_q, first_q, top_q, past_q, lower_write_q, upper_write_q, unused_level;

  assign unused_level = ^level_i;

  for (genvar i = 0; i < 3; i++) begin : g_level
    localparam int Bits = top_bits(i);
    assign raised_at[i] = 128'(word_q) << Bits;
  end

  assign raised = level_i.index[1] ? raised_at[2] : level_i.index[0] ? raised_at[1] : raised_at[0];

  always_ff @(posedge clk_i) begin
    even_index_q <= 11'(index_i);
    odd_index_q  <= 11'(index_i) + (write_i ? 11'(level_i.top) : '0);
    word_q       <= data_i;
    write_q      <= write_i;
    first_q      <= index_i == '0;
    top_q        <= index_i == level_i.top;
    past_q       <= index_i == level_i.words;

    if (write_q) carry_q <= raised[127:64];
    if (write_q && first_q) lowest_q <= raised[63:0];
    lower_q       <= top_q ? word_q & level_i.bit_mask | lowest_q : word_q;
    upper_q       <= raised[63:0] | carry_q;
    lower_write_q <= write_q && !past_q;
    upper_write_q <= write_q;
  end

  logic [16:0] pushed_q[Lanes];
  logic [10:0] addresses[Lanes];
  logic [63:0] fetched[Lanes];
  logic [63:0] words[Groups*GroupSize];

  always_ff @(posedge clk_i) begin
    if (push_i) begin
      pushed_q[0] <= {live_i, offset_i};
      for (int i = 1; i < Lanes; i++) pushed_q[i] <= pushed_q[i-1];
    end
  end

  for (genvar i = 0; i < Lanes; i += 2) begin : g_copy
    hqc_dual_ram u_ram (
        .clk_i,
        .a_write_i  (lower_write_q),
        .a_address_i(addresses[i]),
        .a_data_i   (lower_q),
        .a_data_o   (fetched[i]),
        .b_write_i  (upper_write_q),
        .b_address_i(addresses[i+1]),
        .b_data_i   (upper_q),
        .b_data_o   (fetched[i+1])
    );
  end

  for (genvar i = 0; i < Lanes; i++) begin : g_lane
    logic [10:0] index;

    assign index = i % 2 == 0 ? even_index_q : odd_index_q;

    hqc_lane u_lane (
        .clk_i,
        .start_i,
        .rewind_i (write_i),
        .live_i   (pushed_q[i][16]),
        .offset_i (pushed_q[i][15:0]),
        .index_i  (index),
        .address_o(addresses[i]),
        .data_i   (fetched[i]),
        .word_o   (words[i])
    );
  end

  for (genvar i = Lanes; i < Groups * GroupSize; i++) begin : g_spare
    assign words[i] = '0;
  end

  logic [63:0] group_q[Groups];
  logic [63:0] total;

  for (genvar i = 0; i < Groups; i++) begin : g_group
    logic [63:0] sum;

    always_comb begin
      sum = '0;
      for (int j = 0; j < GroupSize; j++) sum ^= words[GroupSize*i+j];
    end

    always_ff @(posedge clk_i) group_q[i] <= sum;
  end

  always_comb begin
    total = '0;
    for (int i = 0; i < Groups; i++) total ^= group_q[i];
  end

  always_ff @(posedge clk_i) sum_o <= total;

endmodule
