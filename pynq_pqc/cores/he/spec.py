"""The he core's RTL and parameters."""

from __future__ import annotations

from ...registry import CoreSpec, Integer, Parameters

# The number of parallel subtrees, and the blocks into which they cut a leaf.
BLOCKS = {1: 1, 3: 2, 9: 4, 27: 8}

_COMMON = ("ram", "skid", "delay", "stream_check", "width_converter")
_MODULES = (
    *("pkg", "stagger", "add", "ram", "mul"),
    *("split", "evaluate", "interpolate", "accumulate", "leaf", "combine", "tree", "walk"),
    *("operands", "results", "mod_sub", "barrett", "fold", "reply", "command", "core"),
)


def _check(values: Parameters) -> None:
    subtrees, size = values["subtrees"], values["leaf_size"]
    if subtrees not in BLOCKS:
        raise ValueError(f"subtrees must be 1, 3, 9 or 27, got {subtrees}")
    blocks = BLOCKS[subtrees]
    legal = [each for each in (2, 4, 8, 16) if each >= blocks and each * blocks >= 4]
    if size not in legal:
        raise ValueError(f"with subtrees = {subtrees}, leaf_size must be in {legal}, got {size}")


def tree_cycles(parameters: Parameters, n: int) -> int:
    """Return the cycles for which one product of ``n`` coefficients occupies the multipliers.

    >>> tree_cycles({"subtrees": 9, "leaf_size": 4}, 512)
    3888
    """
    size: int = parameters["leaf_size"]
    levels = ((n - 1) // (size * BLOCKS[parameters["subtrees"]])).bit_length()
    return int(3**levels) * size * size


SPEC = CoreSpec(
    module="he_core",
    sources=(
        *(f"common/pqc_{name}.sv" for name in _COMMON),
        *(f"he/he_{name}.sv" for name in _MODULES),
    ),
    parameters=(
        Integer("width", 64, 8, 256),
        Integer("max_n", 2048, 1, 8192),
        Integer("subtrees", 9, 1, 27),
        Integer("leaf_size", 4, 2, 16),
    ),
    check=_check,
)
