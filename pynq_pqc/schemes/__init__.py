"""Cryptographic schemes whose arithmetic runs on the cores."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .bfv import BFV
    from .curve import Curve
    from .hqc import HQC
    from .ledacrypt import Ledacrypt
    from .mlkem import MLKEM
    from .saber_kem import SaberKEM
    from .x25519 import X25519

_LAZY = {
    "BFV": "bfv",
    "Curve": "curve",
    "HQC": "hqc",
    "Ledacrypt": "ledacrypt",
    "MLKEM": "mlkem",
    "SaberKEM": "saber_kem",
    "X25519": "x25519",
}

__all__ = ["BFV", "HQC", "MLKEM", "X25519", "Curve", "Ledacrypt", "SaberKEM"]


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(f".{_LAZY[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
