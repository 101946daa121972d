// A synchronous reset that lasts until the clock has locked and the button is released.
// Both inputs may change at any time. Latency 3.
module pqc_uart_reset (
    input  wire  clk_i,
    input  wire  locked_i,
    input  wire  button_ni,
    output logic rst_o
);

  (* ASYNC_REG = "TRUE" *) logic [1:0] locked_q, button_q;

  always_ff @(posedge clk_i) begin
    locked_q <= {locked_q[0], locked_i};
    button_q <= {button_q[0], button_ni};
    rst_o    <= !(locked_q[1] && button_q[1]);
  end

endmodule
