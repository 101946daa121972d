// One round of Keccak-f[1600] (FIPS 202), combinational. Lane (x, y) is at index x + 5y.
module keccak_round (
    input  wire  [24:0][63:0] state_i,
    input  wire  [ 4:0]       round_i,  // 0 to 23
    output logic [24:0][63:0] state_o
);

  // Rho: the t-th lane on the walk from (1, 0) turns by the (t + 1)-th triangular number.
  function automatic int rotation(input int lane);
    int x, y, next_y, found;
    x = 1;
    y = 0;
    found = 0;
    for (int t = 0; t < 24; t++) begin
      if (x + 5 * y == lane) found = (t + 1) * (t + 2) / 2 % 64;
      next_y = (2 * x + 3 * y) % 5;
      x = y;
      y = next_y;
    end
    return found;
  endfunction

  // Iota: bit 2^j - 1 of each round's constant. They come from one run of a shift register.
  function automatic logic [31:0] constant_bits(input int j);
    logic [ 7:0] lfsr;
    logic [31:0] bits;
    lfsr = 8'd1;
    bits = '0;
    for (int i = 0; i < 7 * keccak_pkg::Rounds; i++) begin
      if (i % 7 == j) bits[i/7] = lfsr[0];
      lfsr = {lfsr[6:0], 1'b0} ^ (lfsr[7] ? 8'h71 : 8'h00);
    end
    return bits;
  endfunction

  wire [63:0] parity[5], theta[5], moved[25], iota;

  for (genvar i = 0; i < 64; i++) begin : g_iota
    localparam logic [31:0] Bits = (i & (i + 1)) == 0 ? constant_bits($clog2(i + 1)) : '0;
    assign iota[i] = Bits[round_i];
  end

  for (genvar x = 0; x < 5; x++) begin : g_column
    assign parity[x] = state_i[x] ^ state_i[x+5] ^ state_i[x+10] ^ state_i[x+15] ^ state_i[x+20];
    assign theta[x]  = parity[(x+4)%5] ^ {parity[(x+1)%5][62:0], parity[(x+1)%5][63]};

    for (genvar y = 0; y < 5; y++) begin : g_lane
      localparam int Turn = rotation(x + 5 * y);
      logic [63:0] mixed;
      assign mixed = state_i[x+5*y] ^ theta[x];
      assign moved[y+5*((2*x+3*y)%5)] = mixed << Turn | mixed >> (64 - Turn);
      assign state_o[x+5*y] = moved[x+5*y] ^ (~moved[(x+1)%5+5*y] & moved[(x+2)%5+5*y]) ^
          (x == 0 && y == 0 ? iota : '0);
    end
  end

endmodule
