"""The ``ecc`` core's commands and timing."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from ...protocol import Transfer, Words, command
from ...reference.ecc import Point, Weierstrass
from ...registry import CORE_IDS
from ..montgomery.integers import interleave, to_words, word_count

CORE = CORE_IDS["ecc"]
LANES = 16
# Above the cycles that one bit of the scalar costs each lane, and each group of lanes.
_LANE_BOUND, _GROUP_BOUND = 100, 400


class Op(IntEnum):
    CURVE = 1
    MULTIPLY = 2


def curve_command(curve: Weierstrass, width: int) -> Words:
    """Return the command that loads a curve."""
    p = curve.p
    constants = [p, pow(p, -1, 1 << width), p - 2, pow(2, 2 * width, p), curve.a % p, curve.b % p]
    return command(CORE, Op.CURVE, 0, to_words(constants, width))


def batch_transfer(
    setup: Words, scalars: Sequence[int], points: Sequence[Point], width: int
) -> Transfer:
    """Return ``setup`` followed by a batch of products. A lone scalar or point is shared."""
    count = max(len(scalars), len(points))
    shared, operands = interleave([(scalar,) for scalar in scalars], points)
    payload = to_words((value for operand in operands for value in operand), width)
    words = np.concatenate([setup, command(CORE, Op.MULTIPLY, shared, payload)])
    cycles = (width + 4) * (_LANE_BOUND * count + _GROUP_BOUND * -(-count // LANES))
    return Transfer(words, 2 * count * word_count(width), len(words) + cycles)
