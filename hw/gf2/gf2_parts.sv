// Counts through the choices of parts at the serial levels, with one digit, 1 to 3, for each.
module gf2_parts #(
    parameter int Levels = 'b10
) (
    input  wire                                     clk_i,
    input  wire                                     rst_i,
    input  wire                                     next_i,
    output gf2_pkg::part_t [gf2_pkg::MaxLevels-1:0] parts_o,
    output logic                                    first_o,
    output logic                                    last_o
);

  localparam gf2_pkg::part_t Even = 2'b01;
  localparam gf2_pkg::part_t Sum = 2'b11;

  gf2_pkg::part_t [gf2_pkg::MaxLevels-1:0] parts_d;

  always_comb begin
    last_o = 1'b1;
    for (int level = 0; level < gf2_pkg::MaxLevels; level++) begin
      parts_d[level] = Even;
      if (level < gf2_pkg::level_count(Levels) && gf2_pkg::is_serial(Levels, level)) begin
        if (!last_o) parts_d[level] = parts_o[level];
        else if (parts_o[level] != Sum) parts_d[level] = parts_o[level] + 2'd1;
        last_o &= parts_o[level] == Sum;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (next_i) {parts_o, first_o} <= {parts_d, last_o};
    if (rst_i) {parts_o, first_o} <= {{gf2_pkg::MaxLevels{Even}}, 1'b1};
  end

endmodule
