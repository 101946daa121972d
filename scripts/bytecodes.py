"""Counts the Python bytecodes that a call executes."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any


def count_bytecodes(call: Callable[[], object], outside: tuple[str, ...] = ()) -> int:
    """Leave out what runs in the files named ``outside``, and all that they call."""
    total = 0

    def step(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal total
        total += event == "opcode"
        return step

    def enter(frame: FrameType, event: str, argument: object) -> Any:
        caller: FrameType | None = frame
        while caller:
            if caller.f_code.co_filename.endswith(outside):
                return None
            caller = caller.f_back
        frame.f_trace_opcodes = True
        return step

    # Python 3.12 reports opcodes only if some frame asked for them before tracing began.
    sys._getframe().f_trace_opcodes = True
    previous = sys.gettrace()
    sys.settrace(enter)
    try:
        call()
    finally:
        sys.settrace(previous)
    return total
