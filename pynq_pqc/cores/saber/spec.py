"""The RTL and the parameters of core ``saber``."""

from ...registry import CoreSpec, Integer

_ENGINE_MODULES = (
    *("pkg", "delay", "steps", "fifo", "queue", "buffer", "preadd", "split", "merge", "kernel"),
    *("interpolate", "overlap", "karatsuba", "accumulator", "engine"),
)
# What the multiplier and the processor share.
ENGINE = ("common/pqc_ram.sv", *(f"saber/saber_{name}.sv" for name in _ENGINE_MODULES))

SPEC = CoreSpec(
    module="saber_core",
    sources=(*ENGINE, "saber/saber_core.sv"),
    parameters=(Integer("kernel_levels", 4, 2, 4),),
)
