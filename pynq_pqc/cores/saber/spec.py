"""The RTL and the parameters of core ``saber``."""

from ...registry import CoreSpec, Integer

_COMMON = ("ram", "delay", "stream_check", "fifo", "width_converter")
_ENGINE_MODULES = (
    *("pkg", "delay", "steps", "queue", "buffer", "preadd", "split", "merge", "kernel"),
    *("interpolate", "overlap", "karatsuba", "accumulator", "engine"),
)
# What the multiplier and the processor share.
ENGINE = (
    *(f"common/pqc_{name}.sv" for name in _COMMON),
    *(f"saber/saber_{name}.sv" for name in _ENGINE_MODULES),
)

SPEC = CoreSpec(
    module="saber_core",
    sources=(*ENGINE, "saber/saber_core.sv"),
    parameters=(Integer("kernel_levels", 4, 2, 4),),
)
