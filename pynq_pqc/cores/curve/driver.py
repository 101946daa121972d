"""The drivers of the ``curve`` core. ``schemes`` has their public faces, which check the input."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

from ...driver import Driver, OverlayLike
from ...protocol import Transfer, Words, join
from ...reference import ecdsa
from ...reference.ecc import Point
from ...reference.x25519 import CURVE25519, MontgomeryCurve
from ..ecc.curves import NamedCurve
from ..ecc.driver import too_narrow
from . import formulas
from .assembler import Kernel, assemble
from .isa import LANES
from .program import Program

Formula = Callable[[Program, Any], None]
# A few items finish sooner on few lanes, where the steps of each overlap.
LANE_COUNTS = (4, 8, LANES)


@functools.lru_cache(maxsize=64)
def kernel(
    formula: Formula, curve: Hashable, width: int, folds: bool, engines: int, lanes: int
) -> Kernel:
    """Return the checked commands of a formula on a curve."""
    program = Program(width, folds)
    formula(program, curve)
    return assemble(program, lanes, engines)


class _Engines(Driver):
    """Runs formulas on batches."""

    core = "curve"
    overlays = ("ecc_fast", "ecc_521")

    def _compute(
        self, formula: Formula, curve: Hashable, **inputs: Sequence[int]
    ) -> list[tuple[int, ...]]:
        """Return the formula's outputs for each item. The inputs have equal lengths."""
        width, folds, engines = (self.parameters[key] for key in ("width", "folds", "engines"))
        count, group = min(map(len, inputs.values())), LANES * engines

        def kernel_for(items: int) -> Kernel:
            lanes = next(each for each in LANE_COUNTS if each * engines >= min(items, group))
            return kernel(formula, curve, width, folds, engines, lanes)

        # Each transfer is whole groups, and the last may end with a smaller one.
        whole = count - count % group
        sizes = [len(kernel_for(items).words) for items in (whole, count - whole) if items]
        plans = []
        for chunk in self._chunks(-(-count // group), max(sizes, default=1)):
            start, stop = group * chunk.start, min(group * chunk.stop, count)
            spans = (range(start, min(stop, whole)), range(max(start, whole), stop))
            plans.append([(kernel_for(len(span)), span) for span in spans if span])

        def transfers() -> Iterator[Transfer]:
            for plan in plans:
                yield join(
                    [
                        each.transfer(
                            {name: inputs[name][span.start : span.stop] for name in inputs}
                        )
                        for each, span in plan
                    ]
                )

        def unpack(reply: Words) -> list[tuple[int, ...]]:
            results = []
            for each, span in next(answered):
                size = each.reply_words(len(span))
                results += each.results(reply[:size])[: len(span)]
                reply = reply[size:]
            return results

        answered = iter(plans)
        return [result for reply in self._run(transfers(), unpack) for result in reply]


class Ladder(_Engines):
    """Multiples on a Montgomery curve, in the u coordinate alone."""

    def __init__(
        self,
        curve: MontgomeryCurve = CURVE25519,
        *,
        overlay: OverlayLike = None,
        backend: str = "auto",
        verify: bool = False,
    ) -> None:
        super().__init__(overlay, backend, verify, too_narrow(curve.bits + 1))
        self.curve = curve

    def multiply(self, scalars: Sequence[int], us: Sequence[int]) -> list[int]:
        """Each scalar must be even, and each number have no more bits than the prime."""
        results = [u for (u,) in self._compute(formulas.ladder, self.curve, k=scalars, u=us)]
        if self.verify:
            self._compare("multiply", results, map(self.curve.multiply, scalars, us))
        return results


class PrimeCurve(_Engines):
    """Multiples and signatures on a short Weierstrass curve of prime order."""

    def __init__(
        self,
        curve: NamedCurve,
        *,
        overlay: OverlayLike = None,
        backend: str = "auto",
        verify: bool = False,
    ) -> None:
        super().__init__(overlay, backend, verify, too_narrow(curve.bits))
        self.curve = curve

    def multiply(self, scalars: Sequence[int], points: Sequence[Point]) -> list[Point]:
        """Return each scalar, in [1, order), times its point. A side of one operand is shared."""
        count = len(points) if len(scalars) == 1 else len(scalars)
        ks, bases = _repeated(scalars, count), _repeated(points, count)
        found = self._compute(formulas.multiply, self.curve, k=ks, **_coordinates(bases))
        return self._checked_points("multiply", found, ks, bases)

    def multiply_generator(self, scalars: Sequence[int]) -> list[Point]:
        """Return each scalar, in [1, order), times the generator."""
        found = self._compute(formulas.multiply_generator, self.curve, k=scalars)
        bases = [self.curve.generator] * len(scalars)
        return self._checked_points("multiply_generator", found, scalars, bases)

    def square_roots(self, squares: Sequence[int]) -> list[int]:
        """Return a root mod p of each number that has one. The prime must be 3 mod 4."""
        p = self.curve.p
        roots = [root for (root,) in self._compute(formulas.square_root, self.curve, a=squares)]
        if self.verify:
            self._compare("square_roots", roots, (pow(a, (p + 1) // 4, p) for a in squares))
        return roots

    def verify_signatures(
        self, points: Sequence[Point], es: Sequence[int], signatures: Sequence[ecdsa.Signature]
    ) -> list[bool]:
        """Check ECDSA signatures of digests that ``ecdsa.digest_number`` has read."""
        n, p = self.curve.order, self.curve.p
        # Nothing else can be valid, since r comes from a coordinate.
        sent = [i for i, (r, s) in enumerate(signatures) if 0 < r < min(n, p) and 0 < s < n]
        rs = [signatures[i][0] for i in sent]
        found = self._compute(
            formulas.verify,
            self.curve,
            **_coordinates([points[i] for i in sent]),
            e=[es[i] for i in sent],
            r=rs,
            s=[signatures[i][1] for i in sent],
            alias=[r + n if r + n < p else r for r in rs],
        )
        results = [False] * len(signatures)
        for index, (miss, z) in zip(sent, found):
            results[index] = miss == 0 and z != 0
        if self.verify:
            reference = functools.partial(ecdsa.verify, self.curve, self.curve.generator, n)
            self._compare("verify_signatures", results, map(reference, points, es, signatures))
        return results

    def _checked_points(
        self,
        call: str,
        found: Sequence[tuple[int, ...]],
        scalars: Sequence[int],
        points: Sequence[Point],
    ) -> list[Point]:
        if self.verify:
            self._compare(call, found, map(self.curve.multiply, scalars, points))
        return [(x, y) for x, y in found]


def _repeated(values: Sequence[Any], count: int) -> Sequence[Any]:
    return [values[0]] * count if len(values) == 1 else values


def _coordinates(points: Sequence[Point]) -> dict[str, Sequence[int]]:
    return {"x": [x for x, _ in points], "y": [y for _, y in points]}
