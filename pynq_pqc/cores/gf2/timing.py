"""How many cycles the GF(2) core takes."""

from __future__ import annotations

from ...packing import word_count
from ...registry import Parameters
from .spec import row_bits

MIN_ROWS = 3


def words_of(p: int) -> int:
    """The 64-bit words of an operand."""
    return word_count(p)


def compute_cycles(parameters: Parameters, p: int) -> int:
    """The cycles for which one product keeps the Comba units busy."""
    rows, strip = -(-p // row_bits(parameters)), parameters["strip_words"]
    passes = -(-rows // strip) * 3 ** parameters["levels"].count("serial")
    return int(passes * (max(rows, MIN_ROWS) + strip))
