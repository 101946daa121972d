"""Turns a caller's polynomials into residues, exactly, and back."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...packing import Words, from_words, to_words
from ...polynomials import PolynomialLike, PolynomialReader, PolynomialsLike

_WORD = 1 << 64


def read_operand(name: str, value: PolynomialsLike, n: int, q: int, words: int) -> Words:
    """Return the residues as words: shape (n, words), or (count, n, words) for a batch.

    >>> read_operand("a", [1, -1], 3, 7, 1).tolist()
    [[1], [6], [0]]
    """
    return residues(PolynomialReader(n, q, pad=True).read(name, value)[0], q, words)


def read_polynomial(name: str, value: PolynomialLike, n: int, q: int, words: int) -> Words:
    """Return the residues of one polynomial as n rows of words."""
    return residues(PolynomialReader(n, q, pad=True).read_one(name, value), q, words)


def residues(array: NDArray[Any], q: int, words: int) -> Words:
    """Return what a ``PolynomialReader`` gave mod q, with one more axis for the words."""
    if array.dtype == object or (array.dtype.kind == "i" and q > _WORD):
        values = [each % q for each in array.reshape(-1).tolist()]
        return to_words(values, words).reshape(*array.shape, words)
    reduced = np.zeros((*array.shape, words), dtype=np.uint64)
    reduced[..., 0] = _reduce(array, q)
    return reduced


def as_array(products: Words, q: int) -> NDArray[Any]:
    """Return residues as ``uint64`` if every residue of q fits, or else as Python integers."""
    if q <= _WORD:
        return products[..., 0].copy()
    values = from_words(products.reshape(-1, products.shape[-1]))
    return np.array(values, dtype=object).reshape(products.shape[:-1])


def _reduce(array: NDArray[Any], q: int) -> Words:
    """NumPy turns mixed signs into floats, so each operation keeps to one dtype."""
    if array.dtype.kind != "i":
        unsigned = array.astype(np.uint64)
        return unsigned % np.uint64(q) if q < _WORD else unsigned
    if q < _WORD // 2:
        return (array.astype(np.int64) % np.int64(q)).astype(np.uint64)
    # No int64 is further from zero than q, and the sum wraps at 2^64.
    wrapped = array.astype(np.int64).view(np.uint64)
    return np.where(array < 0, wrapped + np.uint64(q % _WORD), wrapped)
