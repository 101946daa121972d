// The paper's realign buffer. In a crossed pass it turns two successive words {y0, x0}, {y1, x1}
// into {x1, x0}, {y1, y0}, and so also back again. Otherwise words go straight through, or a word
// of the payload takes their place. Latency Gap + 1, where Gap is the cycles that a word takes.
// The controls come Gap - 1 cycles after their data, and payload_i one cycle after them.
module kyber_realign #(
    parameter int Lanes = 2
) (
    input  wire                 clk_i,
    input  wire                 en_i,
    input  wire  [24*Lanes-1:0] data_i,
    input  wire                 crossed_i,
    input  wire                 second_i,   // the second word of the two
    input  wire                 inject_i,
    input  wire                 odd_i,      // with one lane: the odd coefficients of the word
    input  wire  [        47:0] payload_i,
    output logic [24*Lanes-1:0] data_o
);

  localparam int Width = 12 * Lanes;
  localparam int Gap = 2 / Lanes;

  logic [Width-1:0] x_late, y_late, y_later;
  logic [1:0] x_from_q, y_from_q;  // {the payload, the other choice}

  function automatic logic [Width-1:0] choose(
      input logic [1:0] from, input logic [Width-1:0] straight, other, input logic [23:0] pair);
    if (from[1]) return Lanes == 1 && from[0] ? pair[23-:Width] : pair[0+:Width];
    return from[0] ? other : straight;
  endfunction

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      x_from_q <= {inject_i, inject_i ? odd_i : crossed_i && second_i};
      y_from_q <= {inject_i, inject_i ? odd_i : crossed_i && !second_i};
      data_o[0+:Width] <= choose(x_from_q, x_late, y_later, payload_i[23:0]);
      data_o[Width+:Width] <= choose(y_from_q, y_late, data_i[0+:Width], payload_i[47:24]);
    end
  end

  pqc_delay #(.Width(2 * Width), .Depth(Gap)) u_late (
      .clk_i,
      .rst_i (1'b0),
      .en_i,
      .data_i,
      .data_o({y_late, x_late})
  );
  pqc_delay #(.Width(Width), .Depth(Gap)) u_later (
      .clk_i,
      .rst_i (1'b0),
      .en_i,
      .data_i(y_late),
      .data_o(y_later)
  );

endmodule
