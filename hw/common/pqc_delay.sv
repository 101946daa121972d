// A delay of Depth enabled cycles. A Depth of 0 is a wire.
// The reset zeroes every word in flight. With rst_i tied low the line fits shift-register LUTs.
module pqc_delay #(
    parameter int Width = 1,
    parameter int Depth = 1
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire              en_i,
    input  wire  [Width-1:0] data_i,
    output logic [Width-1:0] data_o
);

  if (Width < 1 || Depth < 0) begin : g_bad_size
    $error("pqc_delay needs a Width of at least 1 and a Depth of at least 0");
  end else if (Depth == 0) begin : g_wire
    logic [2:0] unused_controls;
    assign unused_controls = {clk_i, rst_i, en_i};
    assign data_o = data_i;
  end else begin : g_line
    localparam int Bits = Width * Depth;
    logic [Bits-1:0] line_q;

    assign data_o = line_q[Bits-1-:Width];

    always_ff @(posedge clk_i) begin
      if (rst_i) line_q <= Bits'(0);
      else if (en_i) line_q <= Bits'({line_q, data_i});
    end
  end

endmodule
