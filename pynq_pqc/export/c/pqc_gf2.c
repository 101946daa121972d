/* Products in GF(2)[x]/(x^p + 1), on the gf2 core. */
#include <string.h>

#include "pqc.h"

enum { OP_MULTIPLY = 1, OP_LOAD = 2, OP_MULTIPLY_LOADED = 3, OP_DOT = 4 };

static pqc_status check(const pqc_device *device, uint32_t p, const uint64_t *a, const uint64_t *b,
                        const uint64_t *result) {
  const uint64_t *max_p = pqc_describe(device, PQC_CORE_GF2, NULL);
  if (!a || !b || !result || device->used) return PQC_INVALID;
  if (!max_p) return PQC_BAD_CORE;
  if (p < 2 || p > *max_p) return PQC_BAD_ARG;
  return 2 * PQC_GF2_WORDS(p) + 2 > device->words ? PQC_NO_ROOM : PQC_OK;
}

static size_t smaller(size_t x, size_t y) { return x < y ? x : y; }

static void add_pairs(pqc_device *device, unsigned opcode, uint32_t p, const uint64_t *a,
                      const uint64_t *b, size_t pairs) {
  const size_t n = PQC_GF2_WORDS(p);
  uint64_t *payload = pqc_command(device, PQC_CORE_GF2, opcode, p, 2 * n * pairs);
  for (size_t i = 0; i < pairs; i++) {
    memcpy(payload + 2 * i * n, a + i * n, n * sizeof *a);
    memcpy(payload + (2 * i + 1) * n, b + i * n, n * sizeof *b);
  }
}

static void add_words(pqc_device *device, unsigned opcode, uint32_t p, const uint64_t *words,
                      size_t length) {
  memcpy(pqc_command(device, PQC_CORE_GF2, opcode, p, length), words, length * sizeof *words);
}

static pqc_status receive(pqc_device *device, uint64_t *result, size_t words) {
  const pqc_status status = pqc_send(device, words);
  if (status == PQC_OK) memcpy(result, device->reply, words * sizeof *result);
  return status;
}

pqc_status pqc_gf2_multiply(pqc_device *device, uint32_t p, const uint64_t *a, const uint64_t *b,
                            uint64_t *result, size_t count) {
  const size_t n = PQC_GF2_WORDS(p);
  pqc_status status = check(device, p, a, b, result);
  for (size_t done = 0, step; status == PQC_OK && done < count; done += step) {
    step = smaller(count - done, (device->words - 1) / (2 * n));
    add_pairs(device, OP_MULTIPLY, p, a + done * n, b + done * n, step);
    status = receive(device, result + done * n, step * n);
  }
  return status;
}

pqc_status pqc_gf2_multiply_shared(pqc_device *device, uint32_t p, const uint64_t *a,
                                   const uint64_t *b, uint64_t *result, size_t count) {
  const size_t n = PQC_GF2_WORDS(p);
  pqc_status status = check(device, p, a, b, result);
  for (size_t done = 0, step; status == PQC_OK && done < count; done += step) {
    step = smaller(count - done, (device->words - 2 - n) / n);
    add_words(device, OP_LOAD, p, a, n);
    add_words(device, OP_MULTIPLY_LOADED, p, b + done * n, step * n);
    status = receive(device, result + done * n, step * n);
  }
  return status;
}

pqc_status pqc_gf2_dot(pqc_device *device, uint32_t p, const uint64_t *a, const uint64_t *b,
                       uint64_t *result, size_t count) {
  const size_t n = PQC_GF2_WORDS(p);
  const pqc_status status = check(device, p, a, b, result);
  if (status != PQC_OK) return status;
  if (count == 0) return PQC_INVALID;
  if (count > (device->words - 1) / (2 * n)) return PQC_NO_ROOM;
  add_pairs(device, OP_DOT, p, a, b, count);
  return receive(device, result, n);
}
