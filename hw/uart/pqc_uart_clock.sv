// Makes 100 MHz * Eighths / (8 * PreDivide * Divide) with a 7-series MMCM, and a reset for it
// that lasts until the MMCM has locked and the button is released. Verilator has no model of the
// vendor's cells, so there the input clock passes through.
module pqc_uart_clock #(
    parameter int Eighths = 80,
    parameter int PreDivide = 1,
    parameter int Divide = 10
) (
    input  wire  clk_100mhz_i,
    input  wire  button_ni,
    output logic clk_o,
    output logic rst_o
);

  if (Eighths > 512 || Eighths < 48 * PreDivide || Eighths > 96 * PreDivide ||
      PreDivide < 1 || PreDivide > 10 || Divide < 1 || Divide > 128) begin : g_bad_ratio
    $error("pqc_uart_clock needs a ratio that keeps the MMCM's VCO from 600 to 1200 MHz");
  end

  logic locked;

`ifdef VERILATOR
  assign clk_o  = clk_100mhz_i;
  assign locked = 1'b1;
`else
  logic feedback, unbuffered;

  MMCME2_BASE #(
      .CLKIN1_PERIOD   (10.0),
      .DIVCLK_DIVIDE   (PreDivide),
      .CLKFBOUT_MULT_F (0.125 * Eighths),
      .CLKOUT0_DIVIDE_F(1.0 * Divide)
  ) u_mmcm (
      .CLKIN1  (clk_100mhz_i),
      .CLKFBIN (feedback),
      .CLKFBOUT(feedback),
      .CLKOUT0 (unbuffered),
      .LOCKED  (locked),
      .PWRDWN  (1'b0),
      .RST     (1'b0)
  );

  BUFG u_buffer (
      .I(unbuffered),
      .O(clk_o)
  );
`endif

  pqc_uart_reset u_reset (
      .clk_i   (clk_o),
      .locked_i(locked),
      .button_ni,
      .rst_o
  );

endmodule
