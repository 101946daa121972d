"""The self-test, sample transfers and scrubbing of core ``saber_processor``."""

from __future__ import annotations

import random
from collections.abc import Iterator
from hashlib import shake_128

from ...accelerator import Accelerator
from ...errors import VerificationError
from ...protocol import Transfer, Words
from ...reference import saber as reference
from ...reference.saber import LEVELS, SEED_BYTES, Level
from ...registry import Parameters
from . import wire
from .driver import SaberProcessor


def selftest(accelerator: Accelerator) -> Iterator[str]:
    rng, core = random.Random(0), SaberProcessor.core
    seed = rng.randbytes(SEED_BYTES)
    transfer = wire.transfer(accelerator.cores[core], [wire.expand(seed, 12)])
    (stream,), _ = accelerator.run([transfer], lambda words: words.tobytes(), core)
    if stream != shake_128(seed).digest(12 * SEED_BYTES):
        raise VerificationError("the Saber processor's SHAKE128 differs from hashlib's")
    yield "SHAKE128 equals hashlib"

    for level in LEVELS:
        saber = SaberProcessor(level.name, accelerator, verify=True)
        # A batch keeps its key on chip; once, on the cheapest level, is enough to check that.
        count = 2 if level is LEVELS[0] else 1
        messages, coins = ([rng.randbytes(SEED_BYTES) for _ in range(count)] for _ in range(2))
        pk, sk = saber.keygen(rng.randbytes(SEED_BYTES), rng.randbytes(SEED_BYTES))
        # Only a random ciphertext comes near the boundary at which decryption rounds.
        noise = [rng.randbytes(level.ciphertext_bytes) for _ in range(2)]
        saber.decrypt(sk, saber.encrypt(pk, messages, coins) + noise)
        yield f"{level.name} key generation, encryption and decryption"


def sample(
    parameters: Parameters, shape: random.Random, values: random.Random
) -> tuple[Transfer, Words]:
    exchanges: list[tuple[wire.Command, bytes]] = []
    for _ in range(shape.randint(1, 2)):
        (level,) = shape.choices(LEVELS, weights=(4, 1, 1))
        draw = shape.choice([_keygens, _encryptions, _decryptions, _expansions])
        exchanges += draw(level, shape.randint(1, 2), values)
    commands, replies = zip(*exchanges)
    return wire.transfer(parameters, commands), wire.to_words(b"".join(replies))


def scrub(parameters: Parameters) -> list[Transfer]:
    """FireSaber fills both banks of secrets and the kept key; an expansion fills the side queue."""
    level, zeros = LEVELS[-1], bytes(SEED_BYTES)
    commands = [
        wire.keygen(level, zeros, zeros),
        wire.encrypt(level, bytes(level.public_key_bytes), zeros, zeros),
        wire.expand(zeros, 64),
    ]
    return [wire.transfer(parameters, commands)]


_Exchanges = Iterator[tuple[wire.Command, bytes]]


def _keygens(level: Level, count: int, rng: random.Random) -> _Exchanges:
    for _ in range(count):
        seeds = rng.randbytes(SEED_BYTES), rng.randbytes(SEED_BYTES)
        pk, sk = reference.keygen(level, *seeds)
        yield wire.keygen(level, *seeds), sk + pk[-SEED_BYTES:] + pk[:-SEED_BYTES]


def _encryptions(level: Level, count: int, rng: random.Random) -> _Exchanges:
    pk = rng.randbytes(level.public_key_bytes)
    for index in range(count):
        message, coins = rng.randbytes(SEED_BYTES), rng.randbytes(SEED_BYTES)
        ciphertext = reference.encrypt(level, pk, message, coins)
        reply = ciphertext[level.vector_bytes :] + ciphertext[: level.vector_bytes]
        yield wire.encrypt(level, None if index else pk, message, coins), reply


def _decryptions(level: Level, count: int, rng: random.Random) -> _Exchanges:
    secret = reference.secret(level, rng.randbytes(SEED_BYTES))
    sk = reference.pack(secret, reference.Q_BITS)
    for index in range(count):
        ciphertext = rng.randbytes(level.ciphertext_bytes)
        reply = reference.decrypt(level, sk, ciphertext)
        yield wire.decrypt(level, None if index else sk, ciphertext), reply


def _expansions(level: Level, count: int, rng: random.Random) -> _Exchanges:
    seed, blocks = rng.randbytes(SEED_BYTES), count * level.rank
    yield wire.expand(seed, blocks), shake_128(seed).digest(blocks * SEED_BYTES)
