// One parallel Karatsuba node, on the way up: low + (mid - low - high) x^Half + high x^(2 Half),
// from three products of 2 Half - 1 skewed coefficients. One a cycle, latency 2.
module he_interpolate #(
    parameter int Slice  = 70,
    parameter int Slices = 2,
    parameter int Half   = 1
) (
    input  wire              clk_i,
    input  wire  [Slice-1:0] low_i [2*Half-1][Slices],
    input  wire  [Slice-1:0] mid_i [2*Half-1][Slices],
    input  wire  [Slice-1:0] high_i[2*Half-1][Slices],
    output logic [Slice-1:0] y_o   [4*Half-1][Slices]
);

  // The two inner quarters share the term high[i] - low[Half + i].
  for (genvar i = 0; i < Half; i++) begin : g_index
    logic [Slice-1:0] low[Slices], mid[Slices], lower[Slices], shared[Slices], second[Slices];

    he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_lower (
        .clk_i, .a_i(mid), .b_i(low), .carry_i(1'b0), .y_o(lower)
    );
    he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_second (
        .clk_i, .a_i(lower), .b_i(shared), .carry_i(1'b0), .y_o(second)
    );

    for (genvar k = 0; k < Slices; k++) begin : g_slice
      assign low[k] = low_i[i][k];
      assign mid[k] = mid_i[i][k];
      assign y_o[Half+i][k] = second[k];
      pqc_delay #(.Width(Slice), .Depth(2)) u_first (
          .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(low_i[i][k]), .data_o(y_o[i][k])
      );
    end

    if (i < Half - 1) begin : g_inner
      logic [Slice-1:0] high[Slices], low_top[Slices], mid_top[Slices], high_top[Slices];
      logic [Slice-1:0] upper[Slices], third[Slices];

      he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_shared (
          .clk_i, .a_i(high), .b_i(low_top), .carry_i(1'b0), .y_o(shared)
      );
      he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_upper (
          .clk_i, .a_i(mid_top), .b_i(high_top), .carry_i(1'b0), .y_o(upper)
      );
      he_add #(.Slice(Slice), .Slices(Slices)) u_third (
          .clk_i, .a_i(upper), .b_i(shared), .carry_i(1'b0), .y_o(third)
      );

      for (genvar k = 0; k < Slices; k++) begin : g_slice
        assign high[k] = high_i[i][k];
        assign low_top[k] = low_i[Half+i][k];
        assign mid_top[k] = mid_i[Half+i][k];
        assign high_top[k] = high_i[Half+i][k];
        assign y_o[2*Half+i][k] = third[k];
        pqc_delay #(.Width(Slice), .Depth(2)) u_fourth (
            .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(high_i[Half+i][k]), .data_o(y_o[3*Half+i][k])
        );
      end
    end else begin : g_last
      // The products have no coefficient Half + i.
      for (genvar k = 0; k < Slices; k++) begin : g_slice
        pqc_delay #(.Width(Slice), .Depth(1)) u_shared (
            .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(high_i[i][k]), .data_o(shared[k])
        );
        pqc_delay #(.Width(Slice), .Depth(1)) u_third (
            .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(shared[k]), .data_o(y_o[2*Half+i][k])
        );
      end
    end
  end

endmodule
