// a - b, plus q if that is negative, for a difference in [-q, q) and q <= 2^Width.
// a, b and the result are skewed, and only their low Width + 1 bits count. q holds still.
// One a cycle, latency Slices + 1.
module he_mod_sub #(
    parameter int Width = 64,
    localparam int Slice = he_pkg::slice_bits(Width + 1),
    localparam int Slices = he_pkg::slice_count(Width + 1)
) (
    input  wire              clk_i,
    input  wire  [  Width:0] q_i,
    input  wire  [Slice-1:0] a_i  [Slices],
    input  wire  [Slice-1:0] b_i  [Slices],
    output logic [Slice-1:0] y_o  [Slices]
);

  logic [Slice*Slices-1:0] q;
  logic [Slice-1:0] difference[Slices], waited[Slices], inverted[Slices];
  logic negative[Slices];

  assign q = (Slice * Slices)'(q_i);

  he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_subtract (
      .clk_i, .a_i, .b_i, .carry_i(1'b0), .y_o(difference)
  );
  he_stagger #(.Slices(Slices)) u_sign (
      .clk_i, .d_i(difference[Slices-1][Width%Slice]), .q_o(negative)
  );

  for (genvar k = 0; k < Slices; k++) begin : g_slice
    pqc_delay #(.Width(Slice), .Depth(Slices - 1)) u_wait (
        .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(difference[k]), .data_o(waited[k])
    );
    assign inverted[k] = negative[k] ? ~q[k*Slice+:Slice] : '1;
  end

  he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_restore (
      .clk_i, .a_i(waited), .b_i(inverted), .carry_i(1'b1), .y_o
  );

endmodule
