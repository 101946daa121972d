// Karatsuba's result side: recombines one word from every Comba unit into one row of the product.
//
// With E = even x even, O = odd x odd and S = (even + odd) x (even + odd), a level's result has
// even coefficients E + xO and odd coefficients E + O + S. A serial level gets one of the three
// in each pass and gives that one's share, which the accumulator adds up. The last coefficient of
// every pass is zero, so nothing carries into the next. There is a register every two levels.
// A row holds Points products side by side, as in gf2_split.
module gf2_join #(
    parameter  int Levels   = 'b10,
    parameter  int WordBits = 64,
    parameter  int Points   = 1,
    localparam int Depth    = gf2_pkg::level_count(Levels),
    localparam int RowBits  = Points * WordBits << Depth,
    localparam int Units    = Points * gf2_pkg::lanes(Levels, Depth)
) (
    input  wire                               clk_i,
    input  wire                               rst_i,
    input  wire  gf2_pkg::tag_t               tag_i,
    input  wire                 [  Units-1:0] word_i[WordBits],
    output gf2_pkg::tag_t                     tag_o,
    output logic                [RowBits-1:0] row_o
);

  // Step 0 is the units' words, and each further step undoes one level, innermost first.
  for (genvar step = 0; step <= Depth; step++) begin : g_step
    localparam int Level = Depth - step;
    localparam int Lanes = Points * gf2_pkg::lanes(Levels, Level);
    localparam int Count = WordBits << step;
    localparam bit Registered = step > 0 && step < Depth && step % 2 == 0;
    gf2_pkg::tag_t tag_d, tag;
    logic [Lanes-1:0] value_d[Count];

    if (step == 0) begin : g_input
      assign tag_d   = tag_i;
      assign value_d = word_i;
    end else begin : g_level
      logic [Lanes-1:0] carry_q;  // the last coefficient of the previous word's odd x odd

      assign tag_d = g_step[step-1].tag;

      for (genvar i = 0; i < Count / 2; i++) begin : g_pair
        logic [Lanes-1:0] odd_product, odd_before;

        if (i == 0) begin : g_carry
          assign odd_before = carry_q;
        end else begin : g_shift
          assign odd_before = g_pair[i-1].odd_product;
        end

        if (gf2_pkg::is_serial(Levels, Level)) begin : g_serial
          gf2_pkg::part_t part;
          assign part = tag_d.parts[Level];
          assign odd_product = g_step[step-1].g_coefficient[i].value;
          assign value_d[2*i] = (odd_product & {Lanes{!part.odd}}) ^
              (odd_before & {Lanes{!part.even}});
          assign value_d[2*i+1] = odd_product;
        end else begin : g_parallel
          logic [Lanes-1:0] even_product, sum_product;
          assign {sum_product, odd_product, even_product} = g_step[step-1].g_coefficient[i].value;
          assign value_d[2*i] = even_product ^ odd_before;
          assign value_d[2*i+1] = even_product ^ odd_product ^ sum_product;
        end
      end

      always_ff @(posedge clk_i) carry_q <= g_pair[Count/2-1].odd_product;
    end

    gf2_tag_stage #(
        .Registered(Registered)
    ) u_tag (
        .clk_i,
        .rst_i,
        .tag_i(tag_d),
        .tag_o(tag)
    );

    for (genvar i = 0; i < Count; i++) begin : g_coefficient
      logic [Lanes-1:0] value;
      if (Registered) begin : g_register
        always_ff @(posedge clk_i) value <= value_d[i];
      end else begin : g_wire
        assign value = value_d[i];
      end
    end
  end

  assign tag_o = g_step[Depth].tag;
  for (genvar i = 0; i < WordBits << Depth; i++) begin : g_output
    assign row_o[Points*i+:Points] = g_step[Depth].g_coefficient[i].value;
  end

endmodule
