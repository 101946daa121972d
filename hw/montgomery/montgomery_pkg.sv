// Sizes and latencies that the parts of the Montgomery multiplier must agree on.
package montgomery_pkg;

  // A DSP slice multiplies 25 by 18 signed bits, so 24 by 17 unsigned ones.
  localparam int DspLong = 24;
  localparam int DspShort = 17;
  // A longer cascade of DSP slices saves LUTs, but each slice in it costs a cycle.
  localparam int MaxCascade = 4;

  function automatic int ceil_div(int a, int b);
    return (a + b - 1) / b;
  endfunction

  function automatic int smaller(int a, int b);
    return a < b ? a : b;
  endfunction

  // Cycles of a montgomery_product of this many bits, with the cascade that suits it.
  function automatic int product_cycles(int bits);
    return 2 + smaller(ceil_div(bits, DspShort), MaxCascade);
  endfunction

  // Bits above a half in a column of a split into parts of this many bits. A column sums at most
  // six low halves, each below 2^bits for every cascade in its product, six high halves and what
  // it borrows.
  function automatic int guard_bits(int bits, int cycles);
    return $clog2(6 * ceil_div(bits, DspLong) * ceil_div(bits, DspShort * (cycles - 4)) + 10);
  endfunction

  // Cycles of montgomery_karatsuba, and so between two passes of one Montgomery product, less one.
  function automatic int karatsuba_cycles(int width, bit deep);
    int plain, split;
    plain = product_cycles(width / 4);
    split = product_cycles(width / 16) + 3;
    return 2 + (deep && split > plain ? split : plain);
  endfunction

  function automatic int pass_cycles(int width, bit deep);
    return 1 + karatsuba_cycles(width, deep);
  endfunction

  // Cycles from the issue of a Montgomery product to its result.
  function automatic int pipeline_cycles(int width, bit deep);
    return 3 * pass_cycles(width, deep) + 3;
  endfunction

endpackage
