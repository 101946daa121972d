"""The RTL and the parameters of core ``saber_processor``."""

from ...registry import CoreSpec, Integer
from ..saber.spec import ENGINE

_MODULES = (
    *("processor_pkg", "keccak_round", "shake", "unpack", "pack", "sampler"),
    *("decoder", "loader", "encoder", "processor"),
)

SPEC = CoreSpec(
    module="saber_processor",
    sources=(*ENGINE, *(f"saber_processor/saber_{name}.sv" for name in _MODULES)),
    parameters=(Integer("kernel_levels", 4, 3, 4),),
)
