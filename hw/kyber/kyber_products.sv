// Sums of products in the NTT domain. Each polynomial is stored in one of four slots, or else is
// multiplied by a slot, by 1 or by -1 and added to the running sum, which leaves if the job says
// so. Lanes pairs of coefficients a cycle, in order, and no gaps within a polynomial. Latency 13.
module kyber_products #(
    parameter int Lanes = 2
) (
    input  wire                  clk_i,
    input  wire                  rst_i,
    input  wire                  valid_i,
    input  wire kyber_pkg::job_t job_i,
    input  wire   [24*Lanes-1:0] data_i,
    output logic                 valid_o,
    output logic  [24*Lanes-1:0] data_o
);

  localparam int TimeBits = 8 - Lanes;
  localparam logic [11:0] One = 12'd1, MinusOne = 12'(kyber_pkg::Q - 1);

  // A suffix gives the cycles since the input.
  logic [TimeBits-1:0] time_q, time7, time9, time13;
  logic [1:0] slot7;
  logic store, store7, term13, first10, add1_q, subtract1_q, unused_job;
  logic [24*Lanes-1:0] data1_q, data2_q, sum10, sum11_q, negated11;
  logic [36*Lanes-1:0] factor1, factor2_q, factor7;

  assign store      = job_i.action == kyber_pkg::ActStore;
  assign unused_job = ^{job_i.route, job_i.transform};

  always_ff @(posedge clk_i) begin
    if (rst_i) time_q <= '0;
    else if (valid_i) time_q <= time_q + 1'b1;
    add1_q      <= job_i.action == kyber_pkg::ActAdd;
    subtract1_q <= job_i.action == kyber_pkg::ActSubtract;
    data1_q     <= data_i;
    data2_q     <= data1_q;
    if (add1_q) factor2_q <= {Lanes{MinusOne, MinusOne, One}};
    else if (subtract1_q) factor2_q <= {Lanes{One, One, MinusOne}};
    else factor2_q <= factor1;
    sum11_q <= first10 ? '0 : sum10;
  end

  pqc_delay #(.Width(TimeBits + 2), .Depth(7)) u_to7 (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i({job_i.slot, time_q}),
      .data_o({slot7, time7})
  );
  pqc_delay #(.Width(TimeBits), .Depth(2)) u_to9 (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(time7),
      .data_o(time9)
  );
  pqc_delay #(.Width(TimeBits), .Depth(4)) u_to13 (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(time9),
      .data_o(time13)
  );
  pqc_delay #(.Width(1), .Depth(7)) u_store (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i(valid_i && store),
      .data_o(store7)
  );
  pqc_delay #(.Width(1), .Depth(10)) u_first (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i(job_i.first),
      .data_o(first10)
  );
  pqc_delay #(.Width(2), .Depth(13)) u_valid (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i({valid_i && !store, valid_i && job_i.emit}),
      .data_o({term13, valid_o})
  );

  pqc_ram #(.Width(36 * Lanes), .Depth(4 << TimeBits)) u_slots (
      .clk_i,
      .wr_en_i  (store7),
      .wr_addr_i({slot7, time7}),
      .wr_data_i(factor7),
      .rd_en_i  (1'b1),
      .rd_addr_i({job_i.slot, time_q}),
      .rd_data_o(factor1)
  );
  pqc_ram #(.Width(24 * Lanes), .Depth(1 << TimeBits), .Block(1'b0)) u_sum (
      .clk_i,
      .wr_en_i  (term13),
      .wr_addr_i(time13),
      .wr_data_i(data_o),
      .rd_en_i  (1'b1),
      .rd_addr_i(time9),
      .rd_data_o(sum10)
  );

  // Pairs 2i and 2i + 1 are taken modulo X^2 - zeta(64 + i) and X^2 + zeta(64 + i).
  function automatic int gamma(input int pair);
    return int'(kyber_pkg::residue((pair % 2 == 0 ? 1 : -1) * kyber_pkg::zeta(64 + pair / 2)));
  endfunction

  for (genvar lane = 0; lane < Lanes; lane++) begin : g_lane
    logic [24:0] gammas[1<<TimeBits];
    logic [24:0] gamma_q;

    initial begin
      for (int i = 0; i < 1 << TimeBits; i++) begin
        gammas[i] = kyber_pkg::fraction(gamma(Lanes * i + lane));
      end
    end
    always_ff @(posedge clk_i) gamma_q <= gammas[time_q];

    kyber_factor u_factor (
        .clk_i,
        .pair_i  (data_i[24*lane+:24]),
        .gamma_i (gamma_q),
        .factor_o(factor7[36*lane+:36])
    );
    kyber_basemul u_basemul (
        .clk_i,
        .pair_i   (data2_q[24*lane+:24]),
        .factor_i (factor2_q[36*lane+:36]),
        .negated_o(negated11[24*lane+:24])
    );
  end

  for (genvar i = 0; i < 2 * Lanes; i++) begin : g_accumulate
    kyber_mod_sub u_add (
        .clk_i,
        .en_i        (1'b1),
        .a_i         (sum11_q[12*i+:12]),
        .b_i         (negated11[12*i+:12]),
        .difference_o(data_o[12*i+:12])
    );
  end

endmodule
