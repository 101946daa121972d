"""The standard curves, from FIPS 186, SEC 2 and RFC 5639. Each has prime order."""

from __future__ import annotations

from dataclasses import dataclass

from ...errors import plain_name, unknown_set
from ...reference.ecc import Point, Weierstrass


@dataclass(frozen=True)
class NamedCurve(Weierstrass):
    name: str
    generator: Point
    order: int
    aliases: tuple[str, ...]

    @property
    def bits(self) -> int:
        """The width of a core that holds both coordinates and scalars."""
        return max(self.p, self.order).bit_length()

    @property
    def coordinate_bytes(self) -> int:
        return (self.p.bit_length() + 7) // 8

    @property
    def scalar_bytes(self) -> int:
        return (self.order.bit_length() + 7) // 8


CURVES = (
    NamedCurve(
        p=2**192 - 2**64 - 1,
        a=-3,
        b=0x64210519E59C80E70FA7E9AB72243049FEB8DEECC146B9B1,
        name="P-192",
        generator=(
            0x188DA80EB03090F67CBF20EB43A18800F4FF0AFD82FF1012,
            0x7192B95FFC8DA78631011ED6B24CDD573F977A11E794811,
        ),
        order=0xFFFFFFFFFFFFFFFFFFFFFFFF99DEF836146BC9B1B4D22831,
        aliases=("secp192r1", "prime192v1", "nistp192", "NIST192p"),
    ),
    NamedCurve(
        p=2**224 - 2**96 + 1,
        a=-3,
        b=0xB4050A850C04B3ABF54132565044B0B7D7BFD8BA270B39432355FFB4,
        name="P-224",
        generator=(
            0xB70E0CBD6BB4BF7F321390B94A03C1D356C21122343280D6115C1D21,
            0xBD376388B5F723FB4C22DFE6CD4375A05A07476444D5819985007E34,
        ),
        order=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFF16A2E0B8F03E13DD29455C5C2A3D,
        aliases=("secp224r1", "nistp224", "NIST224p"),
    ),
    NamedCurve(
        p=2**256 - 2**224 + 2**192 + 2**96 - 1,
        a=-3,
        b=0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B,
        name="P-256",
        generator=(
            0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
            0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
        ),
        order=0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551,
        aliases=("secp256r1", "prime256v1", "nistp256", "NIST256p"),
    ),
    NamedCurve(
        p=2**384 - 2**128 - 2**96 + 2**32 - 1,
        a=-3,
        b=int(
            "B3312FA7E23EE7E4988E056BE3F82D19181D9C6EFE814112"
            "0314088F5013875AC656398D8A2ED19D2A85C8EDD3EC2AEF",
            16,
        ),
        name="P-384",
        generator=(
            int(
                "AA87CA22BE8B05378EB1C71EF320AD746E1D3B628BA79B98"
                "59F741E082542A385502F25DBF55296C3A545E3872760AB7",
                16,
            ),
            int(
                "3617DE4A96262C6F5D9E98BF9292DC29F8F41DBD289A147C"
                "E9DA3113B5F0B8C00A60B1CE1D7E819D7A431D7C90EA0E5F",
                16,
            ),
        ),
        order=int(
            "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"
            "C7634D81F4372DDF581A0DB248B0A77AECEC196ACCC52973",
            16,
        ),
        aliases=("secp384r1", "nistp384", "NIST384p"),
    ),
    NamedCurve(
        p=2**521 - 1,
        a=-3,
        b=int(
            "0051953EB9618E1C9A1F929A21A0B68540EEA2DA725B99B315F3B8B489918EF109"
            "E156193951EC7E937B1652C0BD3BB1BF073573DF883D2C34F1EF451FD46B503F00",
            16,
        ),
        name="P-521",
        generator=(
            int(
                "00C6858E06B70404E9CD9E3ECB662395B4429C648139053FB521F828AF606B4D3D"
                "BAA14B5E77EFE75928FE1DC127A2FFA8DE3348B3C1856A429BF97E7E31C2E5BD66",
                16,
            ),
            int(
                "011839296A789A3BC0045C8A5FB42C7D1BD998F54449579B446817AFBD17273E66"
                "2C97EE72995EF42640C550B9013FAD0761353C7086A272C24088BE94769FD16650",
                16,
            ),
        ),
        order=int(
            "01FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"
            "FA51868783BF2F966B7FCC0148F709A5D03BB5C9B8899C47AEBB6FB71E91386409",
            16,
        ),
        aliases=("secp521r1", "nistp521", "NIST521p"),
    ),
    NamedCurve(
        p=2**256 - 2**32 - 977,
        a=0,
        b=7,
        name="secp256k1",
        generator=(
            0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,
            0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,
        ),
        order=0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141,
        aliases=("K-256", "P-256K"),
    ),
    NamedCurve(
        p=0xA9FB57DBA1EEA9BC3E660A909D838D726E3BF623D52620282013481D1F6E5377,
        a=0x7D5A0975FC2C3057EEF67530417AFFE7FB8055C126DC5C6CE94A4B44F330B5D9,
        b=0x26DC5C6CE94A4B44F330B5D9BBD77CBF958416295CF7E1CE6BCCDC18FF8C07B6,
        name="brainpoolP256r1",
        generator=(
            0x8BD2AEB9CB7E57CB2C4B482FFC81B7AFB9DE27E1E3BD23C23A4453BD9ACE3262,
            0x547EF835C3DAC4FD97F8461A14611DC9C27745132DED8E545C1D54C72F046997,
        ),
        order=0xA9FB57DBA1EEA9BC3E660A909D838D718C397AA3B561A6F7901E0E82974856A7,
        aliases=("BP-256",),
    ),
)


def named_curve(name: str) -> NamedCurve:
    """Find a curve by any of its names, in any letter case and with or without separators.

    >>> named_curve("p256").name, named_curve("SECP384R1").name
    ('P-256', 'P-384')
    """
    if not isinstance(name, str):
        raise TypeError(f"a curve is given by its name, such as 'P-256', got {type(name).__name__}")
    for curve in CURVES:
        if plain_name(name) in map(plain_name, (curve.name, *curve.aliases)):
            return curve
    if plain_name(name) in ("x25519", "curve25519"):
        raise ValueError(f"{name!r} has a class of its own: use schemes.X25519()")
    raise ValueError(unknown_set("curve", name, [curve.name for curve in CURVES]))
