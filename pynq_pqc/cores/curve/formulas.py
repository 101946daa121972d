"""The curve programs: X25519, scalar multiplication and ECDSA verification.

No program branches, so each is constant-time. The comments count products.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

from ...reference.ecc import Point
from ...reference.x25519 import MontgomeryCurve
from ..ecc.curves import NamedCurve
from .isa import WINDOW
from .program import Digit, Field, Operand, Program, Value, power, swap, window

ENTRIES = 1 << WINDOW - 1
# A window's table of multiples would meet the point at infinity on a smaller curve.
MIN_ORDER = 2 * ENTRIES + 3


class Jacobian(NamedTuple):
    """The point (x / z^2, y / z^3). It is never infinity."""

    x: Operand
    y: Operand
    z: Operand


class Projective(NamedTuple):
    """The point (x / z, y / z), or infinity where z is 0."""

    x: Operand
    y: Operand
    z: Value


def ladder(program: Program, curve: MontgomeryCurve) -> None:
    """RFC 7748's function of a clamped scalar ``k`` and ``u``: 10 products a bit."""
    field = program.field(curve.p)
    k, u, one = program.load("k"), field.input("u"), field.value(1)
    a24 = field.constant(curve.a24)
    x2, z2, x3, z3 = one, program.zero, u, one
    for bit in reversed(range(curve.bits)):
        # The sum is the same either way round, so the swap only picks the point to double.
        digit = swap(k, bit)
        sums, differences = (x2 + z2, x3 + z3), (x2 - z2, x3 - z3)
        a, b = digit.pick(sums), digit.pick(differences)
        aa, bb = a * a, b * b
        da, cb = differences[1] * sums[0], sums[1] * differences[0]
        e, plus, minus = aa - bb, da + cb, da - cb
        z2 = e * (aa + e * a24)
        x2 = aa * bb
        z3 = minus * minus * u
        x3 = plus * plus
    program.output(field.leave(x2 * field.inverse(z2)))


def multiply(program: Program, curve: NamedCurve) -> None:
    """Both coordinates of ``k`` times the point (``x``, ``y``)."""
    program.field(curve.order)
    digits = _recode(program.load("k"), curve)
    group = _Group(program.field(curve.p), curve)
    group.output(group.multiple(digits, group.field.input("x"), group.field.input("y")))


def multiply_generator(program: Program, curve: NamedCurve) -> None:
    """Both coordinates of ``k`` times the generator."""
    program.field(curve.order)
    digits = _recode(program.load("k"), curve)
    group = _Group(program.field(curve.p), curve)
    group.output(group.multiple_of_generator(digits))


def verify(program: Program, curve: NamedCurve) -> None:
    """ECDSA: R = (e G + r Q) / s, with Q = (``x``, ``y``).

    The first output is 0 if x(R) is ``r`` or ``alias``, and the second is 0 if R is infinity.
    ``alias`` is r + n where that is below p, and otherwise r again.
    """
    scalars = program.field(curve.order)
    e, r = program.load("e"), program.load("r")
    # A plain number times one in the field's form is plain.
    w = scalars.inverse(scalars.input("s"))
    u1, u2 = _recode(e * w, curve), _recode(r * w, curve)

    field = program.field(curve.p)
    group = _Group(field, curve)
    second = group.multiple(u2, field.input("x"), field.input("y"))
    total = group.add_any(group.multiple_of_generator(u1), second)
    misses = [total.x - total.z * field.input(name) for name in ("r", "alias")]
    program.output(misses[0] * misses[1], total.z)


