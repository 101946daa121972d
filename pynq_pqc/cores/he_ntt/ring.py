"""Fits products of any n, whole or negacyclic, and sums of any length into the core's ring."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...protocol import Transfer, Words
from ...registry import Parameters
from . import timing, wire
from .program import Key, Program, Term

# With fewer products for each modulus, waiting to change the primes costs more than it saves.
_WORTH_A_CHANGE = 4


@dataclass(frozen=True)
class Ring:
    """Products of ``n`` coefficients on a core with these parameters."""

    parameters: Parameters
    n: int
    negacyclic: bool = False

    @property
    def length(self) -> int:
        """The points of the transform: n itself where that is the core's own ring."""
        shortest = 4 * int(self.parameters["lanes"])
        if self.negacyclic and self.n.bit_count() == 1 and self.n >= shortest:
            return self.n
        return max(shortest, 1 << (2 * self.n - 1).bit_length())

    @property
    def result_length(self) -> int:
        """The coefficients of a product."""
        return self.n if self.negacyclic else 2 * self.n - 1

    @property
    def term_words(self) -> int:
        """The most words that one term adds to a request, and so to a reply."""
        # Two loads, a multiply, an emit and perhaps a configure.
        return self.n + (self.length if self.negacyclic else self.n) + 5 + wire.EMIT_WORDS

    def primes(self, q: int, terms: int = 1) -> int:
        """Return the fewest primes that hold a sum of this many products, or else all three."""
        fewer = (each for each in (1, 2) if wire.terms_held(self.n, q, each) >= terms)
        return next(fewer, len(wire.PRIMES))

    def cycles(self, q: int) -> int:
        """Estimate the cycles of a product in a long batch."""
        return timing.product_cycles(self.parameters, self.length, self.primes(q))

    def transfer(self, moduli: Sequence[int], a: Words, b: Words) -> Transfer:
        """Return the transfer whose reply is the sums of ``a * b``, by modulus and then by sum.

        The operands' axes are the modulus, the sum, the term and the coefficient. One of length 1
        is shared along it, as NumPy would broadcast it.
        """
        if a.size < b.size:
            a, b = b, a
        count, terms = np.broadcast_shapes(a.shape[1:3], b.shape[1:3])
        # Sums that share operands go side by side, which sums in several parts cannot.
        shared = a.shape[1] != b.shape[1]
        primes = [self.primes(q, terms if shared else 1) for q in moduli]
        if count * terms < _WORTH_A_CHANGE:
            primes = [max(primes)] * len(primes)

        program = Program(self.parameters, self.length, self.result_length)
        for q, used, left, right in zip(moduli, primes, a, b, strict=True):
            program.use_primes(used)
            part = wire.terms_held(self.n, q, used)
            # If the shared operands do not all fit, each is used at once by as many sums as do.
            side_by_side = shared and program.capacity <= terms <= part
            group = program.capacity - 1 if side_by_side else 1
            order = list(_terms(left, right, count, terms, part, group))
            program.add_sums(q, order, partial(self._operand, (left, right)))
        return program.transfer()

    def _operand(self, sides: tuple[Words, Words], key: Key) -> Words:
        """In a longer ring, a * b mod x^n + 1 is the start of a * (b + x^(length - n) b)."""
        side, total, term = key
        coefficients: Words = sides[side][total, term]
        if side == 0 or not self.negacyclic or self.length == self.n:
            return coefficients
        gap = np.zeros(self.length - 2 * self.n, dtype=np.uint64)
        return np.concatenate([coefficients, gap, coefficients])


def _terms(a: Words, b: Words, count: int, terms: int, part: int, group: int) -> Iterator[Term]:
    """Yield the terms of ``group`` sums in turn, cutting each sum every ``part`` terms."""
    for first in range(0, count, group):
        for term in range(terms):
            last = term == terms - 1
            for total in range(first, min(first + group, count)):
                left = 0, total % a.shape[0], term % a.shape[1]
                right = 1, total % b.shape[0], term % b.shape[1]
                yield Term(total, left, right, last or term % part == part - 1, last)
