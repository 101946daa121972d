"""ML-KEM (FIPS 203) in software, one operation at a time. It needs only NumPy and ``hashlib``.

It shares no sampler or encoding with ``schemes``, so that a fault there cannot hide here.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np

from .kyber import Array, N, Q, intt, multiply_ntts, ntt

#: The length of d, z, m, rho, a hash and a shared key.
SEED_BYTES = 32
#: The length of d and z together, which is the short form of a private key.
KEY_SEED_BYTES = 2 * SEED_BYTES
ETA2 = 2
SHAKE128_BLOCK = 168


@dataclass(frozen=True)
class Level:
    """A parameter set."""

    k: int
    eta1: int
    du: int
    dv: int

    def __str__(self) -> str:
        return f"ML-KEM-{N * self.k}"

    @property
    def vector_bytes(self) -> int:
        """The length of k polynomials at 12 bits, with which both keys begin."""
        return 384 * self.k

    @property
    def ek_bytes(self) -> int:
        return self.vector_bytes + SEED_BYTES

    @property
    def dk_bytes(self) -> int:
        return self.vector_bytes + self.ek_bytes + 2 * SEED_BYTES

    @property
    def ciphertext_bytes(self) -> int:
        return 32 * (self.du * self.k + self.dv)

    @property
    def ek_in_dk(self) -> slice:
        """Where a decapsulation key holds its encapsulation key."""
        return slice(self.vector_bytes, self.vector_bytes + self.ek_bytes)


LEVELS = {512: Level(2, 3, 10, 4), 768: Level(3, 2, 10, 4), 1024: Level(4, 2, 11, 5)}


def keygen(level: Level, seed: bytes) -> tuple[bytes, bytes]:
    """Algorithm 16: ``(ek, dk)`` from d and z, joined."""
    rho, sigma = expand_seed(level, seed[:SEED_BYTES])
    return keys_from(level, rho, sigma, seed[SEED_BYTES:])


def expand_seed(level: Level, d: bytes) -> tuple[bytes, bytes]:
    """The public seed rho and the secret seed sigma that d stands for."""
    return _g(d + bytes([level.k]))


def keys_from(level: Level, rho: bytes, sigma: bytes, z: bytes) -> tuple[bytes, bytes]:
    """Key generation after its first hash."""
    s, e = ntt(_noise(sigma, range(2 * level.k), level.eta1)).reshape(2, level.k, N)
    t = (multiply_ntts(_matrix(level, rho), s).sum(axis=1) + e) % Q
    ek = encode(t, 12) + rho
    return ek, join_dk(encode(s, 12), ek, z)


def join_dk(s: bytes, ek: bytes, z: bytes) -> bytes:
    """The decapsulation key of these parts, with the hash that its check expects."""
    return s + ek + _h(ek) + z


def encaps(level: Level, ek: bytes, m: bytes) -> tuple[bytes, bytes] | None:
    """Algorithm 17: ``(key, ciphertext)``, or ``None`` if ``ek`` fails the modulus check."""
    if decode(ek[: level.vector_bytes], 12).max() >= Q:
        return None
    key, coins = _g(m + _h(ek))
    return key, encrypt(level, ek, m, coins)


def decaps(level: Level, dk: bytes, ciphertext: bytes) -> bytes | None:
    """Algorithm 18: the key, or ``None`` if ``dk`` fails the hash check."""
    ek, ek_hash, z = dk[level.ek_in_dk], dk[-2 * SEED_BYTES : -SEED_BYTES], dk[-SEED_BYTES:]
    if _h(ek) != ek_hash:
        return None
    m = _decrypt(level, dk[: level.vector_bytes], ciphertext)
    key, coins = _g(m + ek_hash)
    if encrypt(level, ek, m, coins) == ciphertext:
        return key
    return hashlib.shake_256(z + ciphertext).digest(SEED_BYTES)


def encode(polynomials: Array, bits: int) -> bytes:
    """Algorithm 5, for any number of polynomials."""
    digits = polynomials.reshape(-1, 1) >> np.arange(bits) & 1
    return np.packbits(digits.astype(np.uint8), bitorder="little").tobytes()


def decode(data: bytes, bits: int) -> Array:
    """Algorithm 6, as rows of 256, without the reduction mod Q."""
    return _fields(data, bits).reshape(-1, N)


def sample_ntt(seed: bytes) -> tuple[Array, int]:
    """Algorithm 7: the polynomial, and the number of SHAKE128 blocks that it took."""
    blocks = 3
    while True:
        drawn = _fields(hashlib.shake_128(seed).digest(blocks * SHAKE128_BLOCK), 12)
        if len(kept := drawn[drawn < Q]) >= N:
            return kept[:N], blocks
        blocks += 1


def encrypt(level: Level, ek: bytes, m: bytes, coins: bytes) -> bytes:
    """Algorithm 14."""
    k = level.k
    t, rho = decode(ek[: level.vector_bytes], 12), ek[level.vector_bytes :]
    y = ntt(_noise(coins, range(k), level.eta1))
    errors = _noise(coins, range(k, 2 * k + 1), ETA2)
    u = intt(multiply_ntts(_matrix(level, rho).swapaxes(0, 1), y).sum(axis=1)) + errors[:k]
    v = intt(multiply_ntts(t, y).sum(axis=0)) + errors[k] + _decompress(m, 1)
    return _compress(u, level.du) + _compress(v, level.dv)


def _decrypt(level: Level, s: bytes, ciphertext: bytes) -> bytes:
    split = 32 * level.du * level.k
    u, v = _decompress(ciphertext[:split], level.du), _decompress(ciphertext[split:], level.dv)
    return _compress(v - intt(multiply_ntts(decode(s, 12), ntt(u)).sum(axis=0)), 1)


def _matrix(level: Level, rho: bytes) -> Array:
    span = range(level.k)
    return np.array([[sample_ntt(rho + bytes([j, i]))[0] for j in span] for i in span])


def _noise(seed: bytes, nonces: range, eta: int) -> Array:
    """Algorithm 8 on the PRF's output for each nonce."""
    data = b"".join(hashlib.shake_256(seed + bytes([nonce])).digest(64 * eta) for nonce in nonces)
    ones = np.array([value.bit_count() for value in range(1 << eta)], dtype=np.int64)
    counts = ones[_fields(data, eta)]
    return (counts[0::2] - counts[1::2]).reshape(-1, N)


def _compress(polynomials: Array, bits: int) -> bytes:
    nearest = (2 * (polynomials % Q) * 2**bits + Q) // (2 * Q)
    return encode(nearest % 2**bits, bits)


def _decompress(data: bytes, bits: int) -> Array:
    nearest: Array = (2 * decode(data, bits) * Q + 2**bits) // 2 ** (bits + 1)
    return nearest


def _fields(data: bytes, bits: int) -> Array:
    digits = np.unpackbits(np.frombuffer(data, dtype=np.uint8), bitorder="little")
    values: Array = digits.reshape(-1, bits) @ 2 ** np.arange(bits, dtype=np.int64)
    return values


def _g(data: bytes) -> tuple[bytes, bytes]:
    digest = hashlib.sha3_512(data).digest()
    return digest[:SEED_BYTES], digest[SEED_BYTES:]


def _h(data: bytes) -> bytes:
    return hashlib.sha3_256(data).digest()
