// A self-checking testbench for pqc_top. It prints PASS, or prints FAIL and stops with an error.
// It reads these lines from vectors.txt, or from +vectors=FILE:
//
//   send WORD         adds a word, in hexadecimal, to the request
//   expect WORD       adds one to the reply: the data, then the trailer's status word
//   run NAME CYCLES   sends the request, and checks the reply; CYCLES is a bound on its time
//   end               shows that the file is whole
//
// The reply's last word counts cycles, and is printed. Every second transfer has random stalls on
// both streams. +trace writes pqc_tb.vcd.
module pqc_tb;

  localparam int ResetCycles = 4;
  // With one cycle in four stalled on each side, a transfer takes less than twice as long.
  localparam longint Slowdown = 2, SlackCycles = 1000;

  logic aclk = 1'b0, aresetn = 1'b0;
  logic [63:0] s_axis_tdata = '0;
  logic s_axis_tvalid = 1'b0, s_axis_tlast = 1'b0, m_axis_tready = 1'b0;
  wire [63:0] m_axis_tdata;
  wire s_axis_tready, m_axis_tvalid, m_axis_tlast;

  pqc_top u_top (.*);

  logic [63:0] request[$], reply[$];
  logic [31:0] noise = 32'd1;
  int transfers = 0;

  task automatic fail(input string reason);
    $display("FAIL: %s", reason);
    $fatal(1);
  endtask

  // Inputs change while the clock is low and outputs are read before it rises, so nothing races.
  task automatic tick;
    aclk = 1'b1;
    #5 aclk = 1'b0;
    noise = noise * 32'd1664525 + 32'd1013904223;
  endtask

  task automatic check_word(input string name, input int index);
    if (index < reply.size() && m_axis_tdata !== reply[index])
      fail($sformatf("%s: reply word %0d is %h, not %h", name, index, m_axis_tdata, reply[index]));
    if (m_axis_tlast !== (index == reply.size()))
      fail($sformatf(
           "%s: TLAST is %b on reply word %0d of %0d", name, m_axis_tlast, index, reply.size() + 1
           ));
  endtask

  task automatic run(input string name, input longint max_cycles, input bit stalls);
    int sent, received;
    bit held;
    sent = 0;
    received = 0;
    held = 1'b0;
    for (longint cycle = 0; received <= reply.size(); cycle++) begin
      if (cycle > Slowdown * max_cycles + SlackCycles)
        fail($sformatf(
             "%s: stalled after %0d of %0d request words and %0d of %0d reply words",
             name, sent, request.size(), received, reply.size() + 1
             ));
      s_axis_tvalid = sent < request.size() && (held || !stalls || noise[31:30] != '0);
      s_axis_tdata  = s_axis_tvalid ? request[sent] : {2{noise}};
      s_axis_tlast  = s_axis_tvalid && sent == request.size() - 1;
      m_axis_tready = !stalls || noise[29:28] != '0;
      #5;
      if (^{s_axis_tready, m_axis_tvalid} === 1'bx) fail({name, ": TREADY or TVALID is unknown"});
      held = s_axis_tvalid && !s_axis_tready;
      if (s_axis_tvalid && s_axis_tready) sent++;
      if (m_axis_tvalid && m_axis_tready) begin
        check_word(name, received);
        received++;
        if (m_axis_tlast && stalls) $display("ok %s: %0d cycles, with stalls", name, m_axis_tdata);
        else if (m_axis_tlast) $display("ok %s: %0d cycles", name, m_axis_tdata);
      end
      tick();
    end
    if (sent != request.size()) fail({name, ": the reply ended before the request"});
    $fflush;
  endtask

  task automatic run_file(input string path);
    int file, fields;
    string keyword, name;
    logic [63:0] word;
    longint max_cycles;
    file = $fopen(path, "r");
    if (file == 0) fail({"cannot open ", path});
    keyword = "";
    while (keyword != "end") begin
      fields = $fscanf(file, "%s", keyword);
      if (fields != 1) fail({path, " is cut short: its last line must be `end`"});
      if (keyword == "send" || keyword == "expect") begin
        fields = $fscanf(file, "%h", word);
        if (fields != 1) fail({path, ": `", keyword, "` needs a hexadecimal word"});
        if (keyword == "send") request.push_back(word);
        else reply.push_back(word);
      end else if (keyword == "run") begin
        fields = $fscanf(file, "%s %d", name, max_cycles);
        if (fields != 2) fail({path, ": `run` needs a name and a number of cycles"});
        run(name, max_cycles, transfers % 2 == 1);
        transfers++;
        request.delete();
        reply.delete();
      end else if (keyword != "end") fail({path, ": unknown keyword `", keyword, "`"});
    end
    if (transfers == 0 || request.size() != 0 || reply.size() != 0)
      fail({path, ": `end` must follow a `run`"});
    fields = $fscanf(file, "%s", keyword);
    if (fields == 1) fail({path, ": `end` must be the last line"});
    $fclose(file);
  endtask

  initial begin
    string path;
    if (!$value$plusargs("vectors=%s", path)) path = "vectors.txt";
    if ($test$plusargs("trace")) begin
      $dumpfile("pqc_tb.vcd");
      $dumpvars(0, pqc_tb);
    end
    repeat (ResetCycles) #5 tick();
    aresetn = 1'b1;
    run_file(path);
    $display("PASS");
    $finish(0);
  end

endmodule
