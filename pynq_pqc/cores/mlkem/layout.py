"""Where a batch in device memory has the byte strings of ML-KEM's operations."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ...device_batch import DeviceBatch, Hook, Layout, command_each, draw
from ...protocol import header
from ...reference.mlkem import KEY_SEED_BYTES, SEED_BYTES, Level
from . import wire
from .wire import Op


def layout(op: Op, level: Level, random: bool, verify: Hook) -> Layout:
    """Return the layout of a batch of ``op``, with a fresh key in every item."""
    ek, dk = (np.uint8, level.ek_bytes), (np.uint8, level.dk_bytes)
    text, short, verdict = (np.uint8, level.ciphertext_bytes), (np.uint8, SEED_BYTES), ("<u8", ())
    each = partial(
        command_each, header(wire.CORE, op, level.k), cycles=wire.MAX_CYCLES, verify=verify
    )
    if op == Op.KEYGEN:
        # The reply is the private key, which contains the public one.
        keys = {"names": ["pk", "sk"], "formats": [ek, dk], "offsets": [level.vector_bytes, 0]}
        plan = each({"seed": (np.uint8, KEY_SEED_BYTES)}, {"sk": dk})
        before = partial(draw, ["seed"]) if random else None
        return replace(plan, results=np.dtype(keys), before=before)  # type: ignore[call-overload]
    if op == Op.ENCAPS:
        plan = each({"m": short, "pk": ek}, {"ciphertext": text, "key": short, "verdict": verdict})
        before = partial(draw, ["m"]) if random else None
        return replace(plan, before=before, after=partial(_judge, "pk", "modulus"))
    plan = each({"sk": dk, "ciphertext": text}, {"key": short, "verdict": verdict})
    return replace(plan, after=partial(_judge, "sk", "hash"))


def _judge(name: str, check: str, batch: DeviceBatch) -> None:
    if batch.verdict.any():
        first, *rest = np.flatnonzero(batch.verdict)
        more = f" (and {len(rest)} more: see verdict)" if rest else ""
        raise ValueError(f"{name}[{first}] fails the {check} check{more}")
