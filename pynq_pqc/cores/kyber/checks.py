"""The Kyber core's self-test, sample transfers and scrub, as ``CoreChecks`` describes them."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...errors import VerificationError
from ...protocol import Transfer, Words
from ...reference.kyber import Array, N, Q
from ...registry import Parameters
from . import model, wire
from .driver import KyberNTT, KyberSums
from .wire import END, END_TRANSFORMED, MINUS, PLUS, SLOTS, TRANSFORMED, Command, Op

if TYPE_CHECKING:
    from ...accelerator import Accelerator

# The polynomials that each of the streaming engine's queues has room for.
_QUEUE = 8


def selftest(accelerator: Accelerator) -> Iterator[str]:
    """Check every call that the core has against the reference."""
    kyber, rng = KyberNTT(accelerator, verify=True), random.Random(Q)
    parameters = kyber.parameters

    def draw(*shape: int) -> Array:
        return _draw(parameters, rng, *shape)

    edges = np.array([[Q - 1] * N, [Q, -Q, 32767, -32768] * (N // 4), range(1, N + 1)])
    batch = np.concatenate([edges, draw(_QUEUE - 2)])
    transformed = kyber.ntt(batch)
    yield "ntt"
    if parameters["inverse"]:
        if not np.array_equal(kyber.intt(transformed[:4]), batch[:4] % Q):
            raise VerificationError(f"{kyber!r}: intt does not undo ntt")
        yield "intt"
    if wire.streams(parameters):
        kyber.multiply(batch[:4], batch[[0, 4, 5, 6]])
        kyber.multiply(batch[3], batch[4:6])
        yield "multiply"
        kyber.matvec(draw(2, SLOTS), draw(SLOTS))
        yield "matvec"
        KyberSums(accelerator, verify=True).execute(
            [
                Command(Op.LOAD, draw(), 1 | TRANSFORMED),
                Command(Op.TERM, draw(), 1),
                Command(Op.INTT, draw()),
                Command(Op.TERM, draw(), PLUS | END_TRANSFORMED),
                Command(Op.NTT, draw()),
                Command(Op.TERM, draw(2), MINUS | END),
            ]
        )
        yield "mixed commands"


def sample(
    parameters: Parameters, shape: random.Random, values: random.Random
) -> tuple[Transfer, Words]:
    """Return a few commands of any kind that the core has, and their reply."""
    ops = [Op.NTT, Op.INTT] if parameters["inverse"] else [Op.NTT]
    if wire.streams(parameters):
        ops += [Op.MULTIPLY, Op.LOAD, Op.TERM, Op.TERM]
    commands, loaded, summing = [], [], False
    for _ in range(shape.randint(1, 4)):
        op, count, arg = shape.choice(ops), shape.choice((1, 1, 2)), 0
        if op == Op.MULTIPLY and summing:
            op = Op.TERM
        if op == Op.MULTIPLY:
            count *= 2
            loaded.append(0)
        elif op == Op.LOAD:
            loaded.append(shape.randrange(SLOTS))
            count, arg = 1, loaded[-1] | shape.choice((0, TRANSFORMED))
        elif op == Op.TERM:
            end = shape.choice((0, END, END_TRANSFORMED))
            arg = shape.choice([PLUS, MINUS, *loaded * 3]) | shape.choice((0, TRANSFORMED)) | end
            summing = not end
        commands.append(Command(op, _draw(parameters, values, count), arg))
    return wire.program(commands), wire.pack(model.expected(commands)).reshape(-1)


def known_answer(parameters: Parameters) -> tuple[Transfer, Words]:
    """Return one command of each kind that has tables of its own, and their reply."""
    rng, counts = random.Random(Q), {Op.NTT: 1}
    if parameters["inverse"]:
        counts[Op.INTT] = 1
    if wire.streams(parameters):
        counts[Op.MULTIPLY] = 2
    commands = [Command(op, _draw(parameters, rng, count)) for op, count in counts.items()]
    return wire.program(commands), wire.pack(model.expected(commands)).reshape(-1)


def scrub(parameters: Parameters) -> list[Transfer]:
    """Send zeros through every queue, slot and pipeline."""
    zeros = np.zeros((2 * _QUEUE, N), dtype=np.int16)
    if not wire.streams(parameters):
        return [wire.program([Command(Op.NTT, zeros[:2])])]
    loads = [Command(Op.LOAD, zeros[0], slot) for slot in range(SLOTS)]
    return [wire.program([*loads, Command(Op.TERM, zeros, END)])]


def _draw(parameters: Parameters, rng: random.Random, *shape: int) -> Array:
    """Random polynomials, over all the coefficients that the wire allows."""
    raw = np.frombuffer(rng.randbytes(2 * N * int(np.prod(shape))), dtype="<i2")
    drawn = raw.astype(np.int64).reshape(*shape, N)
    return drawn if wire.streams(parameters) else drawn % Q
