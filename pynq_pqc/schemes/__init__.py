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

_LAZY = {
    "BFV": "bfv",
    "Curve": "curve",
    "HQC": "hqc",
    "Ledacrypt": "ledacrypt",
    "MLKEM": "mlkem",
    "SaberKEM": "saber_kem",
}

__all__ = ["BFV", "HQC", "MLKEM", "Curve", "Ledacrypt", "SaberKEM"]


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(f".{_LAZY[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
