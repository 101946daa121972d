// The processor's front end. It runs a command as a list of segments, each of which moves a seed or
// a polynomial from the stream, the kept public key or SHAKE128 to where it is needed:
//
//   Keygen   Seed, l Noise, MatrixSeed, Digest, l^2 Matrix
//   Encrypt  Seed, l (Vector, Noise), MatrixSeed, Extra, l^2 Matrix
//   Decrypt  l (Secret, Vector), Extra; with a kept key, no Secret
//   Expand   Seed, a Digest for each block
//
// It queues a job for each product, and runs up to four jobs ahead of the engine.
// What the reply needs besides products goes to the side queue. A segment costs two idle cycles.
module saber_loader (
    input  wire                                     clk_i,
    input  wire                                     rst_i,
    input  wire                                     start_i,
    input  wire saber_processor_pkg::command_t      command_i,
    input  wire                                     keep_key_i,
    output logic                                    busy_o,
    input  wire                                     in_valid_i,
    output logic                                    in_ready_o,
    input  wire  [                            63:0] in_data_i,
    // The engine.
    output logic                                    a_write_o,
    output logic [                             6:0] a_addr_o,
    output logic [saber_processor_pkg::RowBits-1:0] a_data_o,
    output logic                                    s_write_o,
    output logic [                             7:0] s_addr_o,
    output logic [                            31:0] s_data_o,
    output logic                                    job_push_o,
    output logic [                             1:0] job_a_slot_o,
    output logic [                             2:0] job_s_slot_o,
    output logic [                             1:0] job_sum_o,
    output logic                                    job_first_o,
    output logic                                    job_last_o,
    input  wire  [                             2:0] pending_i,
    // The side queue.
    input  wire                                     side_room_i,   // for two segments
    output logic                                    side_valid_o,
    output logic [                            63:0] side_data_o
);

  import saber_processor_pkg::*;

  typedef enum logic [2:0] {
    Seed,        // of the secret, from the stream to SHAKE128
    Noise,       // sampled into s
    MatrixSeed,  // from the stream or the kept key to SHAKE128
    Digest,      // four words of SHAKE128; in Keygen, the matrix's true seed
    Matrix,      // a polynomial of A
    Vector,      // a polynomial of a public key or of a ciphertext
    Secret,      // a polynomial of a secret key
    Extra        // the message, or the part of a ciphertext that hides it
  } segment_e;

  // The list of segments. i counts a vector's polynomials or A's rows, and j A's columns.

  command_t command_q;
  segment_e segment_q, segment_d;
  row_bytes_t bytes_q, bytes;
  logic [5:0] words_q;
  logic [4:0] row_q;
  logic [1:0] i_q, j_q, a_slot_q;
  logic keep_key_q, s_bank_q, active_q, hungry_q;
  logic keygen, encrypt, last_i, last_j, short_segment, ends_job, room, final_segment, done;

  assign keygen = command_q.op == Keygen;
  assign encrypt = command_q.op == Encrypt;
  assign last_i = i_q == command_q.level;
  assign last_j = j_q == command_q.level;
  assign short_segment = segment_q == Seed || segment_q == MatrixSeed || segment_q == Digest;
  assign ends_job = segment_q == Matrix || segment_q == (encrypt ? Noise : Vector);

  always_comb begin
    segment_d     = segment_q;
    final_segment = 1'b0;
    bytes         = WordBytes;
    room          = 1'b1;
    case (segment_q)
      Seed: segment_d = segment_e'(keygen ? Noise : encrypt ? Vector : Digest);
      Noise: begin
        segment_d = segment_e'(last_i ? MatrixSeed : keygen ? Noise : Vector);
        bytes     = noise_bits(command_q.level);
        // Every command has two jobs or more, so the last to use this bank of s has none left.
        room      = side_room_i && (pending_i <= 3'd2 || i_q != '0);
      end
      MatrixSeed: segment_d = segment_e'(keygen ? Digest : Extra);
      Digest: begin
        segment_d     = segment_e'(keygen ? Matrix : Digest);
        final_segment = !keygen && command_q.last_block == '0;
        room          = side_room_i;
      end
      Matrix: begin
        final_segment = last_i && last_j;
        bytes         = FullBytes;
        room          = !pending_i[2];
      end
      Vector: begin
        segment_d = segment_e'(encrypt ? Noise : last_i ? Extra : keep_key_q ? Vector : Secret);
        bytes     = PublicBytes;
        room      = !pending_i[2];
      end
      Secret: begin
        segment_d = Vector;
        bytes     = FullBytes;
        room      = pending_i <= 3'd2 || i_q != '0;
      end
      default: begin
        segment_d     = Matrix;
        final_segment = !encrypt;
        bytes         = encrypt ? MessageBytes : cipher_bits(command_q.level);
        room          = side_room_i;
      end
    endcase
  end

  // Words, from the segment's source to the unpacker.

  logic [RowBits-1:0] row, data_q;
  logic [63:0] hash_data, key_data, word;
  logic [8:0] unused_key_level;
  logic from_hash, is_key, from_hash_q, from_key_q, record_q, key_write_q;
  logic hash_valid, key_valid, word_valid, unpack_ready, wanted, take, row_valid;
  logic seed_valid_q, seed_last_q;
  logic [63:0] key_word_q;

  assign from_hash = segment_q == Noise || segment_q == Digest || segment_q == Matrix;
  assign is_key = encrypt && (segment_q == Vector || segment_q == MatrixSeed);
  assign word = from_hash_q ? hash_data : from_key_q ? key_data : in_data_i;
  assign word_valid = from_hash_q ? hash_valid : from_key_q ? key_valid : in_valid_i;
  assign wanted = hungry_q && unpack_ready;
  assign take = wanted && word_valid;
  assign in_ready_o = wanted && !from_hash_q && !from_key_q;
  assign done = row_valid && &row_q;

  always_ff @(posedge clk_i) begin
    if (take) begin
      words_q  <= words_q - 1'b1;
      hungry_q <= words_q != 6'd1;
    end
    if (row_valid) row_q <= row_q + 1'b1;

    if (busy_o && !active_q && room) begin
      {active_q, hungry_q} <= '1;
      bytes_q              <= bytes;
      words_q              <= short_segment ? 6'd4 : {bytes, 2'd0};
      row_q                <= short_segment ? 5'd28 : 5'd0;
      from_hash_q          <= from_hash;
      from_key_q           <= is_key && keep_key_q;
      record_q             <= is_key && !keep_key_q;
    end

    if (done) begin
      active_q  <= 1'b0;
      busy_o    <= !final_segment;
      segment_q <= segment_d;
      if (segment_q == Digest) command_q.last_block <= command_q.last_block - 1'b1;
      if (segment_q == Matrix) j_q <= last_j ? '0 : j_q + 1'b1;
      if (segment_q == Matrix ? last_j : segment_q == Noise || ends_job) begin
        i_q <= last_i ? '0 : i_q + 1'b1;
      end
    end
    if (done && ends_job) a_slot_q <= a_slot_q + 1'b1;

    if (start_i) begin
      busy_o     <= 1'b1;
      command_q  <= command_i;
      keep_key_q <= keep_key_i;
      segment_q  <= segment_e'(command_i.op != Decrypt ? Seed : keep_key_i ? Vector : Secret);
      s_bank_q   <= s_bank_q ^ (command_i.op == Decrypt ? !keep_key_i : command_i.op != Expand);
    end

    key_write_q <= take && record_q;
    key_word_q  <= in_data_i;
    if (rst_i) begin
      {busy_o, active_q, hungry_q, key_write_q, i_q, j_q, a_slot_q, s_bank_q} <= '0;
      bytes_q <= WordBytes;
    end
  end

  saber_shake u_shake (
      .clk_i,
      .rst_i,
      .seed_valid_i(seed_valid_q),
      .seed_last_i (seed_last_q),
      .seed_i      (data_q[RowBits-1-:64]),
      .out_valid_o (hash_valid),
      .out_ready_i (wanted && from_hash_q),
      .out_data_o  (hash_data)
  );

  logic new_key_q, same_key_q;

  always_ff @(posedge clk_i) begin
    new_key_q  <= rst_i || (start_i && !keep_key_i);
    same_key_q <= start_i && keep_key_i;
  end

  saber_queue #(
      .Width(64),
      .Depth(256)
  ) u_key (
      .clk_i,
      .rst_i      (new_key_q),
      .rewind_i   (same_key_q),
      .in_valid_i (key_write_q),
      .in_data_i  (key_word_q),
      .level_o    (unused_key_level),
      .out_valid_o(key_valid),
      .out_ready_i(wanted && from_key_q),
      .out_data_o (key_data)
  );

  saber_unpack u_unpack (
      .clk_i,
      .rst_i,
      .bytes_i    (bytes_q),
      .in_valid_i (hungry_q && word_valid),
      .in_ready_o (unpack_ready),
      .in_data_i  (word),
      .row_valid_o(row_valid),
      .row_o      (row)
  );

  // Jobs. Keygen wants A transposed, so each row of A adds a term to l sums at once.
  //
  // Unlike the stream, SHAKE128 never pauses for more than 3 cycles in 24. A job that waits on it
  // is queued halfway through: the last row is then at most 32 cycles off, and is read after 42.

  logic [1:0] term;

  assign term         = segment_q == Matrix && encrypt ? j_q : i_q;
  assign job_push_o   = ends_job && row_valid && row_q == {!from_hash_q, 4'd15};
  assign job_a_slot_o = a_slot_q;
  assign job_s_slot_o = {s_bank_q, term};
  assign job_sum_o    = keygen ? j_q : '0;
  assign job_first_o  = term == '0;
  assign job_last_o   = term == command_q.level;

  // Rows, to their destinations. A job reads the last rows of its operands long after it starts.

  logic [31:0] sampled, low_bits;
  logic [7:0] s_addr_q;
  level_t level_q;
  logic public_q, noise_q, to_s_q, to_side_q;

  saber_sampler u_sampler (
      .level_i (level_q),
      .noise_i (data_q[RowBits-1-:80]),
      .secret_o(sampled)
  );

  // A vector's products count only mod p, so the three bits above its ten can be anything.
  always_comb begin
    a_data_o = data_q;
    for (int k = 0; k < RowLanes; k++) begin
      low_bits[4*k+:4] = data_q[13*k+:4];
      if (public_q) a_data_o[13*k+:10] = data_q[24+10*k+:10];
    end
  end

  always_ff @(posedge clk_i) begin
    data_q       <= row;
    level_q      <= command_q.level;
    public_q     <= segment_q == Vector;
    noise_q      <= segment_q == Noise;
    a_addr_o     <= {a_slot_q, row_q};
    s_addr_q     <= {s_bank_q, i_q, row_q};
    seed_last_q  <= done;
    seed_valid_q <= row_valid && short_segment && (segment_q != Digest || keygen);
    a_write_o    <= row_valid && (segment_q == Matrix || segment_q == Vector);
    to_s_q       <= row_valid && (segment_q == Noise || segment_q == Secret);
    to_side_q    <= row_valid &&
        (segment_q == Noise && keygen || segment_q == Digest || segment_q == Extra);

    s_write_o    <= to_s_q;
    s_addr_o     <= s_addr_q;
    s_data_o     <= noise_q ? sampled : low_bits;
    side_valid_o <= to_side_q;
    side_data_o  <= {noise_q ? sampled : data_q[RowBits-1-:32], data_q[RowBits-33-:32]};
    if (rst_i) {seed_valid_q, to_side_q, side_valid_o} <= '0;
  end

endmodule
