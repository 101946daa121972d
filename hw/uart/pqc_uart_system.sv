// pqc_top behind the UART bridge: all of a board's design but its clock and reset.
// Step is 65536 times the baud rate over the clock.
module pqc_uart_system #(
    parameter int Step = 16384
) (
    input  wire clk_i,
    input  wire rst_i,
    input  wire rx_i,
    output wire tx_o
);

  wire core_rst_n, req_valid, req_ready, req_last, rsp_valid, rsp_ready, rsp_last;
  wire [63:0] req_data, rsp_data;

  pqc_uart_bridge #(
      .Step(Step)
  ) u_bridge (
      .clk_i,
      .rst_i,
      .rx_i,
      .tx_o,
      .core_rst_no(core_rst_n),
      .req_valid_o(req_valid),
      .req_ready_i(req_ready),
      .req_data_o (req_data),
      .req_last_o (req_last),
      .rsp_valid_i(rsp_valid),
      .rsp_ready_o(rsp_ready),
      .rsp_data_i (rsp_data),
      .rsp_last_i (rsp_last)
  );

  pqc_top u_top (
      .aclk         (clk_i),
      .aresetn      (core_rst_n),
      .s_axis_tdata (req_data),
      .s_axis_tvalid(req_valid),
      .s_axis_tready(req_ready),
      .s_axis_tlast (req_last),
      .m_axis_tdata (rsp_data),
      .m_axis_tvalid(rsp_valid),
      .m_axis_tready(rsp_ready),
      .m_axis_tlast (rsp_last)
  );

endmodule
