"""The flows that turn an overlay into a bitstream. A board's file names its flow."""

from __future__ import annotations

from ..boards import Board
from .base import Flow, Routed
from .ecp5 import Ecp5Flow
from .vivado import VivadoFlow

__all__ = ["FLOWS", "Flow", "Routed", "flow_for"]

FLOWS: dict[str, type[Flow]] = {"vivado": VivadoFlow, "ecp5": Ecp5Flow}


def flow_for(board: Board | None) -> Flow:
    """Return a board's flow. Only Vivado builds for a bare part."""
    return FLOWS[board.flow if board else "vivado"]()
