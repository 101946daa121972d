"""The ``montgomery`` core's commands and timing."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from ...protocol import Transfer, Words, command
from ...protocol import join as join
from ...registry import CORE_IDS
from .integers import interleave, to_words, word_count

CORE = CORE_IDS["montgomery"]
LANES = 16
QUEUE = 32
# Above the cycles of any dependent step, at any width.
STEP_BOUND = 64


class Op(IntEnum):
    MODULUS = 1
    MONTGOMERY = 2
    MULTIPLY = 3
    POWER = 4


def modulus_command(modulus: int, width: int, r_squared: bool = True) -> Words:
    """Return the command that loads a modulus. ``Op.MONTGOMERY`` can do without R^2."""
    constants = [modulus, pow(modulus, -1, 1 << width)]
    if r_squared:
        constants.append(pow(2, 2 * width, modulus))
    return command(CORE, Op.MODULUS, 0, to_words(constants, width))


def batch_transfer(
    setup: Words, op: Op, a: Sequence[int], b: Sequence[int], width: int
) -> Transfer:
    """Return ``setup`` followed by one command on a batch. A side of one operand is shared."""
    count = max(len(a), len(b))
    shared, operands = interleave(a, b)
    words = np.concatenate([setup, command(CORE, op, shared, to_words(operands, width))])
    cycles = len(words) + STEP_BOUND * (count + 2)
    if op == Op.POWER:
        cycles += (width + 3) * (8 * count + STEP_BOUND * -(-count // LANES))
    return Transfer(words, count * word_count(width), cycles)
