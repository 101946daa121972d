"""Times a job's peer on our operands, and checks what it computed."""

from __future__ import annotations

import hashlib
import random
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from asn1crypto.algos import DSASignature
from numpy.typing import NDArray

from ...cores.ecc.curves import named_curve
from ...errors import VerificationError, unknown
from ...reference import bike, ecdsa, hqc_edition
from ...reference.liboqs import LiboqsBIKE
from ...tools.process import run_tool
from ..common import agree, best_seconds
from .build import liboqs, timer

Operand = bytes | Sequence[bytes]

_KEM = {"keygen": "seed", "encaps": "pk m", "decaps": "sk ciphertext"}
_SIGNATURE = {"keygen": "seed", "sign": "sk message", "verify": "pk message signature"}
_HQC = {level.name: level for level in hqc_edition.LEVELS}
_BIKE = {level.name: level for level in bike.LEVELS}
_SCHEMES = {
    **{f"ML-KEM-{level}": _KEM for level in (512, 768, 1024)},
    **{f"ML-DSA-{level}": _SIGNATURE for level in (44, 65, 87)},
    **{name: dict.fromkeys(_KEM, "") for name in (*_HQC, *_BIKE)},
    "X25519MLKEM768": _KEM | {"encaps": "pk m private"},
    "X25519": {"exchange": "private public", "public_keys": "private"},
    "Ed25519": {"sign": "seed message", "verify": "pk message signature"},
    "P-256": {"exchange": "private point", "sign": "private message", "verify": "point digest der"},
}
#: The names of each job's operands.
JOBS = {
    f"{scheme} {call}": tuple(operands.split())
    for scheme, calls in _SCHEMES.items()
    for call, operands in calls.items()
}
SECONDS = 0.4
_OWN_ITEMS = 16


class Timed(NamedTuple):
    """Microseconds an item on one core. ``check`` says how the peer's results were checked."""

    peer: str
    version: str
    us: float
    check: str = "its results equal ours"

    @property
    def name(self) -> str:
        return f"{self.peer} {self.version}"


def timed(job: str, *operands: Operand, ours: Sequence[Any] | None = None) -> Timed:
    """Time one of ``JOBS`` from bytes, as the mean over the items of each one's least time.

    An operand is a string for each item, or one for all. ``ours`` has each item's result, as our
    scheme returns it, and ML-DSA signs deterministically. HQC, BIKE and ECDSA's signing cannot
    repeat our bytes, so they are checked in other ways and need no ``ours``.

    Raises ``ToolError`` if the peer is not installed, and ``VerificationError`` if it disagrees.
    """
    if job not in JOBS:
        raise ValueError(unknown("job", job, JOBS))
    if len(operands) != len(JOBS[job]):
        raise TypeError(f"{job} takes {', '.join(JOBS[job]) or 'no operands'}")
    scheme, call = job.split()
    if scheme in _HQC:
        return _hqc(_HQC[scheme], call)
    if scheme in _BIKE:
        return _bike(_BIKE[scheme], call)
    if job == "P-256 sign":
        return _ecdsa_sign(_items(operands))
    if ours is None:
        raise TypeError(f"{job} needs ours=, the results to compare with")
    items = _items(operands)
    if job == "Ed25519 sign":
        # AWS-LC's private key holds the public key, so deriving that is no part of signing.
        keys = _run("AWS-LC", "Ed25519 expand", items, 0)[1]
        items = [(key, message) for key, (_, message) in zip(keys, items)]
    time, results = _run("AWS-LC", job, items)
    return _agreed(time, job, results == [*map(_joined, ours)])


def timed_product(
    q: int, a: NDArray[np.uint64], b: NDArray[np.uint64], ours: NDArray[np.uint64]
) -> Timed:
    """Time products mod x^n + 1 and q, one a row, by the fastest of tfhe-ntt's routes for q."""
    n = a.shape[-1]
    if not (2 <= q <= 2**64 and 32 <= n <= 2**15 and n.bit_count() == 1):
        raise ValueError("tfhe-ntt needs 2 <= q <= 2^64, and a power of two from 32 to 32768 for n")
    x, y, expected = (
        [row.tobytes() for row in each.astype("<u8").reshape(-1, n)] for each in (a, b, ours)
    )
    friendly = q % (2 * n) == 1 and all(pow(base, q - 1, q) == 1 for base in (3, 5, 7))
    routes = {"crt": True, "word": q == 2**64, "prime": friendly}
    times = []
    for route in filter(routes.get, routes):
        time, results = _run("tfhe-ntt", f"{route} {n} {q}", _items([x, y]))
        times.append(_agreed(time, f"products mod x^{n} + 1 and {q}", results == expected))
    return min(times, key=lambda time: time.us)


