"""``HEMultiplier``."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...driver import Driver, OverlayLike
from ...operands import as_int, batch_length
from ...polynomials import PolynomialsLike
from ...protocol import Words
from ...reference import he as reference
from ...registry import Parameters
from .formats import as_array, read_operand
from .wire import Ring, from_words


class HEMultiplier(Driver):
    """Products of polynomials of ``n`` coefficients modulo any ``q``: prime, composite or 2^k.

    Without ``overlay=`` it takes the narrowest overlay that holds ``q``.

    >>> with HEMultiplier(n=3, q=2**64) as he:
    ...     he.multiply([1, 2, 3], [4, 5, 6])
    ...     he.multiply([0, 0, 1], [[0, 1, 0], [0, -1, 7]], negacyclic=True)[0] == [2**64 - 1, 0, 0]
    [4, 13, 28, 27, 18]
    True
    """

    core = "he"
    overlays = ("he_64", "he_128", "he_192")

    def __init__(
        self,
        n: int,
        q: int,
        *,
        overlay: OverlayLike = None,
        backend: str = "auto",
        verify: bool = False,
    ) -> None:
        self._n, self._q = as_int("n", n), as_int("q", q)
        if self._n < 1:
            raise ValueError(f"n must be at least 1, got {self._n}")
        if self._q < 2:
            raise ValueError(f"q must be at least 2, got {self._q}")
        super().__init__(overlay, backend, verify, self._exceeds)

    @property
    def n(self) -> int:
        """The coefficients of an operand."""
        return self._n

    @property
    def q(self) -> int:
        """The modulus."""
        return self._q

    def multiply(self, a: PolynomialsLike, b: PolynomialsLike, negacyclic: bool = False) -> Any:
        """Return the 2n - 1 coefficients of ``a * b``, or with ``negacyclic`` the n mod x^n + 1.

        An operand is a list of up to n integers of any size and sign, lowest degree first, an array
        of n, or a polynomial of galois or FLINT; a batch is a list of those or a 2-D array. The
        result is a list, or an array if ``a`` is one: of Python integers for q above 2^64, and
        otherwise of ``uint64``, which wraps at 2^64 when subtracted.
        """
        if not isinstance(negacyclic, (int, np.integer, np.bool_)) or negacyclic not in (0, 1):
            raise TypeError(f"negacyclic must be True or False, got {negacyclic!r}")
        ring = Ring(self.parameters, self.n, self.q, bool(negacyclic))
        with self.measure():
            left = read_operand("a", a, self.n, self.q, ring.words)
            right = read_operand("b", b, self.n, self.q, ring.words)
            count = batch_length(
                a=len(left) if left.ndim == 3 else None, b=len(right) if right.ndim == 3 else None
            )
            if count is None:
                left, right = left[None], right[None]
            elif left.ndim == 2:
                left, right = right, left
            products = self._products(ring, left, right)
            if self.verify:
                self._check_products(ring, left, right, products)
            results = (
                as_array(products, self.q)
                if isinstance(a, np.ndarray)
                else [from_words(product) for product in products]
            )
            return results[0] if count is None else results

    def _products(self, ring: Ring, a: Words, b: Words) -> Words:
        """``a`` is a batch, and ``b`` a batch or one shared operand."""
        shape = (ring.result_length, ring.words)
        operand_words = ring.n * ring.words
        parts = self._chunks(len(a), 2 * operand_words + 1, len(ring.configure()))
        transfers = (ring.transfer(a[part], b[part] if b.ndim == 3 else b) for part in parts)
        replies = self._run(transfers, lambda words: words.reshape(-1, *shape).copy())
        return np.concatenate([np.empty((0, *shape), dtype=np.uint64), *replies])

    def _check_products(self, ring: Ring, a: Words, b: Words, products: Words) -> None:
        expected = (
            reference.multiply(from_words(x), from_words(y), ring.q, ring.negacyclic)
            for x, y in zip(a, np.broadcast_to(b, a.shape))
        )
        self._compare("multiply", map(from_words, products), expected)

    def _exceeds(self, parameters: Parameters) -> str | None:
        if self.n > parameters["max_n"]:
            return f"n = {self.n} is above max_n, its limit of {parameters['max_n']} coefficients"
        if self.q > 1 << parameters["width"]:
            bits, width = self.q.bit_length(), parameters["width"]
            return f"q, of {bits} bits, is above 2^width, its limit of 2^{width}"
        return None

    def _settings(self) -> dict[str, object]:
        return {"n": self.n, "q": self.q}
