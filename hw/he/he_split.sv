// One serial Karatsuba level, on the way down, for one operand. It turns a stream of low and high
// halves into low, low + high and high, holding one half of 2^IndexBits coefficients.
// The control inputs come two cycles before x_i. Latency 1. Halves have at least 4 coefficients.
module he_split #(
    parameter int Slice = 72,
    parameter int Slices = 1,
    parameter int Bits = 64,  // of x_i
    parameter int IndexBits = 4
) (
    input  wire                  clk_i,
    input  wire                  take_i,   // x_i will hold a coefficient
    input  wire                  mid_i,    // send the sum
    input  wire                  high_i,   // send the high half
    input  wire  [IndexBits-1:0] index_i,
    input  wire  [    Slice-1:0] x_i    [Slices],
    output logic [    Slice-1:0] y_o    [Slices]
);

  logic [IndexBits:0] write;
  logic recall[Slices], high[Slices];
  logic [Slice-1:0] stored[Slices], held[Slices], inverted[Slices];

  pqc_delay #(.Width(IndexBits + 1), .Depth(2)) u_write (
      .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i({take_i, index_i}), .data_o(write)
  );

  he_stagger #(
      .Slices(Slices),
      .First (1)
  ) u_recall (
      .clk_i,
      .d_i(mid_i || high_i),
      .q_o(recall)
  );

  he_stagger #(
      .Slices(Slices),
      .First (2)
  ) u_high (
      .clk_i,
      .d_i(high_i),
      .q_o(high)
  );

  he_ram #(
      .Slice   (Slice),
      .Slices  (Slices),
      .Bits    (Bits),
      .AddrBits(IndexBits)
  ) u_half (
      .clk_i,
      .wr_en_i  (write[IndexBits]),
      .wr_addr_i(write[IndexBits-1:0]),
      .wr_data_i(x_i),
      .rd_addr_i(index_i),
      .rd_data_o(stored)
  );

  for (genvar k = 0; k < Slices; k++) begin : g_slice
    logic [Slice-1:0] held_q;
    always_ff @(posedge clk_i) held_q <= recall[k] ? stored[k] : '0;
    assign held[k] = held_q;
    assign inverted[k] = high[k] ? '1 : ~x_i[k];
  end

  he_add #(
      .Slice   (Slice),
      .Slices  (Slices),
      .Subtract(1'b1)
  ) u_add (
      .clk_i,
      .a_i    (held),
      .b_i    (inverted),
      .carry_i(1'b1),
      .y_o
  );

endmodule
