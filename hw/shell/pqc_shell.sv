// Everything in pqc_top but the cores: the two AXI-Stream ports, each behind a register slice,
// the parser and the router. A word takes one cycle to reach a core and one to leave.
// The reset is synchronous. TVALID and TREADY are low while it is asserted.
module pqc_shell #(
    parameter int Slots = 2,
    parameter logic [8*Slots-1:0] CoreIds = 16'h0100
) (
    input  wire                 clk_i,
    input  wire                 rst_ni,
    input  wire                 s_valid_i,
    output logic                s_ready_o,
    input  wire  [        63:0] s_data_i,
    input  wire                 s_last_i,
    output logic                m_valid_o,
    input  wire                 m_ready_i,
    output logic [        63:0] m_data_o,
    output logic                m_last_o,
    output logic                core_rst_o,
    output logic [        63:0] word_o,        // the current header or payload word
    output logic [   Slots-1:0] cmd_valid_o,
    input  wire  [   Slots-1:0] cmd_ready_i,
    input  wire  [ 3*Slots-1:0] cmd_status_i,
    output logic [   Slots-1:0] in_valid_o,
    input  wire  [   Slots-1:0] in_ready_i,
    output logic                in_last_o,
    input  wire  [   Slots-1:0] in_error_i,
    input  wire  [   Slots-1:0] out_valid_i,
    output logic [   Slots-1:0] out_ready_o,
    input  wire  [64*Slots-1:0] out_data_i,
    input  wire  [   Slots-1:0] idle_i
);

  logic rst, s_ready, m_valid;
  logic req_valid, req_ready, req_last, rsp_valid, rsp_ready, rsp_last;
  logic s_header, s_payload, s_ends, req_header, req_payload;
  logic [Slots-1:0] s_slot, req_slot;
  logic [63:0] rsp_data;

  assign rst       = !rst_ni;
  assign s_ready_o = s_ready && rst_ni;
  assign m_valid_o = m_valid && rst_ni;

  pqc_parser #(
      .Slots  (Slots),
      .CoreIds(CoreIds)
  ) u_parser (
      .clk_i,
      .rst_i    (rst),
      .take_i   (s_valid_i && s_ready),
      .core_i   (s_data_i[63:56]),
      .len_i    (s_data_i[23:0]),
      .last_i   (s_last_i),
      .header_o (s_header),
      .slot_o   (s_slot),
      .payload_o(s_payload),
      .ends_o   (s_ends)
  );

  pqc_skid #(
      .Width(Slots + 68)
  ) u_request (
      .clk_i,
      .rst_i      (rst),
      .in_valid_i (s_valid_i),
      .in_ready_o (s_ready),
      .in_data_i  ({s_last_i, s_header, s_slot, s_payload, s_ends, s_data_i}),
      .out_valid_o(req_valid),
      .out_ready_i(req_ready),
      .out_data_o ({req_last, req_header, req_slot, req_payload, in_last_o, word_o})
  );

  pqc_router #(
      .Slots(Slots)
  ) u_router (
      .clk_i,
      .rst_i        (rst),
      .req_valid_i  (req_valid),
      .req_ready_o  (req_ready),
      .req_header_i (req_header),
      .req_slot_i   (req_slot),
      .req_payload_i(req_payload),
      .req_ends_i   (in_last_o),
      .req_last_i   (req_last),
      .rsp_valid_o  (rsp_valid),
      .rsp_ready_i  (rsp_ready),
      .rsp_data_o   (rsp_data),
      .rsp_last_o   (rsp_last),
      .core_rst_o,
      .cmd_valid_o,
      .cmd_ready_i,
      .cmd_status_i,
      .in_valid_o,
      .in_ready_i,
      .in_error_i,
      .out_valid_i,
      .out_ready_o,
      .out_data_i,
      .idle_i
  );

  pqc_skid #(
      .Width(65)
  ) u_reply (
      .clk_i,
      .rst_i      (rst),
      .in_valid_i (rsp_valid),
      .in_ready_o (rsp_ready),
      .in_data_i  ({rsp_last, rsp_data}),
      .out_valid_o(m_valid),
      .out_ready_i(m_ready_i),
      .out_data_o ({m_last_o, m_data_o})
  );

endmodule
