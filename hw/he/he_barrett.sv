// x mod q by Barrett's method, for any q from 2 to 2^Width and x < 2^(Width + Growth) * 2^L, where
// 2^(L-1) < q <= 2^L. One a cycle; the marks come out in step with r_o, which is skewed.
// shift_i is L - 1, and reciprocal_i is the fraction 2^(L-1) / q rounded down. They hold still.
//
// The estimate of x / q is short by less than 1/4 for the low bits of x, 1/4 for those of the
// reciprocal and 1/2 for the tiles left out of their product. That is less than 1, so one
// correction is enough, where the textbook's estimate without guard bits needs two.
module he_barrett #(
    parameter int Width = 64,
    parameter int Growth = 11,
    parameter int FractionBits = 128,
    localparam int Slice = he_pkg::slice_bits(Width + 1),
    localparam int Slices = he_pkg::slice_count(Width + 1)
) (
    input  wire                       clk_i,
    input  wire                       rst_i,
    input  wire  [           Width:0] q_i,
    input  wire  [               7:0] shift_i,
    input  wire  [  FractionBits-1:0] reciprocal_i,
    input  wire  [               1:0] marks_i,
    input  wire  [2*Width+Growth-1:0] x_i,
    output logic [               1:0] marks_o,
    output logic [         Slice-1:0] r_o         [Slices]
);

  // Both factors of the estimate fill whole DSP limbs, with at least three bits to spare.
  localparam int QuotientBits = Width + Growth;
  localparam int MuLimbs = he_pkg::ceil_div(QuotientBits + 3, he_pkg::LimbA);
  localparam int MuBits = MuLimbs * he_pkg::LimbA;
  localparam int TopBits = he_pkg::ceil_div(QuotientBits + 3, he_pkg::LimbB) * he_pkg::LimbB;
  localparam int Guard = TopBits - QuotientBits - 1;
  localparam int Point = MuBits + Guard;
  localparam int Low = he_pkg::larger(Point - 41 - $clog2(MuLimbs), 0);
  localparam int High = Point + Width + 1;
  localparam int EstimateSlice = he_pkg::slice_bits(High - Low);
  localparam int EstimateSlices = he_pkg::slice_count(High - Low);

  localparam int Shifters = he_pkg::ceil_div($clog2(Width), 2);
  localparam int ShiftedBits = 2 * Width + Growth + Guard;
  localparam int ProductLatency = Shifters + he_pkg::mul_latency(he_pkg::mul_chain(MuBits)) +
      EstimateSlices - 1 + he_pkg::mul_latency(he_pkg::mul_chain(Width + 1));

  if (MuBits > FractionBits) begin : g_bad_fraction
    $error("he_barrett: the reciprocal is too short");
  end

  logic [EstimateSlice-1:0] estimate_skewed[EstimateSlices];
  logic [EstimateSlice*EstimateSlices-1:0] estimate;
  logic [Slice*Slices-1:0] x_low, q;
  logic [Slice-1:0] multiple[Slices], x_late[Slices], rough[Slices], q_sliced[Slices];
  logic unused_bits;

  // Two bits of the shift a cycle, the largest first, so that each stage is narrower.
  for (genvar s = 0; s <= Shifters; s++) begin : g_shift
    logic [ShiftedBits-1:0] x;
    if (s == 0) begin : g_input
      assign x = {x_i, Guard'(0)};
    end else begin : g_stage
      localparam int Bit = 2 * (Shifters - s);
      always_ff @(posedge clk_i) begin
        case (shift_i[Bit+:2])
          2'd0: x <= g_shift[s-1].x;
          2'd1: x <= g_shift[s-1].x >> (1 << Bit);
          2'd2: x <= g_shift[s-1].x >> (2 << Bit);
          default: x <= g_shift[s-1].x >> (3 << Bit);
        endcase
      end
    end
  end

  he_mul #(
      .AWidth   (MuBits),
      .BWidth   (TopBits),
      .Low      (Low),
      .High     (High),
      .ConstantA(1'b1)
  ) u_estimate (
      .clk_i,
      .a_i(reciprocal_i[FractionBits-1-:MuBits]),
      .b_i(TopBits'(g_shift[Shifters].x)),
      .y_o(estimate_skewed)
  );

  for (genvar k = 0; k < EstimateSlices; k++) begin : g_align
    pqc_delay #(.Width(EstimateSlice), .Depth(EstimateSlices - 1 - k)) u_align (
        .clk_i, .rst_i(1'b0), .en_i(1'b1),
        .data_i(estimate_skewed[k]), .data_o(estimate[k*EstimateSlice+:EstimateSlice])
    );
  end

  // The remainder is below 2 q, so its low Width + 1 bits are all of it.
  he_mul #(
      .AWidth   (Width + 1),
      .BWidth   (Width + 1),
      .High     (Width + 1),
      .ConstantA(1'b1)
  ) u_multiple (
      .clk_i,
      .a_i(q_i),
      .b_i(estimate[Point-Low+:Width+1]),
      .y_o(multiple)
  );

  assign x_low = x_i[Slice*Slices-1:0];
  assign q = (Slice * Slices)'(q_i);

  for (genvar k = 0; k < Slices; k++) begin : g_slice
    pqc_delay #(.Width(Slice), .Depth(ProductLatency + k)) u_x (
        .clk_i, .rst_i(1'b0), .en_i(1'b1), .data_i(x_low[k*Slice+:Slice]), .data_o(x_late[k])
    );
    assign q_sliced[k] = q[k*Slice+:Slice];
  end

  he_add #(.Slice(Slice), .Slices(Slices), .Subtract(1'b1)) u_rough (
      .clk_i, .a_i(x_late), .b_i(multiple), .carry_i(1'b0), .y_o(rough)
  );
  he_mod_sub #(.Width(Width)) u_correct (.clk_i, .q_i, .a_i(rough), .b_i(q_sliced), .y_o(r_o));

  for (genvar m = 0; m < 2; m++) begin : g_mark
    pqc_delay #(.Depth(ProductLatency + Slices + 2)) u_mark (
        .clk_i, .rst_i, .en_i(1'b1), .data_i(marks_i[m]), .data_o(marks_o[m])
    );
  end

  assign unused_bits = ^{reciprocal_i, shift_i, estimate, g_shift[Shifters].x};

endmodule
