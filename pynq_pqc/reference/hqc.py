"""HQC, one call at a time, on integers. It shares only constants with the accelerated forms.

Bit i of a polynomial is x^i. Nothing here checks its arguments or runs in constant time.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from hashlib import sha3_256, sha3_512, shake_256
from operator import xor

from . import hqc_edition as edition
from .hqc_edition import SALT_BYTES, SEED_BYTES, Level


def keygen(level: Level, seed: bytes) -> bytes:
    """Return the public key. The secret key is the seed itself."""
    return _expand(level, seed)[0]


def encaps(level: Level, pk: bytes, m: bytes, salt: bytes) -> tuple[bytes, bytes]:
    """Return ``(key, ciphertext)``."""
    derived = sha3_512(_key_hash(pk) + m + salt + edition.DOMAIN_G).digest()
    stream = _Stream(derived[32:])
    r2, e, r1 = (_noise(level, stream) for _ in range(3))
    h, s = _uniform(level, pk[:SEED_BYTES]), int.from_bytes(pk[SEED_BYTES:], "little")
    u = _dense(r1) ^ _multiply(level, h, r2)
    v = encode(level, m) ^ _cut(level, _multiply(level, s, r2) ^ _dense(e))
    body = u.to_bytes(level.ring_bytes, "little") + v.to_bytes(level.code_bytes, "little")
    return derived[:32], body + salt


def decaps(level: Level, sk: bytes, ciphertext: bytes) -> bytes:
    """Return the key."""
    pk, _, sigma = _expand(level, sk)
    m = decode(level, noisy_codeword(level, sk, ciphertext))
    key, again = encaps(level, pk, m, ciphertext[-SALT_BYTES:])
    if again == ciphertext:
        return key
    return sha3_256(_key_hash(pk) + sigma + ciphertext + edition.DOMAIN_J).digest()


def noisy_codeword(level: Level, sk: bytes, ciphertext: bytes) -> int:
    """Return what decapsulation decodes."""
    u = int.from_bytes(ciphertext[: level.ring_bytes], "little") % (1 << level.n)
    v = int.from_bytes(ciphertext[level.ring_bytes : -SALT_BYTES], "little")
    return v ^ _cut(level, _multiply(level, u, _expand(level, sk)[1]))


def encode(level: Level, m: bytes) -> int:
    """Return the codeword of a message."""
    return spread(level, reed_solomon(level, m))


def decode(level: Level, word: int) -> bytes:
    """Return the message, if at most t symbols of the word are wrong."""
    blocks = [word >> 128 * i & (1 << 128) - 1 for i in range(level.copies * level.n1)]
    groups = (blocks[i : i + level.copies] for i in range(0, len(blocks), level.copies))
    return _correct(level, [_nearest_symbol(group) for group in groups])


def reed_solomon(level: Level, m: bytes) -> list[int]:
    """Return the n1 symbols of a message: 2t of parity, then the message."""
    generator = [1]
    for j in range(1, 2 * level.t + 1):
        generator = _product(generator, [_power(j), 1])
    rest = [0] * (2 * level.t) + list(m)
    for shift in reversed(range(level.k)):
        lead = rest[shift + 2 * level.t]
        for i, coefficient in enumerate(generator, shift):
            rest[i] ^= _times(lead, coefficient)
    return rest[: 2 * level.t] + list(m)


def spread(level: Level, symbols: Iterable[int]) -> int:
    """Return the symbols' repeated Reed-Muller codewords."""
    blocks = (_reed_muller(symbol).to_bytes(16, "little") * level.copies for symbol in symbols)
    return int.from_bytes(b"".join(blocks), "little")


class _Stream:
    """Successive little-endian integers from SHAKE256 of a seed."""

    def __init__(self, seed: bytes) -> None:
        self._shake, self._used = shake_256(seed), 0

    def read(self, size: int) -> int:
        self._used += size
        return int.from_bytes(self._shake.digest(self._used)[-size:], "little")


