"""The ring sizes of LEDAcrypt (round 2), BIKE and HQC."""

from __future__ import annotations

from typing import Any

from ...errors import plain_name, unknown_set
from ...operands import as_int

# p by (category, n0), as in the published test vectors.
LEDACRYPT = {
    (1, 2): 14939,
    (1, 3): 8269,
    (1, 4): 7547,
    (3, 2): 25693,
    (3, 3): 16067,
    (3, 4): 14341,
    (5, 2): 36877,
    (5, 3): 27437,
    (5, 4): 22691,
}
LEDACRYPT_SIZES = tuple(sorted(LEDACRYPT.values()))
BIKE = {1: 12323, 3: 24659, 5: 40973}
HQC = {1: 17669, 3: 35851, 5: 57637}

PRESETS = {
    **{f"ledacrypt_{category}_{n0}": p for (category, n0), p in LEDACRYPT.items()},
    **{f"bike_{level}": p for level, p in BIKE.items()},
    **{f"hqc_{level}": p for level, p in HQC.items()},
}
# Other libraries name BIKE's sets by level, and HQC's by bits of security.
_SPELLINGS = {
    **{plain_name(name): p for name, p in PRESETS.items()},
    **{f"bike{word}{level}": p for level, p in BIKE.items() for word in ("l", "level")},
    **{f"hqc{96 + 32 * level}": p for level, p in HQC.items()},
}


def checked_p(p: Any) -> int:
    """Return a ring size that a caller gave as a number."""
    if (size := as_int("p", p)) < 2:
        raise ValueError(f"p must be at least 2, got {size}")
    return size


def ledacrypt_p(category: Any, n0: Any) -> int:
    """Return p for a LEDAcrypt security category and number of circulant blocks."""
    key = (as_int("category", category), as_int("n0", n0))
    if key not in LEDACRYPT:
        raise ValueError(f"category must be 1, 3 or 5 and n0 2, 3 or 4, got {category} and {n0}")
    return LEDACRYPT[key]


def ring_size(p: Any, category: Any, n0: Any, preset: Any) -> int:
    """Return the p that exactly one of ``p``, ``category`` with ``n0``, or ``preset`` names.

    >>> ring_size(None, None, None, "BIKE-L1"), ring_size(None, 1, 4, None)
    (12323, 7547)
    """
    by_category = category is not None or n0 is not None
    if (p is not None) + by_category + (preset is not None) != 1:
        raise ValueError("give exactly one of p=, category= with n0=, or preset=")
    if by_category:
        if category is None or n0 is None:
            raise ValueError("give category= (1, 3 or 5) and n0= (2, 3 or 4) together")
        return ledacrypt_p(category, n0)
    if preset is not None:
        if (size := _SPELLINGS.get(plain_name(str(preset)))) is None:
            raise ValueError(unknown_set("preset", preset, PRESETS))
        return size
    if isinstance(p, str) and plain_name(p) in _SPELLINGS:
        raise TypeError(f"p must be an integer, got str; a name goes in preset={p!r}")
    return checked_p(p)
