// The centred binomial sampler, combinational: eight coefficients from the top mu bytes of noise_i.
// Each is the weight of its first mu / 2 bits less the weight of the others, as 4 bits, signed.
module saber_sampler (
    input  wire saber_processor_pkg::level_t level_i,
    input  wire  [79:0]                      noise_i,
    output logic [ 7:0][3:0]                 secret_o
);

  import saber_processor_pkg::*;

  // A table of the weight of every 5 bits, at 3 bits each.
  function automatic logic [95:0] weights();
    logic [95:0] found;
    found = '0;
    for (int value = 1; value < 32; value++) begin
      found[3*value+:3] = found[3*(value/2)+:3] + 3'(value % 2);
    end
    return found;
  endfunction

  localparam logic [95:0] Weights = weights();

  logic [31:0][2:0] weight;

  assign weight = Weights;

  for (genvar i = 0; i < 8; i++) begin : g_lane
    logic [4:0] plus, minus;

    always_comb begin
      case (level_i)
        LightSaber: {minus, plus} = noise_i[10*i+:10];
        Saber: {minus, plus} = {1'b0, noise_i[20+8*i+:4], 1'b0, noise_i[16+8*i+:4]};
        default: {minus, plus} = {2'b0, noise_i[35+6*i+:3], 2'b0, noise_i[32+6*i+:3]};
      endcase
    end

    assign secret_o[i] = 4'(weight[plus]) - 4'(weight[minus]);
  end

endmodule
