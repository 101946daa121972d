// One serial Karatsuba level, on the way up. It takes the products low, mid and high, each as
// M = 2^IndexBits pairs of coefficients M apart, and sends their combination as 2 M pairs: M while
// high arrives and M straight after. Latency 3; valid comes one cycle before its pair, both ways.
// Nothing stalls. M is at least 4. With active_i low, pairs pass through unchanged.
//
// With the quarters c0 to c3 of the result, the pairs (u, v) are (c0, c2) and then (c3, c1).
// Swapping the second half saves a multiplexer, as u is always an outer quarter and needs no sum.
// The input is swapped in the same way, unless this is the Lowest level.
module he_combine #(
    parameter int Slice = 70,
    parameter int Slices = 2,
    parameter int IndexBits = 4,
    parameter bit Lowest = 1'b0
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire              active_i,
    input  wire              valid_i,
    input  wire  [Slice-1:0] u_i     [Slices],
    input  wire  [Slice-1:0] v_i     [Slices],
    output logic             valid_o,
    output logic [Slice-1:0] u_o     [Slices],
    output logic [Slice-1:0] v_o     [Slices]
);

  // The lowest level has no pause between products, so its second half must be read in the
  // cycles that the next low product leaves free, which are two too early.
  localparam int Early = Lowest ? 2 : 0;

  logic [IndexBits-1:0] index_q, tail_index_q, write_index, sum_index, send_index, read_index;
  logic mid_q, high_q, tail_q;
  logic swapped, adding, outer_u, write, write_high, write_sum, send_tail, reading_tail;

  always_ff @(posedge clk_i) begin
    if (valid_i) index_q <= index_q + 1'b1;
    if (tail_q) tail_index_q <= tail_index_q + 1'b1;
    if (&tail_index_q) tail_q <= 1'b0;
    if (valid_i && &index_q && active_i) begin
      mid_q  <= !mid_q && !high_q;
      high_q <= mid_q;
      if (high_q) tail_q <= 1'b1;
    end
    if (rst_i) {index_q, tail_index_q, mid_q, high_q, tail_q} <= '0;
  end

  assign swapped = !Lowest && active_i && index_q[IndexBits-1];
  assign adding  = mid_q || !active_i;
  assign outer_u = high_q == swapped;

  pqc_delay #(.Depth(3)) u_valid (
      .clk_i, .rst_i, .en_i(1'b1),
      .data_i(tail_q || valid_i && (high_q || !active_i)), .data_o(valid_o)
  );

  pqc_delay #(.Width(IndexBits + 2), .Depth(1)) u_write (
      .clk_i, .rst_i(1'b0), .en_i(1'b1),
      .data_i({valid_i && !mid_q, high_q, index_q}), .data_o({write, write_high, write_index})
  );
  pqc_delay #(.Width(IndexBits + 1), .Depth(2)) u_send (
      .clk_i, .rst_i(1'b0), .en_i(1'b1),
      .data_i({tail_q, tail_q ? tail_index_q : index_q}), .data_o({send_tail, send_index})
  );
  pqc_delay #(.Width(IndexBits + 1), .Depth(3)) u_write_sum (
      .clk_i, .rst_i(1'b0), .en_i(1'b1),
      .data_i({valid_i, index_q}), .data_o({write_sum, sum_index})
  );

  assign reading_tail = Lowest ? tail_q : send_tail;
  assign read_index   = !reading_tail ? index_q : Lowest ? tail_index_q : send_index;

  logic recall[Slices], keep_u[Slices];
  logic [1:0] mode[Slices], source[Slices];
  logic send_x;

  // The inner sums x and y follow the lanes u and v. Unswapped, x is c1 and y is c2.
  assign send_x = tail_q ? Lowest || !tail_index_q[IndexBits-1] : swapped;

  he_stagger #(.Slices(Slices), .First(1)) u_recall (.clk_i, .d_i(mid_q || high_q), .q_o(recall));
  he_stagger #(.Slices(Slices), .First(1)) u_keep (.clk_i, .d_i(outer_u), .q_o(keep_u));
  he_stagger #(.Width(2), .Slices(Slices), .First(2)) u_mode (
      .clk_i, .d_i({adding, outer_u}), .q_o(mode)
  );
  he_stagger #(.Width(2), .Slices(Slices), .First(3)) u_source (
      .clk_i, .d_i({tail_q, send_x}), .q_o(source)
  );

  logic [Slice-1:0] outer[Slices], outer_read[Slices], difference[Slices];
  logic [Slice-1:0] x_read[Slices], x_old[Slices], x_less[Slices], x[Slices];
  logic [Slice-1:0] y_read[Slices], y_old[Slices], y_less[Slices], y[Slices];

  // mid is added to both sums. Of low and high, the outer lane's sum loses outer - inner, and
  // the inner lane's sum loses inner.
  for (genvar k = 0; k < Slices; k++) begin : g_slice
    logic [Slice-1:0] u_q, v_q, x_old_q, y_old_q, x_tail, outer_q, inner_q;

    pqc_delay #(.Width(Slice), .Depth(Early)) u_tail (
        .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(x_read[k]), .data_o(x_tail)
    );

    always_ff @(posedge clk_i) begin
      u_q     <= u_i[k];
      v_q     <= v_i[k];
      x_old_q <= recall[k] ? x_read[k] : '0;
      y_old_q <= recall[k] ? y_read[k] : '0;
      outer_q <= outer_read[k];
      if (Lowest) inner_q <= source[k][1] ? x_tail : y[k];
      else if (source[k][1]) inner_q <= source[k][0] ? x_tail : y_read[k];
      else inner_q <= source[k][0] ? x[k] : y[k];
    end

    assign outer[k]  = keep_u[k] ? u_i[k] : v_i[k];
    assign x_old[k]  = x_old_q;
    assign y_old[k]  = y_old_q;
    assign x_less[k] = mode[k][1] ? ~u_q : mode[k][0] ? difference[k] : u_q;
    assign y_less[k] = mode[k][1] ? ~v_q : mode[k][0] ? v_q : ~difference[k];
    assign u_o[k]    = outer_q;
    assign v_o[k]    = inner_q;
  end

  he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_difference (
      .clk_i, .a_i(u_i), .b_i(v_i), .carry_i(1'b0), .y_o(difference)
  );
  he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_x (
      .clk_i, .a_i(x_old), .b_i(x_less), .carry_i(mode[0][1]), .y_o(x)
  );
  he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_y (
      .clk_i, .a_i(y_old), .b_i(y_less), .carry_i(mode[0][1] || !mode[0][0]), .y_o(y)
  );

  he_ram #(
      .Slice   (Slice),
      .Slices  (Slices),
      .AddrBits(IndexBits)
  ) u_x_ram (
      .clk_i,
      .wr_en_i  (write_sum),
      .wr_addr_i(sum_index),
      .wr_data_i(x),
      .rd_addr_i(read_index),
      .rd_data_o(x_read)
  );

  he_ram #(
      .Slice   (Slice),
      .Slices  (Slices),
      .AddrBits(IndexBits)
  ) u_y_ram (
      .clk_i,
      .wr_en_i  (write_sum),
      .wr_addr_i(sum_index),
      .wr_data_i(y),
      .rd_addr_i(read_index),
      .rd_data_o(y_read)
  );

  // Holds c0 and c3. An inactive level reads each word back in the cycle after it was written.
  he_ram #(
      .Slice   (Slice),
      .Slices  (Slices),
      .AddrBits(IndexBits + 1)
  ) u_outer_ram (
      .clk_i,
      .wr_en_i  (write),
      .wr_addr_i({write_high, write_index}),
      .wr_data_i(outer),
      .rd_addr_i({send_tail, send_index}),
      .rd_data_o(outer_read)
  );

endmodule
