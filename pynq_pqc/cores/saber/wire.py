"""The commands of core ``saber``."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ...protocol import Transfer, Words, header
from ...registry import CORE_IDS, Parameters

Polynomials = NDArray[np.int64]

CORE = CORE_IDS["saber"]
OP_MULTIPLY, OP_ACCUMULATE = 1, 2
KEEP_A, KEEP_S = 1, 2
A_WORDS, S_WORDS = 64, 16
COMMAND_WORDS = 1 + S_WORDS + A_WORDS


def period(parameters: Parameters) -> int:
    """Return the cycles from one product to the next."""
    return int(3 ** (8 - parameters["kernel_levels"]))


def transfer(parameters: Parameters, a: Polynomials, s: Polynomials, terms: int = 1) -> Transfer:
    """Multiply the rows of ``a`` and ``s``, and ask for the sum of every ``terms`` products.

    An operand of one row serves every product and is sent once.
    """
    count = max(len(a), len(s))
    nibbles = s.astype(np.uint8) & 15
    s_words = np.ascontiguousarray(nibbles[:, ::2] | nibbles[:, 1::2] << 4).view("<u8")
    a_words = a.astype("<u2", order="C").view("<u8")
    keep = KEEP_A if len(a) < count else KEEP_S if len(s) < count else 0
    fresh = [words[1:] for words in (s_words, a_words) if len(words) == count]
    length = sum(words.shape[1] for words in fresh)

    headers = np.full((count, 1), header(CORE, OP_ACCUMULATE, keep, length), dtype=np.uint64)
    headers[terms - 1 :: terms] = header(CORE, OP_MULTIPLY, keep, length)
    headers[0] = header(CORE, OP_MULTIPLY if terms == 1 else OP_ACCUMULATE, 0, S_WORDS + A_WORDS)
    rest = np.hstack([headers[1:], *fresh]).reshape(-1)
    words = np.concatenate([headers[0], s_words[0], a_words[0], rest])
    return Transfer(words, count // terms * A_WORDS, 2 * (count + 3) * period(parameters))


def unpack(words: Words) -> Polynomials:
    """Return a copy of the polynomials in a reply."""
    return words.view("<u2").reshape(-1, 256).astype(np.int64)
