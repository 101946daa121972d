"""The self-test, sample transfers and scrubbing of core ``saber``."""

from __future__ import annotations

import random
from collections.abc import Iterator

import numpy as np

from ...accelerator import Accelerator
from ...protocol import Transfer, Words
from ...reference import saber as reference
from ...reference.saber import MAX_SECRET, N, Polynomials, Q
from ...registry import Parameters
from . import wire
from .driver import SaberMultiplier


def selftest(accelerator: Accelerator) -> Iterator[str]:
    saber = SaberMultiplier(accelerator, verify=True)
    a, s = _operands(random.Random(0), 6, 6)
    saber.multiply(a, s)
    yield "random products"
    # The sums of all 8191 are even, which can hide a lost top bit in the secret's sums.
    for extreme in ([Q - 1] * N, [Q - 1] * (N - 1) + [0]):
        saber.multiply(extreme, [[MAX_SECRET] * N, [-MAX_SECRET] * N])
    yield "the largest operands"
    saber.multiply(a[:2], s[0])
    yield "a shared secret"
    saber.dot(a.reshape(2, 3, N), s[:3])
    yield "inner products"


def sample(
    parameters: Parameters, shape: random.Random, values: random.Random
) -> tuple[Transfer, Words]:
    terms = shape.randint(1, 2)
    count = terms * shape.randint(1, 3)
    a, s = _operands(values, *shape.choice([(count, count), (1, count), (count, 1)]))
    left, right = (np.broadcast_to(rows, (count, N)).reshape(-1, terms, N) for rows in (a, s))
    sums = np.array(list(map(reference.dot, left, right)), dtype="<u2")
    return wire.transfer(parameters, a, s, terms), sums.reshape(-1).view("<u8")


def scrub(parameters: Parameters) -> list[Transfer]:
    """Four products of zeros pass through every operand slot and every place for a result."""
    zeros = np.zeros((4, N), dtype=np.int64)
    return [wire.transfer(parameters, zeros, zeros)]


def _operands(rng: random.Random, a_rows: int, s_rows: int) -> tuple[Polynomials, Polynomials]:
    generator = np.random.default_rng(rng.getrandbits(64))
    a = generator.integers(0, Q, (a_rows, N))
    return a, generator.integers(-MAX_SECRET, MAX_SECRET + 1, (s_rows, N))
