// Sums the terms of one column of a leaf, and sends its 2 Blocks coefficients as Blocks pairs
// (c[k], c[Blocks + k]), one a cycle. The terms that wrapped round come first and belong one
// block higher, so the sums move up once, at the first term that did not.
// valid_o comes one cycle before its pair, the first time two cycles after last_i.
// A column must have at least Blocks terms.
module he_accumulate #(
    parameter int Slice  = 70,
    parameter int Slices = 2,
    parameter int Blocks = 4
) (
    input  wire              clk_i,
    input  wire              rst_i,
    input  wire              first_i,
    input  wire              move_i,
    input  wire              last_i,
    input  wire  [Slice-1:0] term_i [2*Blocks-1][Slices],
    output logic             valid_o,
    output logic [Slice-1:0] low_o  [    Slices],
    output logic [Slice-1:0] high_o [    Slices]
);

  localparam int PairBits = he_pkg::larger($clog2(Blocks), 1);

  logic done_q;
  logic [PairBits-1:0] pair_q, pair[Slices];
  logic first[Slices], move[Slices], done[Slices];

  always_ff @(posedge clk_i) begin
    done_q  <= !rst_i && last_i;
    valid_o <= !rst_i && (done_q || valid_o && pair_q != PairBits'(Blocks - 1));
    pair_q  <= valid_o && Blocks > 1 ? pair_q + 1'b1 : '0;
  end

  he_stagger #(.Slices(Slices)) u_first (.clk_i, .d_i(first_i), .q_o(first));
  he_stagger #(.Slices(Slices)) u_move (.clk_i, .d_i(move_i), .q_o(move));
  he_stagger #(.Slices(Slices)) u_done (.clk_i, .d_i(done_q), .q_o(done));
  he_stagger #(.Width(PairBits), .Slices(Slices)) u_pair (.clk_i, .d_i(pair_q), .q_o(pair));

  for (genvar c = 0; c < 2 * Blocks; c++) begin : g_coefficient
    logic [Slice-1:0] sum[Slices], below[Slices];

    for (genvar k = 0; k < Slices; k++) begin : g_below
      if (c == 0) begin : g_bottom
        assign below[k] = '0;
      end else begin : g_above
        assign below[k] = g_coefficient[c-1].sum[k];
      end
    end

    if (c < 2 * Blocks - 1) begin : g_sum
      logic [Slice-1:0] term[Slices], inverted[Slices];
      for (genvar k = 0; k < Slices; k++) begin : g_slice
        assign term[k] = term_i[c][k];
        assign inverted[k] = first[k] ? '1 : move[k] ? ~below[k] : ~sum[k];
      end
      he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_add (
          .clk_i, .a_i(term), .b_i(inverted), .carry_i(1'b1), .y_o(sum)
      );
    end else begin : g_top
      for (genvar k = 0; k < Slices; k++) begin : g_slice
        logic [Slice-1:0] top_q;
        always_ff @(posedge clk_i) begin
          if (first[k]) top_q <= '0;
          else if (move[k]) top_q <= below[k];
        end
        assign sum[k] = top_q;
      end
    end
  end

  for (genvar k = 0; k < Slices; k++) begin : g_slice
    logic [Slice-1:0] held[2*Blocks], low_q, high_q;

    for (genvar c = 0; c < 2 * Blocks; c++) begin : g_held
      logic [Slice-1:0] held_q;
      always_ff @(posedge clk_i) if (done[k]) held_q <= g_coefficient[c].sum[k];
      assign held[c] = held_q;
    end

    always_ff @(posedge clk_i) begin
      low_q  <= held[0];
      high_q <= held[Blocks];
      for (int c = 1; c < Blocks; c++) begin
        if (pair[k] == PairBits'(c)) begin
          low_q  <= held[c];
          high_q <= held[Blocks+c];
        end
      end
    end

    assign low_o[k]  = low_q;
    assign high_o[k] = high_q;
  end

endmodule
