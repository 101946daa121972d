// Makes the input clock * Multiply / (PreDivide * Divide) with an ECP5's PLL. CLKOP only closes
// the loop, which leaves CLKOS free to divide the VCO by any number. The VCO must run at 400 to
// 800 MHz. Verilator has no model of the PLL, so there the input clock passes through.
module pqc_uart_ecp5_clock #(
    parameter int Multiply = 24,
    parameter int PreDivide = 1,
    parameter int Divide = 6
) (
    input  wire  clk_i,
    output logic clk_o,
    output logic locked_o
);

  if (Multiply < 1 || Multiply > 128 || PreDivide < 1 || PreDivide > 128 ||
      Divide < 1 || Divide > 128) begin : g_bad_ratio
    $error("pqc_uart_ecp5_clock needs each of its factors from 1 to 128");
  end

`ifdef VERILATOR
  assign clk_o    = clk_i;
  assign locked_o = 1'b1;
`else
  logic feedback;

  // The attributes set the loop filter, to the values that Project Trellis's ecppll gives.
  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
      .CLKI_DIV    (PreDivide),
      .CLKFB_DIV   (1),
      .FEEDBK_PATH ("CLKOP"),
      .CLKOP_ENABLE("ENABLED"),
      .CLKOP_DIV   (Multiply),
      .CLKOP_CPHASE(Multiply - 1),
      .CLKOS_ENABLE("ENABLED"),
      .CLKOS_DIV   (Divide),
      .CLKOS_CPHASE(Divide - 1)
  ) u_pll (
      .CLKI        (clk_i),
      .CLKFB       (feedback),
      .CLKOP       (feedback),
      .CLKOS       (clk_o),
      .LOCK        (locked_o),
      .RST         (1'b0),
      .STDBY       (1'b0),
      .PHASESEL0   (1'b0),
      .PHASESEL1   (1'b0),
      .PHASEDIR    (1'b1),
      .PHASESTEP   (1'b1),
      .PHASELOADREG(1'b1),
      .PLLWAKESYNC (1'b0),
      .ENCLKOP     (1'b0)
  );
`endif

endmodule
