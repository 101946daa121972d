"""The Kyber core's RTL and parameters. See docs/cores/kyber.md."""

from __future__ import annotations

from ...registry import Choice, CoreSpec, Flag, Integer, Parameters

_ARITHMETIC = "pkg mod_sub half_sub"
_STREAM = (
    "mul_dsp mul_table reduce_input reduce_product commutator twiddle forward_layer inverse_layer "
    "pipeline factor basemul products decoder ingress egress bypass stream"
)
_COMPACT = "mul_rom mul_square realign butterflies sequencer compact"
_MODULES = f"{_ARITHMETIC} {_STREAM} {_COMPACT} core".split()

# The streaming NTTs, which the ``mlkem`` core builds on too.
_PIPELINE = "mul_dsp mul_table commutator twiddle forward_layer inverse_layer pipeline"
PIPELINE_SOURCES = (
    "common/pqc_delay.sv",
    *(f"kyber/kyber_{name}.sv" for name in f"{_ARITHMETIC} {_PIPELINE}".split()),
)

_TABLE_LAYERS = Integer("table_layers", 2, 0, 5)
_MULTIPLIER = Choice("multiplier", "rom", ("rom", "square"))
_INVERSE = Flag("inverse", True)


def _check(values: Parameters) -> None:
    streaming = values["architecture"] == "stream"
    for foreign in (_MULTIPLIER, _INVERSE) if streaming else (_TABLE_LAYERS,):
        if values[foreign.name] != foreign.default:
            other = "compact" if streaming else "stream"
            raise ValueError(f'{foreign.name} applies only to architecture = "{other}"')


SPEC = CoreSpec(
    module="kyber_core",
    sources=(
        "common/pqc_ram.sv",
        "common/pqc_delay.sv",
        *(f"kyber/kyber_{name}.sv" for name in _MODULES),
    ),
    parameters=(
        Choice("architecture", "stream", ("stream", "compact")),
        Integer("butterflies", 2, 1, 2),
        _TABLE_LAYERS,
        _MULTIPLIER,
        _INVERSE,
    ),
    check=_check,
)