def _expand(level: Level, seed: bytes) -> tuple[bytes, set[int], bytes]:
    """Return the public key, the secret y, and the secret that a rejection hashes."""
    expanded = shake_256(seed + bytes([level.k])).digest(SEED_BYTES + level.k)
    seeds = sha3_512(expanded[:SEED_BYTES] + edition.DOMAIN_I).digest()
    stream, public_seed = _Stream(seeds[:SEED_BYTES]), seeds[SEED_BYTES:]
    y, x = _secret(level, stream), _secret(level, stream)
    s = _dense(x) ^ _multiply(level, _uniform(level, public_seed), y)
    return public_seed + s.to_bytes(level.ring_bytes, "little"), y, expanded[SEED_BYTES:]


def _key_hash(pk: bytes) -> bytes:
    return sha3_256(pk + edition.DOMAIN_H).digest()


def _uniform(level: Level, seed: bytes) -> int:
    return _Stream(seed).read(level.ring_bytes) % (1 << level.n)


def _secret(level: Level, stream: _Stream) -> set[int]:
    positions: set[int] = set()
    while len(positions) < level.w:
        draw = stream.read(3)
        if draw < (1 << 24) // level.n * level.n:
            positions.add(draw % level.n)
    return positions


def _noise(level: Level, stream: _Stream) -> list[int]:
    positions = [i + (stream.read(4) * (level.n - i) >> 32) for i in range(level.wr)]
    for i in reversed(range(level.wr)):
        if positions[i] in positions[i + 1 :]:
            positions[i] = i
    return positions


def _dense(positions: Iterable[int]) -> int:
    return sum(1 << position for position in positions)


def _multiply(level: Level, dense: int, positions: Iterable[int]) -> int:
    high, low = divmod(reduce(xor, (dense << position for position in positions)), 1 << level.n)
    return high ^ low


def _cut(level: Level, value: int) -> int:
    return value % (1 << 8 * level.code_bytes)


@cache
def _reed_muller(symbol: int) -> int:
    bits = (symbol >> 7 ^ (symbol & j).bit_count() & 1 for j in range(128))
    return sum(bit << (j ^ edition.BIT_ORDER) for j, bit in enumerate(bits))


def _nearest_symbol(copies: Sequence[int]) -> int:
    """Try every codeword; a symbol's top bit complements it."""
    agreements = [
        sum(128 - 2 * (copy ^ _reed_muller(a)).bit_count() for copy in copies) for a in range(128)
    ]
    best = max(range(128), key=lambda a: abs(agreements[a]))
    return best + 128 * (agreements[best] < 0)


@cache
def _times(a: int, b: int) -> int:
    product = 0
    for bit in reversed(range(8)):
        product = product << 1 ^ (product >> 7) * edition.FIELD_POLYNOMIAL ^ (b >> bit & 1) * a
    return product


@cache
def _power(exponent: int) -> int:
    return reduce(_times, [edition.ALPHA] * (exponent % 255), 1)


@cache
def _inverse(a: int) -> int:
    return next((b for b in range(256) if _times(a, b) == 1), 0)


def _product(a: Sequence[int], b: Sequence[int]) -> list[int]:
    product = [0] * (len(a) + len(b) - 1)
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            product[i + j] ^= _times(x, y)
    return product


def _value(polynomial: Sequence[int], point: int) -> int:
    return reduce(lambda total, each: _times(total, point) ^ each, reversed(polynomial), 0)


def _locator(syndromes: Sequence[int]) -> list[int]:
    """Berlekamp-Massey."""
    locator = earlier = [1] + [0] * len(syndromes)
    length = 0
    for step in range(len(syndromes)):
        earlier = [0, *earlier[:-1]]
        miss = reduce(xor, (_times(locator[i], syndromes[step - i]) for i in range(length + 1)))
        updated = [a ^ _times(miss, b) for a, b in zip(locator, earlier)]
        if miss and 2 * length <= step:
            earlier, length = [_times(a, _inverse(miss)) for a in locator], step + 1 - length
        locator = updated
    return locator


def _correct(level: Level, symbols: list[int]) -> bytes:
    syndromes = [_value(symbols, _power(j)) for j in range(1, 2 * level.t + 1)]
    locator = _locator(syndromes)
    evaluator = _product(locator, syndromes)[: 2 * level.t]
    derivative = [each * (i % 2) for i, each in enumerate(locator)][1:]
    for i in range(2 * level.t, level.n1):
        point = _power(-i)
        if _value(locator, point) == 0:
            symbols[i] ^= _times(_value(evaluator, point), _inverse(_value(derivative, point)))
    return bytes(symbols[2 * level.t :])
