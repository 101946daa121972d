// The Comba units, bit-sliced: bit k of every vector belongs to unit k. Latency 3.
//
// A unit holds a strip of StripWords words of b while a streams past, and each cycle it sums one
// whole column of the strip's word products into one word of the result. The strip is taken from
// b_i in the StripWords cycles from tag_i.first, each word just as a's first word reaches it.
// hold_i stops that. As many zero words as the strip has must separate one pass of a from the next.
//
// With SectionWords < StripWords the strip is cut into sections that all see the same short window
// of a, and each section's sum waits in a shift register for the one below. That takes far fewer
// flip-flops, but the whole strip must then be in before a starts.
module gf2_comba #(
    parameter int Units        = 3,
    parameter int WordBits     = 64,
    parameter int StripWords   = 1,
    parameter int SectionWords = StripWords
) (
    input  wire                             clk_i,
    input  wire                             rst_i,
    input  wire  gf2_pkg::tag_t             tag_i,
    input  wire                             hold_i,
    input  wire                 [Units-1:0] a_i      [WordBits],
    input  wire                 [Units-1:0] b_i      [WordBits],
    output gf2_pkg::tag_t                   tag_o,
    output logic                [Units-1:0] product_o[WordBits]
);

  localparam int Taps = WordBits * StripWords;
  localparam int SectionTaps = WordBits * SectionWords;
  localparam int Sections = (StripWords + SectionWords - 1) / SectionWords;
  localparam int Window = SectionTaps + WordBits - 1;

  gf2_pkg::tag_t operand_tag, triple_tag;
  logic [Units-1:0] strip[Taps];
  logic [Units-1:0] window[Window];  // index 0 is the newest coefficient of a

  gf2_tag_stage u_operand_tag (
      .clk_i,
      .rst_i,
      .tag_i,
      .tag_o(operand_tag)
  );
  gf2_tag_stage u_triple_tag (
      .clk_i,
      .rst_i,
      .tag_i(operand_tag),
      .tag_o(triple_tag)
  );
  gf2_tag_stage u_product_tag (
      .clk_i,
      .rst_i,
      .tag_i(triple_tag),
      .tag_o
  );

  for (genvar word = 0; word < StripWords; word++) begin : g_strip
    logic load;
    if (word == 0) begin : g_first
      logic unused;
      assign unused = hold_i;
      assign load   = tag_i.first;
    end else begin : g_next
      always_ff @(posedge clk_i) load <= g_strip[word-1].load && !hold_i;
    end
    for (genvar i = 0; i < WordBits; i++) begin : g_tap
      logic [Units-1:0] tap_q;
      always_ff @(posedge clk_i) if (load) tap_q <= b_i[i];
      assign strip[WordBits*word+i] = tap_q;
    end
  end

  for (genvar age = 0; age < Window; age++) begin : g_window
    logic [Units-1:0] value_q;
    if (age < WordBits) begin : g_newest
      always_ff @(posedge clk_i) value_q <= a_i[WordBits-1-age];
    end else begin : g_older
      always_ff @(posedge clk_i) value_q <= g_window[age-WordBits].value_q;
    end
    assign window[age] = value_q;
  end

  for (genvar i = 0; i < WordBits; i++) begin : g_column
    // The highest section comes first.
    for (genvar s = 0; s < Sections; s++) begin : g_section
      localparam int First = SectionTaps * (Sections - 1 - s);
      localparam int Length = s == 0 ? Taps - First : SectionTaps;
      // A 6-input LUT sums three coefficient products, or six such sums.
      localparam int Triples = (Length + 2) / 3;
      localparam int Groups = (Triples + 5) / 6;
      logic [Units-1:0] triples[Triples];
      logic [Units-1:0] above, group, sum, sum_q;

      // Without this register, synthesis cuts across the triples and needs half as many LUTs again.
      for (genvar t = 0; t < Triples; t++) begin : g_triple
        localparam int Count = Length - 3 * t < 3 ? Length - 3 * t : 3;
        logic [Units-1:0] triple_d, triple_q;
        always_comb begin
          triple_d = '0;
          for (int k = 3 * t; k < 3 * t + Count; k++) begin
            triple_d ^= strip[First+k] & window[WordBits-1-i+k];
          end
        end
        always_ff @(posedge clk_i) triple_q <= triple_d;
        assign triples[t] = triple_q;
      end

      if (s == 0) begin : g_highest
        assign above = '0;
      end else begin : g_lower
        pqc_delay #(
            .Width(Units),
            .Depth(SectionWords - 1)
        ) u_wait (
            .clk_i,
            .rst_i (1'b0),
            .en_i  (1'b1),
            .data_i(g_section[s-1].sum_q),
            .data_o(above)
        );
      end

      always_comb begin
        sum = above;
        for (int g = 0; g < Groups; g++) begin
          group = '0;
          for (int t = 6 * g; t < 6 * g + 6; t++) if (t < Triples) group ^= triples[t];
          sum ^= group;
        end
      end
      always_ff @(posedge clk_i) sum_q <= sum;
    end

    assign product_o[i] = g_section[Sections-1].sum_q;
  end

endmodule
