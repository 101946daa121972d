// Reduces the payload mod Q and queues up to seven polynomials with their jobs. Once one is whole
// and admit_i allows, it leaves without gaps, in the order that its pipeline needs
// (kyber_pipeline.sv). Latency 4 from start_o to the first data.
//
// The pair of coefficients 2j and 2j + 1 lies in bank j[6] ^ j[0] at address j[6:1], so both
// orders take one pair from each bank.
module kyber_ingress #(
    parameter int Lanes = 2
) (
    input  wire                  clk_i,
    input  wire                  rst_i,
    input  wire                  in_valid_i,
    output logic                 in_ready_o,
    input  wire           [63:0] in_data_i,
    input  wire kyber_pkg::job_t in_job_i,
    output logic                 in_done_o,   // a polynomial's last word is taken
    output logic                 empty_o,
    output kyber_pkg::job_t      next_job_o,
    input  wire                  admit_i,
    output logic                 start_o,
    output logic                 valid_o,
    output kyber_pkg::job_t      job_o,
    output logic  [24*Lanes-1:0] data_o
);

  localparam int TimeBits = 8 - Lanes;
  localparam int JobBits = $bits(kyber_pkg::job_t);

  logic [JobBits-1:0] jobs[8];
  logic [8:0] taken_q, write_addr;  // {polynomial, word}
  logic [2:0] next_q, current_q;
  logic [TimeBits-1:0] time_q;
  logic [5:0] word;
  logic [47:0] reduced, read, read_q, pairs;
  logic take, write, reading_q, split, swap, odd;
  kyber_pkg::job_t job_q;

  assign in_ready_o = taken_q[8:6] + 3'd1 != next_q;
  assign take       = in_valid_i && in_ready_o;
  assign in_done_o  = take && taken_q[5:0] == '1;
  assign empty_o    = taken_q[8:6] == next_q;
  assign next_job_o = jobs[next_q];
  assign start_o    = !empty_o && admit_i && (!reading_q || time_q == '1);
  assign word       = time_q[TimeBits-1-:6];
  assign split      = job_q.transform || job_q.route == kyber_pkg::RouteForward;
  assign pairs      = swap ? {read_q[23:0], read_q[47:24]} : read_q;

  always_ff @(posedge clk_i) if (take) jobs[taken_q[8:6]] <= in_job_i;

  always_ff @(posedge clk_i) begin
    if (take) taken_q <= taken_q + 1'b1;
    if (reading_q) time_q <= time_q + 1'b1;
    if (time_q == '1) reading_q <= 1'b0;
    if (start_o) begin
      reading_q <= 1'b1;
      job_q     <= next_job_o;
      current_q <= next_q;
      next_q    <= next_q + 1'b1;
    end
    if (rst_i) begin
      taken_q   <= '0;
      next_q    <= '0;
      time_q    <= '0;
      reading_q <= 1'b0;
    end
    read_q <= read;
  end

  if (Lanes == 2) begin : g_whole
    logic unused_odd;
    assign unused_odd = odd;
    always_ff @(posedge clk_i) data_o <= pairs;
  end else begin : g_halves
    always_ff @(posedge clk_i) begin
      data_o <= odd ? {pairs[47:36], pairs[23:12]} : {pairs[35:24], pairs[11:0]};
    end
  end

  for (genvar i = 0; i < 4; i++) begin : g_reduce
    kyber_reduce_input u_reduce (
        .clk_i,
        .value_i  (in_data_i[16*i+:16]),
        .residue_o(reduced[12*i+:12])
    );
  end

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    pqc_ram #(.Width(24), .Depth(512)) u_ram (
        .clk_i,
        .wr_en_i  (write),
        .wr_addr_i(write_addr),
        .wr_data_i(write_addr[5] == 1'(bank) ? reduced[23:0] : reduced[47:24]),
        .rd_en_i  (reading_q),
        .rd_addr_i({current_q, split ? {word[0] ^ 1'(bank), word[5:1]} : word}),
        .rd_data_o(read[24*bank+:24])
    );
  end

  pqc_delay #(.Width(10), .Depth(3)) u_write (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i({take, taken_q}),
      .data_o({write, write_addr})
  );
  pqc_delay #(.Width(2), .Depth(2)) u_select (
      .clk_i,
      .rst_i (1'b0),
      .en_i  (1'b1),
      .data_i({split ? word[0] : word[5], time_q[0]}),
      .data_o({swap, odd})
  );
  pqc_delay #(.Width(1 + JobBits), .Depth(3)) u_job (
      .clk_i,
      .rst_i,
      .en_i  (1'b1),
      .data_i({reading_q, job_q}),
      .data_o({valid_o, job_o})
  );

endmodule
