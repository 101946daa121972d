"""The testbench's vectors. The replies come from the software references, not from the RTL."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator

from ..cores import core_checks
from ..overlay import Overlay
from ..protocol import (
    INFO_CORE,
    OP_DESCRIBE,
    TRAILER_MAGIC,
    Status,
    Transfer,
    command,
    encode_description,
    headers,
)
from ..registry import CORE_IDS
from ..upkeep import known_answer

FILE = "vectors.txt"
# Few, as Icarus is slow on the large cores.
SAMPLES = 4
_SHORT_CYCLES = 1000


def text(overlay: Overlay) -> str:
    """Return the file that ``pqc_tb.sv`` reads. The same overlay always gives the same text."""
    return "".join(f"{line}\n" for line in _lines(overlay))


def _lines(overlay: Overlay) -> Iterator[str]:
    description = encode_description(overlay.clock_mhz, overlay.cores)
    describe = Transfer(command(INFO_CORE, OP_DESCRIBE), len(description), _SHORT_CYCLES)
    yield from _transfer("describe", describe, description)
    for core, parameters in overlay.cores.items():
        refused = Transfer(command(CORE_IDS[core], 0), 0, _SHORT_CYCLES)
        yield from _transfer(f"{core}_bad_opcode", refused, [], Status.BAD_OPCODE)
        # Where a core has one, its known answer reads every table of constants.
        samples = [known_answer(core, parameters, None)]
        for seed in range(1, SAMPLES):
            shape, values = random.Random(seed), random.Random(SAMPLES + seed)
            samples.append(core_checks(core).sample(parameters, shape, values))
        for number, (transfer, reply) in enumerate(samples):
            yield from _transfer(f"{core}_sample_{number}", transfer, reply.tolist())
    yield "end"


def _transfer(
    name: str, transfer: Transfer, reply: Iterable[int], status: Status = Status.OK
) -> Iterator[str]:
    """A status other than OK is the first command's."""
    index = len(list(headers(transfer.words))) if status == Status.OK else 0
    trailer = TRAILER_MAGIC << 48 | status << 32 | index
    yield from (f"send {word:016x}" for word in transfer.words.tolist())
    yield from (f"expect {word:016x}" for word in (*reply, trailer))
    yield f"run {name} {transfer.max_cycles}\n"
