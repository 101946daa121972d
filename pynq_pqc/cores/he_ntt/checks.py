"""The he_ntt core's self-test, sample transfers and scrub."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

import numpy as np

from ...accelerator import Accelerator
from ...errors import VerificationError
from ...protocol import Transfer, Words
from ...reference import he as reference
from ...registry import Parameters
from . import wire
from .ring import Ring

# The sums and terms of one side of a transfer.
Shape = tuple[int, int]

_ONE: Shape = (1, 1)
_REPLY_QUEUE = 64


def selftest(accelerator: Accelerator) -> Iterator[str]:
    """Check every transform length and number of primes, the ends of the CRT's range, and sums."""
    parameters = accelerator.cores["he_ntt"]
    max_n, shortest = parameters["max_n"], 4 * parameters["lanes"]
    short, rng = Ring(parameters, shortest, negacyclic=True), random.Random(11)

    def check(ring: Ring, moduli: Sequence[int], a: Words, b: Words) -> None:
        (reply,), _ = accelerator.run([ring.transfer(moduli, a, b)], np.copy, "he_ntt")
        if not np.array_equal(reply, _expected(ring, moduli, a, b)):
            raise VerificationError(
                f"he_ntt: a result for n = {ring.n} and moduli {list(moduli)} differs from the "
                "software reference"
            )

    def check_random(ring: Ring, moduli: Sequence[int], a: Shape = _ONE, b: Shape = _ONE) -> None:
        check(ring, moduli, _draw(rng, moduli, a, ring.n), _draw(rng, moduli, b, ring.n))

    for bits in range(shortest.bit_length() - 1, max_n.bit_length()):
        for q in (2**64 - 59, 2**36 - 5, 12289):
            check_random(Ring(parameters, 1 << bits, negacyclic=True), [q])
    yield f"transforms of {shortest} to {max_n} points, over three primes, two and one"

    largest = np.full((1, 1, 1, max_n), wire.MAX_Q - 1, dtype=np.uint64)
    check(Ring(parameters, max_n, negacyclic=True), [wire.MAX_Q], largest, largest)
    yield "the largest coefficients"

    for bits in range(1, 65, 3):
        check_random(short, [1 << bits, (1 << bits - 1) + 1, rng.randint(2, 1 << bits)])
    yield "moduli from 2 to 2^64"

    # A residue of 0 or 1 is where an estimate of the quotient that is slightly short goes wrong.
    for q in (2**64 - 59, 2**63 + 29):
        small = _draw(rng, [2], (8, 1), shortest)
        check(short, [q], small, np.eye(1, shortest, dtype=np.uint64)[None, None])
    yield "Barrett's correction"

    for primes in (1, 2):
        q = max(
            1 << bits for bits in range(1, 64) if wire.terms_held(shortest, 1 << bits, primes) >= 8
        )
        terms = 2 * wire.terms_held(shortest, q, primes) + 1
        full = np.full((1, 1, terms, shortest), q - 2, dtype=np.uint64)
        check(short, [q - 1], full, full)
    yield "sums that fill the CRT's range, in parts"

    for n in (1, 3, shortest - 1, min(shortest + 1, max_n // 2)):
        for negacyclic in (False, True):
            check_random(Ring(parameters, n, negacyclic), [2**61 - 1], (3, 1), (3, 1))
    yield "batches of padded sizes, whole and negacyclic"

    check_random(short, [2**60 - 93], (20, 1), _ONE)
    check_random(Ring(parameters, max_n, negacyclic=True), [2**60 - 93], (2, 3), (1, 3))
    yield "shared operands, until every buffer is in use"


def sample(
    parameters: Parameters, shape: random.Random, values: random.Random
) -> tuple[Transfer, Words]:
    """Return a few sums of products for one or two moduli, and their reply."""
    half = min(parameters["max_n"] // 2, 16 * parameters["lanes"])
    n = shape.choice((shape.randint(1, half), half, 2 * half))
    ring = Ring(parameters, n, negacyclic=n > half or shape.random() < 0.5)
    # Moduli of this many bits leave one prime room for very few terms.
    tight = (46 - (n - 1).bit_length()) // 2
    sizes = [shape.choice((tight, shape.randint(2, 64), 64)) for _ in range(shape.randint(1, 2))]
    moduli = [values.randint((1 << bits - 1) + 1, 1 << bits) for bits in sizes]
    count, terms = shape.randint(1, 3), shape.choice((1, 1, 2, 5))
    a = _draw(values, moduli, (count, terms), n)
    b = _draw(values, moduli, (shape.choice((1, count)), shape.choice((1, terms))), n)
    return ring.transfer(moduli, a, b), _expected(ring, moduli, a, b)


def scrub(parameters: Parameters) -> list[Transfer]:
    """Multiply zeros in every slot and in the partial sum, and then over all three primes."""
    max_n, slots = parameters["max_n"], range(wire.buffer_count(parameters, parameters["max_n"], 1))
    constants = wire.constants(max_n, 1, 2)
    words = wire.configure(max_n, 1, max_n).tolist()
    for slot in slots:
        words += [wire.load_header(slot, 1), 0]
    words += [wire.emit_header(0, add=False, hold=True), *constants]
    words += [wire.emit_header(1, add=True, hold=False), *constants]
    ring = Ring(parameters, max_n, negacyclic=True)
    zeros = np.zeros((1, -(-_REPLY_QUEUE // max_n), 1, max_n), dtype=np.uint64)
    products = ring.transfer([wire.MAX_Q], zeros, zeros)
    every_slot = Transfer(np.array(words, dtype=np.uint64), max_n, len(slots) * products.max_cycles)
    return [every_slot, products]


def _draw(rng: random.Random, moduli: Sequence[int], shape: Shape, n: int) -> Words:
    values = [[rng.randrange(q) for _ in range(shape[0] * shape[1] * n)] for q in moduli]
    return np.array(values, dtype=np.uint64).reshape(len(moduli), *shape, n)


def _expected(ring: Ring, moduli: Sequence[int], a: Words, b: Words) -> Words:
    sums = [
        reference.dot(x, y, q, ring.negacyclic)
        for q, left, right in zip(moduli, *(side.tolist() for side in np.broadcast_arrays(a, b)))
        for x, y in zip(left, right)
    ]
    return np.array(sums, dtype=np.uint64).reshape(-1)
