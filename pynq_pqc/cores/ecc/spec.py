"""The ``ecc`` core's RTL and parameters."""

from __future__ import annotations

from ...registry import CoreSpec
from ..montgomery.spec import MULTIPLIER_PARAMETERS, MULTIPLIER_SOURCES, check_multiplier

_PARTS = ("pkg", "program", "add", "datapath", "sequencer", "core")

SPEC = CoreSpec(
    module="ecc_core",
    sources=(*MULTIPLIER_SOURCES, *(f"ecc/ecc_{name}.sv" for name in _PARTS)),
    parameters=MULTIPLIER_PARAMETERS,
    check=check_multiplier,
)
