// The parallel Karatsuba levels, on the way down, for one operand. A leaf's coefficients arrive
// in groups of 2^Levels, one from each block of the leaf. Each of the 3^Levels subtrees keeps its
// own sum of a group, and reads it back as a plain number with latency 1.
// A group can be read Levels + Slices cycles after its last coefficient came.
module he_evaluate #(
    parameter int Slice = 73,
    parameter int Slices = 1,
    parameter int Bits = 71,  // of x_i
    parameter int Levels = 2,
    parameter int AddrBits = 4,
    localparam int Subtrees = 3 ** Levels
) (
    input  wire                        clk_i,
    input  wire                        valid_i,
    input  wire  [AddrBits+Levels-1:0] step_i,    // the group's address, then the block
    input  wire  [          Slice-1:0] x_i      [  Slices],
    input  wire  [       AddrBits-1:0] rd_addr_i,
    output logic [   Slice*Slices-1:0] y_o      [Subtrees]
);

  localparam int StepBits = AddrBits + Levels;

  // Stream m is the running sum over the levels in the mask m. It is one cycle late for each.
  for (genvar m = 0; m < 1 << Levels; m++) begin : g_stream
    logic [Slice-1:0] sum[Slices];
    logic [StepBits:0] tag;

    if (m == 0) begin : g_input
      for (genvar k = 0; k < Slices; k++) begin : g_slice
        assign sum[k] = x_i[k];
      end
      assign tag = {valid_i, step_i};
    end else begin : g_sum
      localparam int Distance = 1 << ($clog2(m + 1) - 1);
      logic [Slice-1:0] earlier[Slices];

      for (genvar k = 0; k < Slices; k++) begin : g_slice
        pqc_delay #(.Width(Slice), .Depth(Distance)) u_earlier (
            .clk_i, .rst_i(1'b0), .en_i(1'b1),
            .data_i(g_stream[m-Distance].sum[k]), .data_o(earlier[k])
        );
      end

      he_add #(
          .Slice (Slice),
          .Slices(Slices)
      ) u_add (
          .clk_i,
          .a_i    (g_stream[m-Distance].sum),
          .b_i    (earlier),
          .carry_i(1'b0),
          .y_o    (sum)
      );

      always_ff @(posedge clk_i) tag <= g_stream[m-Distance].tag;
    end
  end

  for (genvar s = 0; s < Subtrees; s++) begin : g_subtree
    localparam int Sums = he_pkg::levels_with(1, s, Levels);
    localparam int Block = Sums | he_pkg::levels_with(2, s, Levels);
    logic [StepBits:0] tag;
    logic [Slice-1:0] word[Slices];

    assign tag = g_stream[Sums].tag;

    he_ram #(
        .Slice     (Slice),
        .Slices    (Slices),
        .Bits      (Bits + he_pkg::ones(Sums)),
        .AddrBits  (AddrBits),
        .SkewedRead(1'b0)
    ) u_ram (
        .clk_i,
        .wr_en_i  (tag[StepBits] && (int'(tag) & (1 << Levels) - 1) == Block),
        .wr_addr_i(tag[Levels+:AddrBits]),
        .wr_data_i(g_stream[Sums].sum),
        .rd_addr_i,
        .rd_data_o(word)
    );

    for (genvar k = 0; k < Slices; k++) begin : g_slice
      assign y_o[s][k*Slice+:Slice] = word[k];
    end
  end

endmodule