def _hqc(level: hqc_edition.Level, call: str) -> Timed:
    def run(step: str, *operands: Operand) -> list[bytes]:
        seconds = SECONDS if step == call else 0
        times[step], results = _run("hqc-kem", f"{level.name} {step}", _items(operands), seconds)
        return results

    def strings(size: int) -> list[bytes]:
        return [rng.randbytes(size) for _ in range(_OWN_ITEMS)]

    rng, times = random.Random(1), dict[str, Timed]()
    pairs, cut = run("keygen", strings(hqc_edition.SEED_BYTES)), level.public_key_bytes
    pks, sks = [pair[:cut] for pair in pairs], [pair[cut:] for pair in pairs]
    sent = run("encaps", pks, strings(level.k), strings(hqc_edition.SALT_BYTES))
    keys = run("decaps", sks, [each[hqc_edition.KEY_BYTES :] for each in sent])
    if keys != [each[: hqc_edition.KEY_BYTES] for each in sent]:
        raise VerificationError(f"{times[call].name} does not recover its own {level.name} keys")
    check = "it recovers its own keys; it is an earlier edition, whose bytes differ from ours"
    return times[call]._replace(check=check)


def _bike(level: bike.Level, call: str) -> Timed:
    peer = LiboqsBIKE(level, str(liboqs()))
    pk, sk = peer.keygen()
    key, text = peer.encaps(pk)
    calls: dict[str, Callable[[], object]] = {
        "keygen": peer.keygen,
        "encaps": partial(peer.encaps, pk),
        "decaps": partial(peer.decaps, sk, text),
    }
    us = 1e6 * best_seconds(calls[call], SECONDS)
    time = Timed("liboqs", peer.version, us, "our reference recovers its key")
    return _agreed(time, level.name, peer.decaps(sk, text) == key == bike.decaps(level, sk, text))


def _ecdsa_sign(items: Sequence[tuple[bytes, ...]]) -> Timed:
    def valid(private: bytes, message: bytes, der: bytes) -> bool:
        key = curve.multiply(int.from_bytes(private, "big"), curve.generator)
        e = ecdsa.digest_number(hashlib.sha256(message).digest(), curve.order)
        r, s = DSASignature.load(der).native.values()
        return key is not None and ecdsa.verify(curve, curve.generator, curve.order, key, e, (r, s))

    curve, (time, signatures) = named_curve("P-256"), _run("AWS-LC", "P-256 sign", items)
    same = all(valid(d, message, der) for (d, message), der in zip(items, signatures, strict=True))
    return _agreed(time._replace(check="our reference accepts its signatures"), "ECDSA", same)


def _run(
    peer: str, job: str, items: Sequence[tuple[bytes, ...]], seconds: float | None = None
) -> tuple[Timed, list[bytes]]:
    program, budget = timer(), str(SECONDS if seconds is None else seconds)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "items")
        file.write_text("".join(" ".join(each.hex() for each in item) + "\n" for item in items))
        output = run_tool([program, file, budget, peer, *job.split()], timeout=600)
    version, us, *results = output.splitlines()
    return Timed(peer, version, float(us)), [*map(bytes.fromhex, results)]


def _items(operands: Sequence[Operand]) -> list[tuple[bytes, ...]]:
    counts = {len(each) for each in operands if not isinstance(each, bytes)} or {1}
    if len(counts) > 1 or 0 in counts:
        raise ValueError(f"the operands need one length above 0, and have {sorted(counts)}")
    return list(zip(*([x] * max(counts) if isinstance(x, bytes) else x for x in operands)))


def _joined(result: Any) -> bytes:
    """One item's result as the timer writes it. A verdict is a byte."""
    if isinstance(result, bool | np.bool_):
        return bytes([bool(result)])
    return b"".join(result) if isinstance(result, tuple | list) else bytes(result)


def _agreed(time: Timed, job: str, same: bool) -> Timed:
    agree(f"{time.name}, on {job},", same)
    return time
