// A keccak_sponge with the core's types on its ports.
module mlkem_sponge (
    input  wire                      clk_i,
    input  wire                      rst_i,
    input  wire                      valid_i,
    output logic                     ready_o,
    input  wire mlkem_pkg::message_t message_i,
    output logic                     valid_o,
    input  wire                      ready_i,
    output mlkem_pkg::digest_t       digest_o
);

  logic [63:0] data;
  logic [mlkem_pkg::TagBits:0] tag;
  logic last;

  assign digest_o = {data, last, tag};

  keccak_sponge #(.CountBits(7), .TagBits(mlkem_pkg::TagBits + 1)) u_sponge (
      .clk_i,
      .rst_i,
      .in_valid_i (valid_i),
      .in_ready_o (ready_o),
      .in_data_i  (message_i.data),
      .in_last_i  (message_i.last),
      .in_bytes_i (message_i.bytes),
      .in_mode_i  (message_i.mode),
      .in_words_i (message_i.words),
      .in_tag_i   ({message_i.mode == keccak_pkg::Shake128, message_i.tag}),
      .out_valid_o(valid_o),
      .out_ready_i(ready_i),
      .out_data_o (data),
      .out_last_o (last),
      .out_tag_o  (tag)
  );

endmodule
