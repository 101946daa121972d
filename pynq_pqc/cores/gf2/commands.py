"""The GF(2) core's commands, as transfers. Operands are rows of 64-bit words."""

from __future__ import annotations

from enum import IntEnum

from ...buffers import BufferPair
from ...protocol import Transfer, Words, header
from ...registry import CORE_IDS, Parameters
from .timing import compute_cycles, words_of


class Op(IntEnum):
    """As in ``gf2_pkg.sv``."""

    MULTIPLY = 1
    LOAD = 2
    MULTIPLY_LOADED = 3
    DOT = 4


class Request:
    """Lays out one transfer, and hands out the parts of it where operands belong."""

    def __init__(
        self,
        parameters: Parameters,
        p: int,
        commands: int,
        operands: int,
        buffers: BufferPair | None = None,
    ) -> None:
        self._parameters, self._p, self._n = parameters, p, words_of(p)
        self._words = (buffers or BufferPair()).next(commands + operands * self._n)
        self._used = self._products = self._results = 0

    def add(self, op: Op, count: int = 1) -> Words:
        """Append a command with ``count`` operands or pairs; return its payload, to be filled."""
        shape = (count, 2, self._n) if op in (Op.MULTIPLY, Op.DOT) else (count, self._n)
        start = self._used + 1
        self._used = start + count * self._n * (len(shape) - 1)
        self._words[start - 1] = header(CORE_IDS["gf2"], op, self._p, self._used - start)
        if op != Op.LOAD:
            self._products += count
            self._results += 1 if op == Op.DOT else count
        return self._words[start : self._used].reshape(shape)

    def transfer(self) -> Transfer:
        each = compute_cycles(self._parameters, self._p) + self._n + 200
        bound = 2 * (self._used + self._products * each)
        return Transfer(self._words[: self._used], self._results * self._n, bound)