def square_root(program: Program, curve: NamedCurve) -> None:
    """A root of ``a``, if it has one, for a prime that is 3 mod 4."""
    field = program.field(curve.p)
    program.output(field.leave(power(field.input("a"), (curve.p + 1) // 4)))


def _windows(curve: NamedCurve) -> int:
    return -(-curve.order.bit_length() // WINDOW)


def _recode(k: Value, curve: NamedCurve) -> Value:
    """Return the number whose windows w, read as the odd digits 2w - 15, add up to k mod n.

    With no digit 0, a partial sum is odd and smaller than n. So until the last window it is not
    infinity, and not plus or minus the multiple that is added to it.
    """
    n, all_ones = curve.order, (1 << WINDOW * _windows(curve)) - 1
    return k.program.load(all_ones * pow(2, -1, n) % n).plus_half(k)


@functools.cache
def _generator_multiples(curve: NamedCurve) -> list[list[Point]]:
    """Return 1, 3, ..., 15 times 16^i G for each window i."""

    def add(first: Point, second: Point) -> Point:
        total = curve.add(first, second)
        assert total, "the order is a prime above 15"
        return total

    tables, base = [], curve.generator
    for _ in range(_windows(curve)):
        table, twice = [base], add(base, base)
        while len(table) < ENTRIES:
            table.append(add(table[-1], twice))
        tables.append(table)
        base = add(table[-1], base)
    return tables


class _Group:
    """The points of a short Weierstrass curve of prime order."""

    def __init__(self, field: Field, curve: NamedCurve) -> None:
        if curve.order < MIN_ORDER:
            raise ValueError(f"the curve's order must be {MIN_ORDER} or more, got {curve.order}")
        self.field, self.curve, self.one = field, curve, field.value(1)

    def multiple(self, digits: Value, x: Value, y: Value) -> Projective:
        """Four doublings and an addition for each window, from the top."""
        xs, ys, z = self.odd_multiples(x, y)
        zz = z * z
        zzz = zz * z
        digit = window(digits, _windows(self.curve) - 1)
        total = Jacobian(digit.pick(xs), digit.signed(digit.pick(ys)), z)
        for index in reversed(range(_windows(self.curve) - 1)):
            for _ in range(WINDOW):
                total = self.double(total)
            digit = window(digits, index)
            if index:
                total = self.add(total, digit, digit.pick(xs), digit.pick(ys), (z, zz, zzz))
        last = Jacobian(digit.pick(xs), digit.signed(digit.pick(ys)), z)
        return self.add_any(self.projective(total), self.projective(last))

    def multiple_of_generator(self, digits: Value) -> Projective:
        """An addition for each window, from tables that stream in with the program."""

        def entry(index: int) -> tuple[Digit, Operand, Operand]:
            digit, points = window(digits, index), _generator_multiples(self.curve)[index]
            xs, ys = (tuple(map(self.field.constant, column)) for column in zip(*points))
            return digit, digit.pick(xs), digit.pick(ys)

        def in_registers(index: int) -> tuple[Value, Value, Value]:
            digit, x, y = entry(index)
            return self.one * x, digit.signed(self.one * y), self.one

        total, last = Jacobian(*in_registers(0)), _windows(self.curve) - 1
        for index in range(1, last):
            total = self.add(total, *entry(index))
        return self.add_any(self.projective(total), Projective(*in_registers(last)))

    def odd_multiples(
        self, x: Value, y: Value
    ) -> tuple[tuple[Value, ...], tuple[Value, ...], Value]:
        """Return the x and the y of P, 3P, ..., 15P over one z, and that z.

        Meloni's addition takes two points with the same z, and gives 2P the sum's z on the way.
        """
        step_x, step_y, z = self.double(Jacobian(x, y, self.one))
        points, ratios = [self.scaled(x, y, z)], []
        for _ in range(ENTRIES - 1):
            x, y = points[-1]
            h, r = x - step_x, y - step_y
            hh = h * h
            step_x, other = step_x * hh, x * hh
            step_y = step_y * (other - step_x)
            x = r * r - step_x - other
            points.append((x, r * (step_x - x) - step_y))
            ratios.append(h)
        ratio = self.one
        table = [(points[-1][0] * ratio, points[-1][1] * ratio)]
        for point, h in zip(points[-2::-1], ratios[::-1]):
            ratio = ratio * h
            table.insert(0, self.scaled(*point, ratio))
        xs, ys = zip(*table)
        return xs, ys, z * ratio

    @staticmethod
    def scaled(x: Value, y: Value, ratio: Operand) -> tuple[Value, Value]:
        """The same point over a z that is ``ratio`` times as large."""
        square = ratio * ratio
        return x * square, y * (square * ratio)

    def double(self, point: Jacobian) -> Jacobian:
        """8 products where a = -3, 7 where a = 0, and otherwise 10."""
        x, y, z = point
        a, p = self.curve.a % self.curve.p, self.curve.p
        # The slope is (3 x^2 + a z^4) / 2, over y z.
        if a == 0:
            third = x * x
        elif a == p - 3:
            zz = z * z
            third = (x - zz) * (x + zz)
        else:
            zz = z * z
            third = x * x + zz * zz * self.field.constant(a * pow(3, -1, p))
        slope = third.plus_half(third)
        z3, yy = y * z, y * y
        # Steps claim slots in the order written, and this order leaves the fewest empty.
        xyy, square, yyyy = x * yy, slope * slope, yy * yy
        x3 = square - (xyy + xyy)
        return Jacobian(x3, slope * (xyy - x3) - yyyy, z3)

    def add(
        self,
        point: Jacobian,
        digit: Digit,
        x: Operand,
        y: Operand,
        z_powers: tuple[Value, Value, Value] | None = None,
    ) -> Jacobian:
        """Add (x, y) with the digit's sign: 11 products, or 14 if it has a z, z^2 and z^3.

        Wrong if the two points are equal or opposite.
        """
        x1, y1, z1 = point
        zz = z1 * z1
        x2, y2 = zz * x, digit.signed(zz * z1 * y)
        if z_powers:
            z1, x1, y1 = z1 * z_powers[0], x1 * z_powers[1], y1 * z_powers[2]
        h, r = x2 - x1, y2 - y1
        hh, z3 = h * h, z1 * h
        v, hhh = x1 * hh, h * hh
        x3 = r * r - (v + v) - hhh
        return Jacobian(x3, r * (v - x3) - y1 * hhh, z3)

    def add_any(self, first: Projective, second: Projective) -> Projective:
        """The complete law of Renes, Costello and Batina: right for every pair of points."""
        (x1, y1, z1), (x2, y2, z2) = first, second
        a, b3 = self.field.constant(self.curve.a), self.field.constant(3 * self.curve.b)
        xx, yy, zz = x1 * x2, y1 * y2, z1 * z2
        xy, xz, yz = x1 * y2 + y1 * x2, x1 * z2 + z1 * x2, y1 * z2 + z1 * y2
        azz, shift = zz * a, xz * a + zz * b3
        below, above = yy - shift, yy + shift
        slope, rest = xx + xx + xx + azz, (xx - azz) * a + xz * b3
        return Projective(
            xy * below - yz * rest, slope * rest + above * below, yz * above + xy * slope
        )

    @staticmethod
    def projective(point: Jacobian) -> Projective:
        x, y, z = point
        return Projective(x * z, y, z * z * z)

    def output(self, point: Projective) -> None:
        field = self.field
        inverse = field.inverse(point.z)
        field.program.output(field.leave(point.x * inverse), field.leave(point.y * inverse))
