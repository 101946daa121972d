"""Where a batch in device memory has the byte strings of HQC's operations."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ...device_batch import Hook, Layout, command_each, draw
from ...protocol import header
from ...reference.hqc_edition import KEY_BYTES, SALT_BYTES, SEED_BYTES, Level
from ...registry import Parameters
from . import wire
from .wire import Op

# Each command's operands and results in the order of the wire, and the operands that are random.
_STRINGS = {
    Op.KEYGEN: (["sk"], ["pk"], ["sk"]),
    Op.ENCAPS: (["pk", "m", "salt"], ["key", "v", "u"], ["m", "salt"]),
    Op.DECAPS: (["sk", "u", "v", "salt"], ["key"], []),
}


def layout(parameters: Parameters, level: Level, op: Op, random: bool, verify: Hook) -> Layout:
    """Return the layout of a batch of ``op``, with a fresh key in every item."""
    sizes = {"sk": SEED_BYTES, "pk": level.public_key_bytes, "m": level.k, "salt": SALT_BYTES}
    sizes.update(key=KEY_BYTES, u=level.ring_bytes, v=level.code_bytes)
    *sides, drawn = _STRINGS[op]
    operands, results = ({name: (np.uint8, sizes[name]) for name in side} for side in sides)
    word, cycles = header(wire.CORE, op, level.number), wire.max_cycles(parameters, level)
    plan = command_each(word, operands, results, cycles, verify)
    return replace(plan, before=partial(draw, drawn)) if random else plan
