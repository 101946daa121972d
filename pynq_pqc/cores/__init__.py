"""The cores.

Core ``name`` is the package ``pynq_pqc.cores.name``, with the modules ``spec``, ``driver`` and
``checks``. See docs/adding-a-core.md.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, cast

from ..registry import CORE_IDS, CoreSpec, Parameters, core_module, core_spec

if TYPE_CHECKING:
    import random
    from collections.abc import Iterator

    from ..accelerator import Accelerator
    from ..protocol import Transfer, Words

__all__ = ["CORE_IDS", "CoreChecks", "CoreSpec", "Parameters", "core_checks", "core_spec"]


class CoreChecks(Protocol):
    """What a core's ``checks`` module provides, for any legal parameters.

    It may also have ``known_answer(parameters)``, a ``sample`` that reads every table of constants,
    and ``scrub_within(parameters, max_words)``, for a DMA that is too short for ``scrub``.
    """

    def selftest(self, accelerator: Accelerator) -> Iterator[str]:
        """Check the core against its reference; yield each check's name once it has passed."""

    def sample(
        self, parameters: Parameters, shape: random.Random, values: random.Random
    ) -> tuple[Transfer, Words]:
        """Return a short valid transfer and the reply that the reference expects.

        ``shape`` draws the opcodes and sizes, ``values`` everything that must not affect cycles.
        """

    def scrub(self, parameters: Parameters) -> list[Transfer]:
        """Return transfers after which the core holds nothing of earlier operands."""


def core_checks(name: str) -> CoreChecks:
    """Return the ``checks`` module of core ``name``."""
    return cast(CoreChecks, core_module(name, "checks"))
