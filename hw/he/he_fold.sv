// The fold by x^n + 1 on a stream of skewed residues: one marked `hold` is subtracted, modulo q,
// from the next one marked `emit`. Without a hold, that one passes unchanged. Latency Slices + 1.
module he_fold #(
    parameter int Width = 64,
    localparam int Slice = he_pkg::slice_bits(Width + 1),
    localparam int Slices = he_pkg::slice_count(Width + 1)
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire  [  Width:0] q_i,
    input  wire              hold_i,
    input  wire              emit_i,
    input  wire  [Slice-1:0] r_i    [Slices],
    output logic             valid_o,
    output logic [Slice-1:0] y_o    [Slices]
);

  logic hold[Slices], clear[Slices];
  logic [Slice-1:0] held[Slices];

  he_stagger #(.Slices(Slices)) u_hold (.clk_i, .d_i(hold_i), .q_o(hold));
  he_stagger #(.Slices(Slices)) u_clear (.clk_i, .d_i(emit_i || rst_i), .q_o(clear));

  for (genvar k = 0; k < Slices; k++) begin : g_slice
    logic [Slice-1:0] held_q;
    always_ff @(posedge clk_i) begin
      if (clear[k]) held_q <= '0;
      else if (hold[k]) held_q <= r_i[k];
    end
    assign held[k] = held_q;
  end

  he_mod_sub #(.Width(Width)) u_subtract (.clk_i, .q_i, .a_i(r_i), .b_i(held), .y_o);
  pqc_delay #(.Depth(Slices + 1)) u_valid (
      .clk_i, .rst_i, .en_i(1'b1), .data_i(emit_i), .data_o(valid_o)
  );

endmodule
