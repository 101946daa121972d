// The low Width bits of an unsigned product, one a cycle. Latency he_ntt_pkg::mul_latency.
// Each limb of a has a row of DSPs, which sums its tiles in the DSPs' own adders.
module he_ntt_mul #(
    parameter int AWidth = 48,
    parameter int BWidth = 48,
    parameter int Width  = AWidth + BWidth
) (
    input  wire               clk_i,
    input  wire  [AWidth-1:0] a_i,
    input  wire  [BWidth-1:0] b_i,
    output logic [ Width-1:0] y_o
);

  localparam int LimbA = he_ntt_pkg::LimbA;
  localparam int LimbB = he_ntt_pkg::LimbB;
  localparam int Rows = he_ntt_pkg::limbs(AWidth, LimbA);
  localparam int Columns = he_ntt_pkg::limbs(BWidth, LimbB);
  localparam int TileBits = LimbA + LimbB;
  localparam int RowBits = LimbA + Columns * LimbB;

  logic [Rows*LimbA-1:0] a;
  logic [Columns*LimbB-1:0] b;

  assign a = (Rows * LimbA)'(a_i);
  assign b = (Columns * LimbB)'(b_i);

  for (genvar r = 0; r < Rows; r++) begin : g_row
    // Rows are added one a cycle, so those after the second start late.
    localparam int Start = r > 1 ? r : 1;
    logic [RowBits-1:0] row;
    logic [Width-1:0] total;
    logic unused_top;

    for (genvar c = 0; c < Columns; c++) begin : g_tile
      logic [TileBits-1:0] sum;

      if (r * LimbA + c * LimbB < Width) begin : g_used
        logic [LimbA-1:0] x;
        logic [LimbB-1:0] y;
        logic [TileBits-1:0] product_q;

        pqc_delay #(.Width(TileBits), .Depth(Start + c)) u_limbs (
            .clk_i, .rst_i(1'b0), .en_i(1'b1),
            .data_i({a[r*LimbA+:LimbA], b[c*LimbB+:LimbB]}), .data_o({x, y})
        );

        always_ff @(posedge clk_i) product_q <= TileBits'(x) * TileBits'(y);

        if (c == 0) begin : g_first
          always_ff @(posedge clk_i) sum <= product_q;
        end else begin : g_next
          always_ff @(posedge clk_i) sum <= product_q + (g_tile[c-1].sum >> LimbB);
        end
      end else begin : g_above
        assign sum = '0;
      end

      if (c == Columns - 1) begin : g_top
        assign row[c*LimbB+:TileBits] = sum;
      end else begin : g_finished
        logic unused_carry;
        pqc_delay #(.Width(LimbB), .Depth(Columns - 1 - c)) u_finished (
            .clk_i, .rst_i(1'b0), .en_i(1'b1),
            .data_i(sum[LimbB-1:0]), .data_o(row[c*LimbB+:LimbB])
        );
        assign unused_carry = ^sum;
      end
    end

    if (r == 0) begin : g_first
      assign total = Width'(row);
    end else begin : g_next
      localparam int At = r * LimbA;
      always_ff @(posedge clk_i) begin
        total[At-1:0] <= g_row[r-1].total[At-1:0];
        total[Width-1:At] <= g_row[r-1].total[Width-1:At] + (Width - At)'(row);
      end
    end

    assign unused_top = ^row;
  end

  assign y_o = g_row[Rows-1].total;

endmodule
