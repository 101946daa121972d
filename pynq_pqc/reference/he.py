"""Products in Z_q[x] on plain integers. Coefficients are listed lowest degree first."""

from __future__ import annotations

from collections.abc import Sequence


def multiply(a: Sequence[int], b: Sequence[int], q: int, negacyclic: bool = False) -> list[int]:
    """Return the product of two polynomials of n coefficients, whole or modulo x^n + 1.

    It is one product of long integers (Kronecker substitution), so it shares nothing with the core.

    >>> multiply([1, 2], [3, -1], 7)
    [3, 5, 5]
    >>> multiply([1, 2], [3, -1], 7, negacyclic=True)
    [5, 5]
    """
    n = len(a)
    if len(b) != n:
        raise ValueError(f"operands must have equal lengths, got {n} and {len(b)}")
    size = (n * q * q).bit_length() // 8 + 1

    def join(coefficients: Sequence[int]) -> int:
        fields = ((each % q).to_bytes(size, "little") for each in coefficients)
        return int.from_bytes(b"".join(fields), "little")

    data = (join(a) * join(b)).to_bytes(2 * n * size, "little")
    whole = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
    if negacyclic:
        return [(low - high) % q for low, high in zip(whole, whole[n:])]
    return [each % q for each in whole[:-1]]


def dot(
    a: Sequence[Sequence[int]], b: Sequence[Sequence[int]], q: int, negacyclic: bool = False
) -> list[int]:
    """Return the sum of the products of two equally long lists of polynomials.

    >>> dot([[1, 2], [0, 1]], [[3, -1], [0, 4]], 7)
    [3, 5, 2]
    """
    products = [multiply(x, y, q, negacyclic) for x, y in zip(a, b, strict=True)]
    return [sum(column) % q for column in zip(*products)]
