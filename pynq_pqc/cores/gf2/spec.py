"""The GF(2) core's RTL and parameters."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...registry import Choice, CoreSpec, Integer, Parameters

MAX_LEVELS = 10
MAX_STRIP_BITS = 512
_KIND = Choice("level", "parallel", ("parallel", "serial"))


@dataclass(frozen=True)
class Levels:
    """The Karatsuba levels, outermost first. The RTL's encoding is in ``gf2_pkg.sv``."""

    name: str
    default: tuple[str, ...]

    def parse(self, value: object) -> tuple[str, ...]:
        kinds = re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value
        if not isinstance(kinds, (list, tuple)) or len(kinds) > MAX_LEVELS:
            raise ValueError(
                f'{self.name} must be a list of up to {MAX_LEVELS} "serial" or "parallel", '
                f"got {value!r}"
            )
        return tuple(_KIND.parse(kind) for kind in kinds)

    def encode(self, value: tuple[str, ...]) -> int:
        return sum(_KIND.encode(kind) << i for i, kind in enumerate(value)) | 1 << len(value)

    def decode(self, word: int) -> tuple[str, ...]:
        return tuple(_KIND.decode(word >> i & 1) for i in range(word.bit_length() - 1))


def row_bits(parameters: Parameters) -> int:
    """The width of the core's memories: the bits of an operand that it reads in a cycle."""
    return int(parameters["word_bits"] << len(parameters["levels"]))


def _check(parameters: Parameters) -> None:
    bits = row_bits(parameters)
    if bits % 64 or not 128 <= bits <= 1024:
        raise ValueError(
            "word_bits * 2^(number of levels) must be a multiple of 64 from 128 to 1024, "
            f"got {parameters['word_bits']} * 2^{len(parameters['levels'])} = {bits}"
        )
    if (strip := parameters["word_bits"] * parameters["strip_words"]) > MAX_STRIP_BITS:
        raise ValueError(f"word_bits * strip_words must be at most {MAX_STRIP_BITS}, got {strip}")


_MODULES = (
    *("pkg", "tag_stage", "split", "comba", "join"),
    *("loader", "operands", "scheduler", "accumulator", "fold", "core"),
)

SPEC = CoreSpec(
    module="gf2_core",
    sources=("common/pqc_ram.sv", *(f"gf2/gf2_{name}.sv" for name in _MODULES)),
    parameters=(
        Integer("max_p", 40973, 2, 1 << 20),
        Levels("levels", ("parallel",)),
        Integer("word_bits", 64, 1, 256),
        Integer("strip_words", 1, 1, 128),
    ),
    check=_check,
    # Verilator's time goes with the bit products of one Comba unit, however many units there are.
    slow_to_build=lambda parameters: (
        "word_bits^2 * strip_words is large; shorter words with more levels build far faster"
        if parameters["word_bits"] ** 2 * parameters["strip_words"] > 1 << 14
        else None
    ),
)
