// The top module on an Artix-7 board: pqc_uart_system, on a clock made from the board's 100 MHz.
// pqc_uart_settings is generated from the overlay file.
module pqc_uart_top (
    input  wire clk_100mhz,
    input  wire reset_n,
    input  wire uart_rx,
    output wire uart_tx
);

  wire clk, rst;

  pqc_uart_clock #(
      .Eighths  (pqc_uart_settings::Eighths),
      .PreDivide(pqc_uart_settings::PreDivide),
      .Divide   (pqc_uart_settings::Divide)
  ) u_clock (
      .clk_100mhz_i(clk_100mhz),
      .button_ni   (reset_n),
      .clk_o       (clk),
      .rst_o       (rst)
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
