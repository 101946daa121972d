"""Checks of the GF(2) core that hold for any parameters."""

from __future__ import annotations

import random
from collections.abc import Iterator

import numpy as np

from ...accelerator import Accelerator
from ...protocol import Transfer, Words
from ...reference import gf2 as reference
from ...registry import Parameters
from .commands import Op, Request
from .driver import LedaMultiplier
from .formats import Operands
from .spec import row_bits


def selftest(accelerator: Accelerator) -> Iterator[str]:
    parameters, rng = accelerator.cores["gf2"], random.Random(2)
    limit, row = parameters["max_p"], row_bits(parameters)
    strip = row * parameters["strip_words"]

    def ring(p: int) -> LedaMultiplier:
        return LedaMultiplier(p, overlay=accelerator, verify=True)

    def operands(p: int, count: int) -> list[int]:
        return [rng.getrandbits(p) for _ in range(count)]

    for p in sorted({min(p, limit) for p in (2, 63, 64, 65, row, row + 1, strip + 37)}):
        edges = [0, 1, (1 << p) - 1, 1 << (p - 1)]
        ring(p).multiply([*edges, *operands(p, 3)], [*edges[::-1], *operands(p, 3)])
        ring(p).multiply(edges[2], [*edges[2:], *operands(p, 2)])
    yield "edge and random operands, at word and strip boundaries"
    ring(limit).multiply(operands(limit, 2), operands(limit, 2))
    yield f"the largest size, p = {limit}"
    p = min(limit, 2 * strip - 5)
    ring(p).dot([operands(p, 3), operands(p, 1)], [operands(p, 3), operands(p, 1)])
    yield "dot"
    if limit >= 11:
        ring(11).inverse(0b1011)
        yield "inverse"


def sample(
    parameters: Parameters, shape: random.Random, values: random.Random
) -> tuple[Transfer, Words]:
    transfers, expected = [], []
    reach = 2 * row_bits(parameters) * parameters["strip_words"]
    for _ in range(shape.randint(1, 2)):
        p = shape.randint(2, min(parameters["max_p"], shape.choice((200, reach))))
        op, count = shape.choice((Op.MULTIPLY, Op.MULTIPLY_LOADED, Op.DOT)), shape.randint(1, 3)
        a, b = ([values.getrandbits(p) for _ in range(count)] for _ in "ab")
        request = Request(parameters, p, 2, 2 * count)
        if op == Op.MULTIPLY_LOADED:
            a = a[:1] * count
            request.add(Op.LOAD)[:] = _rows(a[:1], p)
            request.add(op, count)[:] = _rows(b, p)
        else:
            request.add(op, count)[:] = np.stack([_rows(a, p), _rows(b, p)], axis=1)
        products = [reference.multiply_ints(x, y, p) for x, y in zip(a, b)]
        expected.append(_rows([reference.add(products)] if op == Op.DOT else products, p).ravel())
        transfers.append(request.transfer())
    words, reply = np.concatenate([each.words for each in transfers]), np.concatenate(expected)
    return Transfer(words, len(reply), sum(each.max_cycles for each in transfers)), reply


def scrub(parameters: Parameters) -> list[Transfer]:
    """Two products of zeros at the largest p overwrite both banks of every memory."""
    request = Request(parameters, parameters["max_p"], 1, 4)
    request.add(Op.MULTIPLY, 2)[:] = 0
    return [request.transfer()]


def scrub_within(parameters: Parameters, max_words: int) -> list[Transfer]:
    """Send each shape of request at the largest p that fits, as each starts in the first bank."""
    transfers = []
    for shared, count in ((False, 1), (True, 2), (False, 2)):
        operands = 1 + count if shared else 2 * count
        p = min(parameters["max_p"], 64 * ((max_words - 2) // operands))
        request = Request(parameters, p, 2, operands)
        if shared:
            request.add(Op.LOAD)[:] = 0
        request.add(Op.MULTIPLY_LOADED if shared else Op.MULTIPLY, count)[:] = 0
        transfers.append(request.transfer())
    return transfers


def _rows(polynomials: list[int], p: int) -> Words:
    return Operands("sample", polynomials, p).words()
