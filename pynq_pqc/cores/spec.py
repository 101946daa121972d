"""Released names whose home is ``pynq_pqc.registry``."""

from ..registry import Choice, CoreSpec, Flag, Integer, Parameter, Parameters

__all__ = ["Choice", "CoreSpec", "Flag", "Integer", "Parameter", "Parameters"]
