// The processor's back end: it rounds the engine's sums, mixes in the side queue and encodes the
// reply, a row a cycle. Latency 3. For the command at the head of the queue, the parts are:
//
//   Keygen   l Secret, Raw (the matrix's seed), l Public
//   Encrypt  Cipher, l Public
//   Decrypt  Message
//   Expand   a Raw for each block
module saber_encoder (
    input  wire                                     clk_i,
    input  wire                                     rst_i,
    input  wire                                     command_valid_i,
    input  wire saber_processor_pkg::command_t      command_i,
    output logic                                    command_pop_o,
    input  wire                                     sum_valid_i,
    output logic                                    sum_ready_o,
    input  wire  [saber_processor_pkg::RowBits-1:0] sum_i,
    input  wire                                     side_valid_i,
    output logic                                    side_ready_o,
    input  wire  [                            63:0] side_i,           // a row is in the top bytes
    output logic                                    out_valid_o,
    input  wire                                     out_ready_i,
    output logic [                            63:0] out_data_o,
    output logic                                    idle_o
);

  import saber_processor_pkg::*;

  typedef enum logic [2:0] {
    Secret,
    Raw,
    Public,
    Cipher,
    Message
  } part_e;

  command_t command_q;
  part_e part_q;
  logic [4:0] row_q;
  logic [1:0] poly_q;
  logic busy_q, added_q, encoded_q, pack_ready, pack_empty;
  logic advance, needs_sum, needs_side, supplied, take, last_poly;

  assign advance        = pack_ready || !encoded_q;
  assign needs_sum      = part_q != Secret && part_q != Raw;
  assign needs_side     = part_q != Public;
  assign supplied       = (sum_valid_i || !needs_sum) && (side_valid_i || !needs_side);
  assign take           = busy_q && advance && supplied;
  assign sum_ready_o    = take && needs_sum;
  assign side_ready_o   = take && needs_side;
  assign last_poly      = poly_q == command_q.level;
  assign command_pop_o  = command_valid_i && !busy_q;
  assign idle_o         = !command_valid_i && !busy_q && !added_q && !encoded_q && pack_empty;

  always_ff @(posedge clk_i) begin
    if (take) row_q <= row_q + 1'b1;
    if (take && &row_q) begin
      case (part_q)
        Secret: begin
          poly_q <= last_poly ? '0 : poly_q + 1'b1;
          if (last_poly) begin
            part_q <= Raw;
            row_q  <= 5'd28;
          end
        end
        Raw: begin
          command_q.last_block <= command_q.last_block - 1'b1;
          if (command_q.op == Keygen) part_q <= Public;
          else {busy_q, row_q} <= {command_q.last_block != '0, 5'd28};
        end
        Public:  {busy_q, poly_q} <= {!last_poly, poly_q + 1'b1};
        Cipher:  part_q <= Public;
        default: busy_q <= 1'b0;
      endcase
    end
    if (command_pop_o) begin
      busy_q    <= 1'b1;
      command_q <= command_i;
      poly_q    <= '0;
      row_q     <= command_i.op == Expand ? 5'd28 : 5'd0;
      case (command_i.op)
        Keygen:  part_q <= Secret;
        Encrypt: part_q <= Cipher;
        Decrypt: part_q <= Message;
        default: part_q <= Raw;
      endcase
    end
    if (advance) {encoded_q, added_q} <= {added_q, take};
    if (rst_i) {busy_q, added_q, encoded_q} <= '0;
  end

  // First stage: add h1 = 4 to each coefficient, and for Cipher also p / 2 times the message bit.
  // Message subtracts the ciphertext, scaled up to p, and adds h2 = p / 4 - p / 2T + h1.

  saber_pkg::coef_t [RowLanes-1:0] sums, addends, totals_q;
  logic [63:0] side_q;
  part_e added_part_q;
  level_t added_level_q;

  assign sums = sum_i;

  for (genvar k = 0; k < RowLanes; k++) begin : g_addend
    logic [6:0] scaled;  // the middle of the interval that the ciphertext stands for, over 8
    logic [6:0] offset;

    always_comb begin
      case (command_q.level)
        LightSaber: scaled = {side_i[40+3*k+:3], 4'b1000};
        Saber:      scaled = {side_i[32+4*k+:4], 3'b100};
        default:    scaled = {side_i[16+6*k+:6], 1'b1};
      endcase
      offset = part_q == Message ? 7'd32 - scaled : {part_q == Cipher && side_i[56+k], 6'd0};
    end

    assign addends[k] = {3'd0, offset, 3'd4};
  end

  always_ff @(posedge clk_i) begin
    if (advance) begin
      for (int k = 0; k < RowLanes; k++) totals_q[k] <= sums[k] + addends[k];
      side_q        <= side_i;
      added_part_q  <= part_q;
      added_level_q <= command_q.level;
    end
  end

  // Second stage: keep the top bits of each total.

  logic [RowBits-1:0] secret, encoded, encoded_row_q;
  logic [RowLanes-1:0][PublicBits-1:0] rounded;
  logic [RowLanes-1:0][2:0] cipher3, unused_low_bits;
  logic [RowLanes-1:0][3:0] cipher4;
  logic [RowLanes-1:0][5:0] cipher6;
  logic [RowLanes-1:0] message;
  row_bytes_t bytes, bytes_q;

  for (genvar k = 0; k < RowLanes; k++) begin : g_lane
    assign secret[13*k+:13] = 13'(signed'(side_q[32+4*k+:4]));
    assign {rounded[k], unused_low_bits[k]} = totals_q[k];
    assign cipher3[k] = totals_q[k][9:7];
    assign cipher4[k] = totals_q[k][9:6];
    assign cipher6[k] = totals_q[k][9:4];
    assign message[k] = totals_q[k][9];
  end

  always_comb begin
    case (added_part_q)
      Secret:  {bytes, encoded} = {FullBytes, secret};
      Raw:     {bytes, encoded} = {WordBytes, RowBits'(side_q)};
      Public:  {bytes, encoded} = {PublicBytes, RowBits'(rounded)};
      Cipher: begin
        bytes = cipher_bits(added_level_q);
        case (added_level_q)
          LightSaber: encoded = RowBits'(cipher3);
          Saber:      encoded = RowBits'(cipher4);
          default:    encoded = RowBits'(cipher6);
        endcase
      end
      default: {bytes, encoded} = {MessageBytes, RowBits'(message)};
    endcase
  end

  always_ff @(posedge clk_i) if (advance) {encoded_row_q, bytes_q} <= {encoded, bytes};

  saber_pack u_pack (
      .clk_i,
      .rst_i,
      .row_valid_i(encoded_q),
      .row_ready_o(pack_ready),
      .bytes_i    (bytes_q),
      .row_i      (encoded_row_q),
      .out_valid_o,
      .out_ready_i,
      .out_data_o,
      .empty_o    (pack_empty)
  );

endmodule
