// Exchanges the index bit that tells x from y with bit Bit of the time within a polynomial.
// Latency 2 ** Bit. A polynomial must come without gaps; any gap may follow it.
module kyber_commutator #(
    parameter int Width = 24,
    parameter int Bit = 0
) (
    input  wire                clk_i,
    input  wire                rst_i,
    input  wire                valid_i,
    input  wire  [2*Width-1:0] data_i,   // {y, x}
    output logic               valid_o,
    output logic [2*Width-1:0] data_o
);

  localparam int Depth = 1 << Bit;

  logic [Bit:0] time_q;
  logic [Width-1:0] x, y_late, x_late;

  assign x      = data_i[0+:Width];
  assign data_o = {time_q[Bit] ? x : y_late, x_late};

  always_ff @(posedge clk_i) begin
    if (rst_i) time_q <= '0;
    else if (valid_i) time_q <= time_q + 1'b1;
  end

  pqc_delay #(.Width(Width), .Depth(Depth)) u_y (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(data_i[Width+:Width]),
      .data_o(y_late)
  );
  pqc_delay #(.Width(Width), .Depth(Depth)) u_x (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(time_q[Bit] ? y_late : x),
      .data_o(x_late)
  );
  pqc_delay #(.Width(1), .Depth(Depth)) u_valid (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i(valid_i),
      .data_o(valid_o)
  );

endmodule
