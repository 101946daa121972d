// Gives each slice of a skewed number its copy of a control word: copy k is First + k * Step
// cycles late.
module he_stagger #(
    parameter int Width  = 1,
    parameter int Slices = 2,
    parameter int First  = 0,
    parameter int Step   = 1
) (
    input  wire              clk_i,
    input  wire  [Width-1:0] d_i,
    output logic [Width-1:0] q_o  [Slices]
);

  for (genvar k = 0; k < Slices; k++) begin : g_copy
    logic [Width-1:0] earlier, copy;
    if (k == 0) begin : g_first
      assign earlier = d_i;
    end else begin : g_next
      assign earlier = g_copy[k-1].copy;
    end
    pqc_delay #(.Width(Width), .Depth(k == 0 ? First : Step)) u_delay (
        .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(earlier), .data_o(copy)
    );
    assign q_o[k] = copy;
  end

endmodule
