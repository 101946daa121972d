// Cuts a stream of InWidth-bit words into OutWidth-bit words, low bits first. The narrower side
// moves a word a cycle. Bits that do not fill a word wait for more, and the reset drops them.
//
// Where OutWidth divides InWidth nothing is stored: the latency is 0, and a word is taken as its
// last part leaves. Otherwise the latency is 1, and each output bit is a multiplexer of
// InWidth / gcd(InWidth, OutWidth) inputs. In both, in_ready_o depends on out_ready_i.
// An offered word must stay until it is taken. Needs pqc_stream_check.
module pqc_width_converter #(
    parameter int InWidth  = 64,
    parameter int OutWidth = 32
) (
    input  wire                 clk_i,
    input  wire                 rst_i,
    input  wire                 in_valid_i,
    output logic                in_ready_o,
    input  wire  [ InWidth-1:0] in_data_i,
    output logic                out_valid_o,
    input  wire                 out_ready_i,
    output logic [OutWidth-1:0] out_data_o
);

  if (InWidth < 1 || OutWidth < 1) begin : g_bad_width
    $error("pqc_width_converter needs widths of at least 1");
  end

  function automatic int gcd(input int a, input int b);
    int rest;
    while (b > 0) begin
      rest = a % b;
      a    = b;
      b    = rest;
    end
    return a;
  endfunction

  // Everything is counted in units, the largest piece that both words are made of.
  localparam int Unit = gcd(InWidth, OutWidth);
  localparam int InUnits = InWidth / Unit;
  localparam int OutUnits = OutWidth / Unit;
  localparam int ChoiceBits = InUnits > 1 ? $clog2(InUnits) : 1;

  // The places where the next output word can be, and which of them it is in.
  logic [OutWidth-1:0] choices[InUnits];
  logic [ChoiceBits-1:0] choice;
  logic send;

  assign send       = out_valid_o && out_ready_i;
  assign out_data_o = choices[InUnits > 1 ? choice : '0];

  if (OutUnits == 1) begin : g_split
    logic last;

    for (genvar i = 0; i < InUnits; i++) begin : g_choice
      assign choices[i] = in_data_i[i*OutWidth+:OutWidth];
    end

    assign last        = InUnits == 1 || choice == ChoiceBits'(InUnits - 1);
    assign in_ready_o  = out_ready_i && last;
    assign out_valid_o = in_valid_i;

    always_ff @(posedge clk_i) begin
      if (send) choice <= last ? '0 : choice + 1'b1;
      if (rst_i) choice <= '0;
    end
  end else begin : g_gather
    localparam int Held = InWidth + OutWidth - Unit;
    localparam int SpareBits = $clog2(InUnits > OutUnits ? InUnits : OutUnits) + 1;

    // Words enter at the top and never move otherwise, so filling costs no multiplexer.
    logic [Held-1:0] history_q;
    // The units that are held beyond one output word; negative while there are too few.
    logic [SpareBits-1:0] spare_q, change;
    logic take;

    for (genvar i = 0; i < InUnits; i++) begin : g_choice
      assign choices[i] = history_q[Held-1-i*Unit-:OutWidth];
    end

    assign choice = spare_q[ChoiceBits-1:0];
    assign out_valid_o = !spare_q[SpareBits-1];
    assign in_ready_o = !out_valid_o ||
        out_ready_i && (InUnits < OutUnits || spare_q < SpareBits'(OutUnits));
    assign take = in_valid_i && in_ready_o;
    assign change = !send ? SpareBits'(InUnits) :
        take ? SpareBits'(InUnits - OutUnits) : SpareBits'(-OutUnits);

    always_ff @(posedge clk_i) begin
      if (take) history_q <= {in_data_i, history_q[Held-1:InWidth]};
      if (take || send) spare_q <= spare_q + change;
      if (rst_i) spare_q <= SpareBits'(-OutUnits);
    end
  end

  pqc_stream_check #(
      .Width(InWidth)
  ) u_check (
      .clk_i,
      .rst_i,
      .valid_i(in_valid_i),
      .ready_i(in_ready_o),
      .data_i (in_data_i)
  );

endmodule
