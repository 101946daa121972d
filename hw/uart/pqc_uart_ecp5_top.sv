// The top module on an ECP5 board: pqc_uart_system, on a clock made from the board's oscillator.
// pqc_uart_settings is generated from the overlay file and the board file.
module pqc_uart_ecp5_top (
    input  wire oscillator,
    input  wire reset_n,
    input  wire uart_rx,
    output wire uart_tx,
    output wire high        // for a pin that the board needs held high
);

  wire clk, locked, rst;

  assign high = 1'b1;

  pqc_uart_ecp5_clock #(
      .Multiply (pqc_uart_settings::Multiply),
      .PreDivide(pqc_uart_settings::PreDivide),
      .Divide   (pqc_uart_settings::Divide)
  ) u_clock (
      .clk_i   (oscillator),
      .clk_o   (clk),
      .locked_o(locked)
  );

  pqc_uart_reset u_reset (
      .clk_i    (clk),
      .locked_i (locked),
      .button_ni(reset_n),
      .rst_o    (rst)
  );

  pqc_uart_system #(
      .Step(pqc_uart_settings::Step)
  ) u_system (
      .clk_i(clk),
      .rst_i(rst),
      .rx_i (uart_rx),
      .tx_o (uart_tx)
  );

endmodule
