"""FLINT as the software peer of the wide-coefficient multipliers."""

from __future__ import annotations

import functools
import operator
import sys
from collections.abc import Sequence
from typing import Any

from ..errors import VerificationError
from .common import best_seconds, cpu_name

Polynomials = Sequence[list[int]]


def microseconds(a: Polynomials, b: Polynomials, q: int, result: list[int]) -> float | None:
    """Time the sum of whole products, and check ``result``: that sum, or it mod x^n + 1.

    Returns ``None`` without python-flint.
    """
    if not (flint := _flint()):
        return None
    x, y = ([_polynomial(flint, each, q) for each in side] for side in (a, b))

    def compute() -> Any:
        return functools.reduce(operator.add, map(operator.mul, x, y))

    # Nothing is left to fold if the result is whole.
    ring = _polynomial(flint, [1, *[0] * (len(result) - 1), 1], q)
    if compute() % ring != _polynomial(flint, result, q):
        raise VerificationError(f"the core and FLINT disagree for n = {len(a[0])} and q = {q}")
    return best_seconds(compute) * 1e6


def note() -> str:
    """Say how FLINT was timed."""
    if not (flint := _flint()):
        return "FLINT was not timed: `pip install python-flint` adds it."
    return (
        f"FLINT {getattr(flint, '__FLINT_VERSION__', '')} (python-flint {flint.__version__}) ran "
        f"on one core of {cpu_name()}, in the same run: `nmod_poly` for a one-word q and "
        "`fmpz_mod_poly` above, at its best time, with operands already in its own form. Its "
        "times are of whole products, without the fold mod x^n + 1."
    )


def _flint() -> Any:
    try:
        import flint
    except ImportError:
        return None
    return flint


def _polynomial(flint: Any, coefficients: list[int], q: int) -> Any:
    """Use FLINT's faster one-word type wherever q fits it."""
    if q <= 2 * sys.maxsize + 1:
        return flint.nmod_poly(coefficients, q)
    return flint.fmpz_mod_poly_ctx(q)(coefficients)
