// Adds each block of a product into its place in one of Sums accumulators, negated where
// x^256 = -1 wraps it round. The first product of a sum overwrites the accumulator. During the last
// one, each block leaves as soon as nothing more will be added to it, lowest first.
// Latency 3. A start comes one cycle before a product's first item, with sum_i, first_i and last_i.
module saber_accumulator #(
    parameter int Digits = 4,
    parameter int Sums = 1,
    localparam int Lanes = saber_pkg::Degree >> Digits,
    localparam int SumBits = Sums > 1 ? $clog2(Sums) : 1
) (
    input  wire                                 clk_i,
    input  wire                                 rst_i,
    input  wire                                 start_i,
    input  wire                   [SumBits-1:0] sum_i,
    input  wire                                 first_i,
    input  wire                                 last_i,
    input  wire saber_pkg::coef_t [  Lanes-1:0] data_i,
    output logic                                valid_o,
    output saber_pkg::coef_t      [  Lanes-1:0] data_o
);

  localparam int AddrBits = $clog2(Sums) + Digits;
  localparam int Width = Lanes * saber_pkg::CoefBits;

  saber_pkg::digit_t [Digits-1:0] digits;
  saber_pkg::digit_t digit;
  logic [SumBits-1:0] sum_q;
  logic first_q, last_q, busy, gap, upper, earliest, latest;
  logic [Digits:0] place;  // in the product of 2^(Digits + 1) blocks, before it wraps round

  saber_steps #(
      .Digits(Digits)
  ) u_steps (
      .clk_i,
      .rst_i,
      .start_i,
      .busy_o  (busy),
      .digits_o(digits)
  );

  // Level k puts the lower and upper halves of its three terms at quarters d and d + 1, where d is
  // its digit. So an upper half is overlapped by the next term, and a lower one by the term before.
  always_comb begin
    place = '0;
    gap   = 1'b0;
    case (digits[1:0])
      4'b00_00: place[2:0] = 3'd0;
      4'b00_01: place[2:0] = 3'd1;
      4'b00_10: place[2:0] = 3'd2;
      4'b01_00: place[2:0] = 3'd3;
      4'b01_10: place[2:0] = 3'd4;
      4'b10_00: place[2:0] = 3'd5;
      4'b10_01: place[2:0] = 3'd6;
      4'b10_10: place[2:0] = 3'd7;
      default:  gap = 1'b1;
    endcase
    earliest = 1'b1;
    latest   = 1'b1;
    for (int k = 2; k < Digits; k++) begin
      upper = place[k];
      digit = digits[k];
      if (!upper && digit != saber_pkg::Low) earliest = 1'b0;
      if (upper && digit != saber_pkg::High) latest = 1'b0;
      place[k]   = upper ^ digit[0];
      place[k+1] = digit[1] || (upper && digit[0]);
    end
  end

  (* ram_style = "distributed" *) logic [Width-1:0] memory[2**AddrBits];
  saber_pkg::coef_t [Lanes-1:0] data_q, term_q, old_q;
  logic [AddrBits-1:0] read_q, add_q, write_q;
  logic [2:0] writing_q;
  logic [1:0] negate_q, leaving_q;
  logic overwrite_q;

  // A place comes round again after four cycles at the soonest, by when it has been written back.
  always_ff @(posedge clk_i) begin
    if (start_i) {sum_q, first_q, last_q} <= {sum_i, first_i, last_i};

    read_q      <= AddrBits'({sum_q, place[Digits-1:0]});
    overwrite_q <= first_q && earliest && !place[Digits];
    negate_q    <= {negate_q[0], place[Digits]};
    data_q      <= data_i;

    add_q       <= read_q;
    old_q       <= overwrite_q ? '0 : memory[read_q];
    term_q      <= negate_q[0] ? ~data_q : data_q;

    write_q     <= add_q;
    for (int i = 0; i < Lanes; i++) begin
      data_o[i] <= old_q[i] + term_q[i] + saber_pkg::CoefBits'(negate_q[1]);
    end

    writing_q <= {writing_q[1:0], busy && !gap};
    {valid_o, leaving_q} <= {leaving_q, busy && !gap && last_q && latest && place[Digits]};
    if (rst_i) {writing_q, valid_o, leaving_q} <= '0;
  end

  always_ff @(posedge clk_i) if (writing_q[2]) memory[write_q] <= data_o;

endmodule
