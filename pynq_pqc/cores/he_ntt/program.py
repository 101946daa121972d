"""Turns sums of products into commands, and decides which buffer holds what."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...protocol import Transfer, Words
from ...registry import Parameters
from . import timing, wire

# Names an operand: its side, its sum and its term.
Key = tuple[int, int, int]

# The next two operands load into these while the butterflies work on the rest.
_LOADING = 2


class Term(NamedTuple):
    """A product that belongs to the sum ``total``. Equal keys name the same operand."""

    total: int
    a: Key
    b: Key
    ends_part: bool
    ends_total: bool


class Program:
    """The commands of one transfer."""

    def __init__(self, parameters: Parameters, length: int, reply_length: int) -> None:
        self._parameters, self._length, self._reply_length = parameters, length, reply_length
        self._pieces: list[Words] = []
        self._words: list[int] = []
        self._primes = self._tasks = self._replies = 0
        self._free: deque[int] = deque()
        self._holding = False

    def use_primes(self, primes: int) -> None:
        """Set the number of primes. A change waits for all earlier work."""
        if primes != self._primes:
            self._primes = primes
            self._append(wire.configure(self._length, primes, self._reply_length))
            self._free = deque(range(wire.buffer_count(self._parameters, self._length, primes)))

    @property
    def capacity(self) -> int:
        """How many unfinished sums and transformed operands can stay in the memory."""
        return wire.buffer_count(self._parameters, self._length, self._primes) - _LOADING

    def add_sums(self, q: int, terms: Sequence[Term], operand: Callable[[Key], Words]) -> None:
        """Add these terms in order. Only one sum at a time may be in several parts.

        An operand that is needed again stays, unless the memory is full: then the one that is
        needed last gives way, and is loaded again.
        """
        constants = wire.constants(self._length, self._primes, q)
        capacity = self.capacity
        uses: dict[Key, deque[int]] = defaultdict(deque)
        for index, term in enumerate(terms):
            uses[term.a].append(index)
            uses[term.b].append(index)
        resident: dict[Key, int] = {}
        sums: dict[int, int] = {}

        for term in terms:
            for key in (term.a, term.b):
                uses[key].popleft()
                if key not in resident:
                    resident[key] = self._load(operand(key))
            a, b = resident[term.a], resident[term.b]

            for key in (term.a, term.b):
                if not uses[key]:
                    self._free.append(resident.pop(key))
            accumulate = term.total in sums
            while len(resident) + len(sums) + (not accumulate) > capacity:
                self._free.append(resident.pop(max(resident, key=lambda key: uses[key][0])))
            if not accumulate:
                # A product may replace its own operand, which leaves idle buffers to the loader.
                sums[term.total] = self._free.pop()
            self._words.append(wire.multiply_header(sums[term.total], a, b, accumulate))
            self._tasks += 1

            if term.ends_part:
                self._emit(sums.pop(term.total), constants, hold=not term.ends_total)

    def transfer(self) -> Transfer:
        """Return everything that was added."""
        self._append(np.empty(0, dtype=np.uint64))
        return Transfer(
            np.concatenate(self._pieces),
            self._replies * self._reply_length,
            self._tasks * timing.task_bound(self._parameters, self._length),
        )

    def _load(self, coefficients: Words) -> int:
        buffer = self._free.popleft()
        self._words.append(wire.load_header(buffer, len(coefficients)))
        self._append(coefficients)
        self._tasks += 1
        return buffer

    def _emit(self, buffer: int, constants: Sequence[int], hold: bool) -> None:
        self._words += [wire.emit_header(buffer, self._holding, hold), *constants]
        self._holding = hold
        self._free.append(buffer)
        self._tasks += 1
        self._replies += not hold

    def _append(self, words: Words) -> None:
        self._pieces += [np.array(self._words, dtype=np.uint64), words]
        self._words = []
