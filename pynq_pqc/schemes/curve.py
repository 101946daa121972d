"""Public keys and ECDH on the standard prime curves, with the whole ladder on chip."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from typing import Any, overload

from ..algebra import as_residue, is_flint_residue
from ..cores.ecc.curves import named_curve
from ..cores.ecc.driver import PointMultiplier
from ..cores.montgomery.integers import Integers, as_batch, read_integers
from ..driver import OverlayLike, Scheme
from ..operands import as_count, batch_length
from ..reference.ecc import Point


class Curve(Scheme[PointMultiplier]):
    """P-192, P-224, P-256, P-384 or secp256k1.

    A scalar is an integer in [1, order), and a point is a pair ``(x, y)`` on the curve. Each
    argument is one of them or a batch; a single one broadcasts against a batch.

    >>> with Curve("P-256") as curve:
    ...     alice, bob = curve.private_keys(2)
    ...     keys = curve.public_keys([alice, bob])
    ...     hers, his = curve.ecdh([alice, bob], keys[::-1])
    >>> hers == his
    True
    """

    def __init__(
        self,
        name: str = "P-256",
        *,
        overlay: OverlayLike = None,
        backend: str = "auto",
        verify: bool = False,
    ) -> None:
        self._curve = curve = named_curve(name)
        super().__init__(PointMultiplier(curve, overlay=overlay, backend=backend, verify=verify))
        self.name, self.generator, self.order = curve.name, curve.generator, curve.order
        self.p, self.a, self.b = curve.p, curve.a, curve.b

    def private_keys(self, count: int) -> list[int]:
        """Return ``count`` uniform scalars from the operating system's randomness."""
        return [1 + secrets.randbelow(self.order - 1) for _ in range(as_count("count", count))]

    @overload
    def public_keys(self, scalars: int) -> Point: ...
    @overload
    def public_keys(self, scalars: Integers) -> Any: ...
    def public_keys(self, scalars: Any) -> Point | list[Point]:
        """Return each scalar times the generator, as ``(x, y)``."""
        return self._multiply(scalars, self.generator)

    @overload
    def multiply(self, scalars: int, points: Point) -> Point: ...
    @overload
    def multiply(self, scalars: Integers, points: Point | Iterable[Point]) -> Any: ...
    def multiply(self, scalars: Any, points: Any) -> Point | list[Point]:
        """Return each scalar times its point, as ``(x, y)``."""
        return self._multiply(scalars, points)

    @overload
    def ecdh(self, scalars: int, points: Point) -> int: ...
    @overload
    def ecdh(self, scalars: Integers, points: Point | Iterable[Point]) -> Any: ...
    def ecdh(self, scalars: Any, points: Any) -> int | list[int]:
        """Return the shared secrets: the x of each scalar times its peer's point."""
        products = self._multiply(scalars, points)
        return [x for x, _ in products] if isinstance(products, list) else products[0]

    def _settings(self) -> dict[str, object]:
        return {"name": self.name}

    def _multiply(self, scalars: Any, points: Any) -> Point | list[Point]:
        with self.driver.measure():
            allowed = range(1, self.order)
            ks, k_count = read_integers("scalars", scalars, allowed, "[1, order)", "order")
            bases, base_count = self._read_points(points)
            length = batch_length(scalars=k_count, points=base_count)
            products = self.driver.multiply(ks, bases)
        return products[0] if length is None else products

    def _read_points(self, points: Any) -> tuple[list[Point], int | None]:
        items = as_batch(points, "points")
        if items is None:
            raise TypeError(
                f"points must be a pair (x, y) or a batch of them, got {type(points).__name__}"
            )
        if items and all(map(_is_number, items)):
            return [self._read_point("points", items)], None
        return [self._read_point(f"points[{i}]", each) for i, each in enumerate(items)], len(items)

    def _read_point(self, name: str, value: Any) -> Point:
        pair = as_batch(value, name)
        if pair is None:
            raise TypeError(f"{name} must be a pair (x, y), got {type(value).__name__}")
        if len(pair) != 2:
            raise ValueError(f"{name} must be a pair (x, y), got {len(pair)} values")
        x, y = (as_residue(f"{c} of {name}", each, self.p, "p") for c, each in zip("xy", pair))
        point = x, y
        if not self._curve.contains(point):
            in_field = all(0 <= coordinate < self.p for coordinate in point)
            cause = "" if in_field else ": a coordinate is out of range, they must be in [0, p)"
            raise ValueError(f"{name} is not on the curve {self.name}{cause}")
        return point


def _is_number(item: Any) -> bool:
    """NumPy's arrays have ``__index__`` whatever their shape, and FLINT's residues have none."""
    return is_flint_residue(item) or (hasattr(item, "__index__") and not getattr(item, "ndim", 0))
