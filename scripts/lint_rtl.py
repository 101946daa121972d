"""Runs `verilator --lint-only -Wall` on every shipped and small overlay, and on the UART tops."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pynq_pqc import ToolError, load_overlay, shipped_overlays
from pynq_pqc.tools import ecp5_top, rtl, uart_top, verilator

SMALL = Path(__file__).resolve().parent.parent / "tests" / "overlays"


def lint(label, sources, top):
    try:
        verilator.lint(sources, top)
    except ToolError as error:
        print(f"{label}: {error}", flush=True)
        return False
    print(f"{label}: clean", flush=True)
    return True


def main():
    overlays = map(load_overlay, [*shipped_overlays(), *sorted(SMALL.glob("small_*.toml"))])
    designs = [(overlay.name, rtl.sources(overlay), rtl.TOP) for overlay in overlays]
    designs.append((uart_top.TOP, uart_top.sources(load_overlay("leda_small")), uart_top.TOP))
    ecp5 = ecp5_top.sources(load_overlay(SMALL / "small_gf2.toml"), 25)
    designs.append((ecp5_top.TOP, ecp5, ecp5_top.TOP))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        clean = list(pool.map(lambda design: lint(*design), designs))
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
