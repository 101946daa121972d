"""The RTL and the parameters of core ``saber_processor``."""

from ...registry import CoreSpec, Integer
from ..keccak import ROUND_SOURCES
from ..saber.spec import ENGINE

_MODULES = (
    *("processor_pkg", "shake", "unpack", "pack", "sampler"),
    *("decoder", "loader", "encoder", "processor"),
)

SPEC = CoreSpec(
    module="saber_processor",
    sources=(*ENGINE, *ROUND_SOURCES, *(f"saber_processor/saber_{name}.sv" for name in _MODULES)),
    parameters=(Integer("kernel_levels", 4, 3, 4),),
)
