// Checks the streaming engine's headers, and says what is to become of each polynomial of a
// payload. job_o holds while that polynomial comes in; done_i marks its last word.
// The commands are in docs/cores/kyber.md.
module kyber_decoder (
    input  wire                     clk_i,
    input  wire                     rst_i,
    input  wire                     cmd_valid_i,
    input  wire              [ 7:0] cmd_op_i,
    input  wire              [23:0] cmd_arg_i,
    input  wire              [23:0] cmd_len_i,
    output pqc_pkg::status_e        cmd_status_o,
    input  wire                     done_i,
    output kyber_pkg::job_t         job_o
);

  kyber_pkg::job_t job, job_q;
  logic [3:0] loaded_q;
  logic [1:0] slot, factor, finish;
  logic transformed, known, bad_arg, bad_length, bad_order, paired_q, second_q, open_q;

  assign {finish, factor, transformed, slot} = cmd_arg_i[6:0];

  always_comb begin
    known      = 1'b1;
    bad_arg    = cmd_arg_i != '0;
    bad_length = cmd_len_i[5:0] != '0;
    bad_order  = 1'b0;
    job        = '0;
    job.emit   = 1'b1;
    case (cmd_op_i)
      kyber_pkg::OpNtt:  job.route = kyber_pkg::RouteForward;
      kyber_pkg::OpIntt: job.route = kyber_pkg::RouteInverse;
      kyber_pkg::OpMultiply: begin
        bad_length    = cmd_len_i[6:0] != '0;
        bad_order     = open_q;
        job.route     = kyber_pkg::RouteSumInverse;
        job.transform = 1'b1;
      end
      kyber_pkg::OpLoad: begin
        bad_arg       = cmd_arg_i[23:3] != '0;
        bad_length    = cmd_len_i != 24'd64;
        job.route     = kyber_pkg::RouteSum;
        job.action    = kyber_pkg::ActStore;
        job.slot      = slot;
        job.transform = !transformed;
        job.emit      = 1'b0;
      end
      kyber_pkg::OpTerm: begin
        bad_arg = cmd_arg_i[23:7] != '0 || factor == 2'd3 || finish == 2'd3 ||
            (factor != '0 && slot != '0);
        bad_order = factor == '0 && !loaded_q[slot];
        if (finish[1]) job.route = kyber_pkg::RouteSumInverse;
        else job.route = kyber_pkg::RouteSum;
        job.action = kyber_pkg::action_e'(factor);
        job.slot = slot;
        job.transform = !transformed;
        job.emit = finish != '0;
      end
      default: known = 1'b0;
    endcase
    if (!known) cmd_status_o = pqc_pkg::StatusBadOpcode;
    else if (bad_arg) cmd_status_o = pqc_pkg::StatusBadArg;
    else if (bad_length) cmd_status_o = pqc_pkg::StatusBadLength;
    else if (bad_order) cmd_status_o = pqc_pkg::StatusBadOrder;
    else cmd_status_o = pqc_pkg::StatusOk;
  end

  // `multiply` stores the first polynomial of each pair in slot 0.
  always_comb begin
    job_o       = job_q;
    job_o.first = !open_q;
    if (paired_q && !second_q) begin
      job_o.action = kyber_pkg::ActStore;
      job_o.emit   = 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (cmd_valid_i) begin
      job_q    <= job;
      paired_q <= cmd_op_i == kyber_pkg::OpMultiply;
      second_q <= 1'b0;
    end
    if (done_i) begin
      second_q <= !second_q;
      if (job_o.action == kyber_pkg::ActStore) loaded_q[job_q.slot] <= 1'b1;
      else if (job_q.route[1]) open_q <= !job_q.emit;
    end
    if (rst_i) begin
      loaded_q <= '0;
      open_q   <= 1'b0;
    end
  end

endmodule
