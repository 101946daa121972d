"""An export's FuseSoC core file."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from .. import __version__
from ..overlay import Overlay
from ..tools.rtl import TOP
from . import vectors

FILE = f"{TOP}.core"

_CORE = """\
CAPI=2:
name: pynq_pqc:overlays:{name}:{version}
description: {description}

filesets:
  rtl:
    file_type: systemVerilogSource
    files:
{sources}
      - {wrapper}: {{file_type: verilogSource}}
{testbench_files}
targets:
  default:
    filesets: [rtl]
    toplevel: {top}
  lint:
    filesets: [rtl]
    toplevel: {top}
    default_tool: verilator
    tools:
      verilator: {{mode: lint-only, verilator_options: [-Wall]}}
{testbench_target}"""

_TESTBENCH_FILES = f"""\
  testbench:
    files:
      - pqc_tb.sv: {{file_type: systemVerilogSource}}
      - {vectors.FILE}: {{file_type: user, copyto: {vectors.FILE}}}
"""

_TESTBENCH_TARGET = """\
  sim:
    filesets: [rtl, testbench]
    toplevel: pqc_tb
    default_tool: verilator
    tools:
      verilator:
        mode: binary
        verilator_options: [--unroll-count 1024, --output-split-cfuncs 1000]
        make_options: [OPT_FAST=-O0, OPT_GLOBAL=-O0]
      icarus: {iverilog_options: [-g2012]}
"""


def describe(overlay: Overlay, sources: Sequence[str], wrapper: str, testbench: bool) -> str:
    """Return the core file for these sources, with a ``sim`` target if there is a testbench."""
    description = overlay.description or f"The cores {', '.join(overlay.cores)}"
    return _CORE.format(
        # The name is a file's stem, and FuseSoC makes folders and commands of it.
        name=re.sub(r"\W", "_", overlay.name, flags=re.ASCII),
        version=__version__,
        description=json.dumps(description, ensure_ascii=False),
        sources="\n".join(f"      - {name}" for name in sources),
        wrapper=wrapper,
        top=TOP,
        testbench_files=_TESTBENCH_FILES if testbench else "",
        testbench_target=_TESTBENCH_TARGET if testbench else "",
    )
