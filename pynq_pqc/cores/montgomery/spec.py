"""The ``montgomery`` core's RTL and parameters."""

from __future__ import annotations

from ...registry import Choice, CoreSpec, Integer, Parameters

MAX_WIDTH = 512
_MIN_DEEP_WIDTH = 96

# What the ``ecc`` core builds on too.
MULTIPLIER_SOURCES = (
    *(f"common/pqc_{name}.sv" for name in ("ram", "stream_check", "fifo", "width_converter")),
    *(
        f"montgomery/montgomery_{name}.sv"
        for name in (
            *("pkg", "cascade", "product", "carry", "combine", "cross", "quarters", "karatsuba"),
            *("adder", "pipeline", "slots", "operand", "replies", "bits"),
        )
    ),
)
MULTIPLIER_PARAMETERS = (
    Integer("width", 256, 32, MAX_WIDTH),
    Choice("split", "four", ("four", "deep")),
)


def check_multiplier(values: Parameters) -> None:
    width = values["width"]
    if width % 16:
        raise ValueError(f"width must be a multiple of 16, got {width}")
    if values["split"] == "deep" and width < _MIN_DEEP_WIDTH:
        raise ValueError(f"the deep split needs a width of {_MIN_DEEP_WIDTH} or more, got {width}")


SPEC = CoreSpec(
    module="montgomery_core",
    sources=(
        *MULTIPLIER_SOURCES,
        "montgomery/montgomery_power.sv",
        "montgomery/montgomery_core.sv",
    ),
    parameters=MULTIPLIER_PARAMETERS,
    check=check_multiplier,
)
