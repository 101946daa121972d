"""HQC's levels, and every constant that has changed from one edition to another.

A new edition is a change to this file and to ``hw/hqc/hqc_pkg.sv``.
"""

from __future__ import annotations

from dataclasses import dataclass

VERSION = "5.1"

SEED_BYTES = 32
SALT_BYTES = 16
KEY_BYTES = 32

# The byte that ends the input of each hash. The expansion of a key's seed ends with the byte k.
DOMAIN_G, DOMAIN_H, DOMAIN_I, DOMAIN_J = b"\0", b"\1", b"\2", b"\3"

FIELD_POLYNOMIAL = 0x11B
ALPHA = 3
# Bit j of a Reed-Muller codeword lies at position j XOR this.
BIT_ORDER = 7

# The standard draws until y and x are complete. A fixed number of draws takes a fixed time; with
# this many to spare, fewer than one seed in 2^128 runs out.
SPARE_DRAWS = 36


@dataclass(frozen=True)
class Level:
    """A parameter set.

    Secrets have weight ``w`` and noise ``wr``, in a ring of ``n`` bits. The Reed-Solomon code puts
    ``k`` bytes in ``n1`` symbols, and each symbol's Reed-Muller codeword is sent ``copies`` times.
    """

    number: int
    n: int
    w: int
    wr: int
    n1: int
    k: int
    copies: int

    @property
    def name(self) -> str:
        return f"HQC-{self.number}"

    @property
    def t(self) -> int:
        """The wrong symbols that decoding corrects."""
        return (self.n1 - self.k) // 2

    @property
    def secret_draws(self) -> int:
        return 2 * self.w + SPARE_DRAWS

    @property
    def ring_bytes(self) -> int:
        return (self.n + 7) // 8

    @property
    def code_bytes(self) -> int:
        return 16 * self.copies * self.n1

    @property
    def public_key_bytes(self) -> int:
        return SEED_BYTES + self.ring_bytes

    @property
    def ciphertext_bytes(self) -> int:
        return self.ring_bytes + self.code_bytes + SALT_BYTES


LEVELS = (
    Level(1, n=17669, w=67, wr=76, n1=46, k=16, copies=3),
    Level(3, n=35851, w=101, wr=114, n1=56, k=24, copies=5),
    Level(5, n=57637, w=132, wr=150, n1=90, k=32, copies=5),
)
