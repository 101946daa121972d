"""The ML-KEM core's commands. See docs/cores/mlkem.md."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np

from ... import protocol
from ...errors import TransportError
from ...protocol import Transfer, Words
from ...reference.mlkem import KEY_SEED_BYTES, SEED_BYTES, Level
from ...registry import CORE_IDS

T = TypeVar("T")

CORE = CORE_IDS["mlkem"]
# Twice what an operation takes on the smallest setting.
MAX_CYCLES = 12_000


class Op(IntEnum):
    """An ``AGAIN`` command uses the key of the command just before it."""

    KEYGEN = 1
    ENCAPS = 2
    DECAPS = 3
    ENCAPS_AGAIN = 4
    DECAPS_AGAIN = 5


class Verdict(IntEnum):
    """The last word of every reply but key generation's. Unless it is OK, the rest is void."""

    OK = 0
    BAD_MODULUS = 1
    BAD_HASH = 2


class Command(NamedTuple):
    """One operation, whose payload is its byte strings joined."""

    op: Op
    level: Level
    payload: bytes


def payload_words(op: Op, level: Level) -> int:
    sizes = {
        Op.KEYGEN: KEY_SEED_BYTES,
        Op.ENCAPS: SEED_BYTES + level.ek_bytes,
        Op.DECAPS: level.dk_bytes + level.ciphertext_bytes,
        Op.ENCAPS_AGAIN: SEED_BYTES,
        Op.DECAPS_AGAIN: level.ciphertext_bytes,
    }
    return sizes[op] // 8


def reply_words(op: Op, level: Level) -> int:
    if op == Op.KEYGEN:
        return level.dk_bytes // 8
    ciphertext = level.ciphertext_bytes if op in (Op.ENCAPS, Op.ENCAPS_AGAIN) else 0
    return (ciphertext + SEED_BYTES) // 8 + 1


def program(commands: Sequence[Command]) -> Transfer:
    """The transfer that runs any mixture of commands."""
    parts = [_header(op, level) + payload for op, level, payload in commands]
    return _transfer(parts, len(commands), sum(reply_words(op, level) for op, level, _ in commands))


def keygens(level: Level, seeds: Sequence[bytes]) -> Transfer:
    """The transfer that makes a key from each seed."""
    header = _header(Op.KEYGEN, level)
    parts = [header, header.join(seeds)]
    return _transfer(parts, len(seeds), len(seeds) * reply_words(Op.KEYGEN, level))


def encapsulations(level: Level, eks: Sequence[bytes], messages: Sequence[bytes]) -> Transfer:
    """The transfer that encapsulates each message. A run of equal keys sends its key once."""
    fresh, again = _header(Op.ENCAPS, level), _header(Op.ENCAPS_AGAIN, level)
    parts: list[bytes] = []
    for previous, ek, m in zip([None, *eks], eks, messages):
        parts += (again, m) if ek == previous else (fresh, m, ek)
    return _transfer(parts, len(eks), len(eks) * reply_words(Op.ENCAPS, level))


def decapsulations(level: Level, dks: Sequence[bytes], ciphertexts: Sequence[bytes]) -> Transfer:
    """The transfer that decapsulates each ciphertext. A run of equal keys sends its key once."""
    fresh, again = _header(Op.DECAPS, level), _header(Op.DECAPS_AGAIN, level)
    parts: list[bytes] = []
    for previous, dk, ciphertext in zip([None, *dks], dks, ciphertexts):
        parts += (again, ciphertext) if dk == previous else (fresh, dk, ciphertext)
    return _transfer(parts, len(dks), len(dks) * reply_words(Op.DECAPS, level))


def read_keygens(level: Level, words: Words) -> list[tuple[bytes, bytes]]:
    """Return ``(ek, dk)`` for each reply."""
    rows = words.reshape(-1, reply_words(Op.KEYGEN, level))
    eks = _strings(rows, level.vector_bytes, level.ek_bytes)
    return list(zip(eks, _strings(rows, 0, level.dk_bytes)))


def read_encapsulations(level: Level, words: Words) -> list[tuple[bytes, bytes] | None]:
    """Return ``(key, ciphertext)`` for each reply, or ``None`` where the key failed its check."""
    rows, size = words.reshape(-1, reply_words(Op.ENCAPS, level)), level.ciphertext_bytes
    pairs = zip(_strings(rows, size, SEED_BYTES), _strings(rows, 0, size))
    return _judged(list(pairs), rows[:, -1], Verdict.BAD_MODULUS)


def read_decapsulations(level: Level, words: Words) -> list[bytes | None]:
    """Return the shared key of each reply, or ``None`` where the key failed its check."""
    rows = words.reshape(-1, reply_words(Op.DECAPS, level))
    return _judged(_strings(rows, 0, SEED_BYTES), rows[:, -1], Verdict.BAD_HASH)


def _header(op: Op, level: Level) -> bytes:
    return protocol.header(CORE, op, level.k, payload_words(op, level)).to_bytes(8, "little")


def _transfer(parts: Sequence[bytes], operations: int, reply: int) -> Transfer:
    words = np.frombuffer(b"".join(parts), dtype="<u8")
    return Transfer(words, reply, 2000 + operations * MAX_CYCLES)


def _strings(rows: Words, start: int, length: int) -> list[bytes]:
    """The same bytes of each row. NumPy makes them in one pass, with a single copy of each."""
    column = np.ndarray(len(rows), f"V{length}", np.ascontiguousarray(rows), start, rows[0].nbytes)
    return list(column.tolist())


def _judged(results: list[T], verdicts: Words, failure: Verdict) -> list[T | None]:
    judged: list[T | None] = list(results)
    for index in np.flatnonzero(verdicts):
        if verdicts[index] != failure:
            raise TransportError(f"the reply is corrupt: it has the verdict {verdicts[index]:#x}")
        judged[index] = None
    return judged
