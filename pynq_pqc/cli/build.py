"""``pynq-pqc build``."""

from __future__ import annotations

import argparse
import json
import shlex
from dataclasses import asdict

from ..errors import ToolError
from ..overlay import Overlay, load_overlay
from ..paths import data_dir, user_path
from ..progress import say
from ..report import Cell, Table
from ..tools import area, vivado, vivado_project
from ..tools.boards import ROUNDING_MHZ, Board, check_part, load_board, shipped_boards
from ..tools.vivado_fit import check_fit
from ..tools.vivado_project import Project
from .options import OVERLAY_HELP, add_json, add_overwrite

_LABELS = {"lut": "LUT", "ff": "FF", "bram36": "BRAM36", "dsp": "DSP"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overlay", help=OVERLAY_HELP)
    parser.add_argument("--board", help=f"{_board_names()}, or a board file")
    parser.add_argument("--part", help="a Vivado part, for --out-of-context")
    parser.add_argument(
        "--out-of-context",
        action="store_true",
        help="route pqc_top alone, for its area and timing; makes no bitstream",
    )
    parser.add_argument("--mhz", type=float, help="the clock, instead of the overlay's")
    parser.add_argument(
        "-o", "--output", type=user_path, metavar="DIR", help="default: build/OVERLAY-BOARD"
    )
    parser.add_argument("--force", action="store_true", help="skip the check that the design fits")
    parser.add_argument(
        "--project-only", action="store_true", help="write the folder without running Vivado"
    )
    add_overwrite(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    overlay, target = load_overlay(args.overlay), _target(args)
    project = vivado_project.plan(overlay, target, args.mhz, args.output)
    vivado_project.check(project, args.overwrite)
    program = None if args.project_only else vivado.find_vivado()
    if project.board and not args.force:
        check_fit(overlay, project.board)
    wanted, clock = args.mhz or overlay.clock_mhz, project.overlay.clock_mhz
    if project.board and clock < wanted - ROUNDING_MHZ:
        say(f"the {project.board.title} runs at {clock:.2f} MHz, its nearest below {wanted:g} MHz")
    vivado_project.write(project, args.overwrite)
    result = None
    if program:
        say(f"running {program}, which takes ten minutes or more; see {project.folder}/vivado.log")
        result = vivado.run(project, program)
    if args.json:
        print(json.dumps(_summary(project, result), indent=2))
    elif result:
        print(_utilisation(overlay, project, result))
    else:
        print(_instructions(project, args.project_only))
    if result and result.failure:
        raise ToolError(result.failure + (". No bitstream was kept" if project.board else ""))
    if project.board and not args.json:
        print(f"\n{_next_step(project, project.board)}")
    return 0


def _board_names() -> str:
    return ", ".join(board.name for board in shipped_boards())


def _target(args: argparse.Namespace) -> Board | str:
    if args.board and args.part:
        raise ValueError("give --board or --part, not both")
    if args.part:
        if not args.out_of_context:
            raise ValueError("--part needs --out-of-context; a bitstream needs --board")
        return check_part(args.part)
    if not args.board:
        raise ValueError(f"give --board ({_board_names()}), or --part with --out-of-context")
    board = load_board(args.board)
    return board.part if args.out_of_context else board


def _summary(project: Project, result: vivado.Result | None) -> dict[str, object]:
    built = result is not None and not result.failure
    return {
        "overlay": project.overlay.name,
        "board": project.board and project.board.name,
        "part": project.part,
        "clock_mhz": project.overlay.clock_mhz,
        "folder": str(project.folder),
        "command": shlex.join(["vivado", *vivado.ARGUMENTS]),
        "files": [str(path) for path in project.products if built],
        "vivado": result and {**asdict(result), "max_mhz": result.max_mhz},
    }


def _utilisation(overlay: Overlay, project: Project, result: vivado.Result) -> str:
    estimate = area.recorded(overlay)
    rows: list[dict[str, Cell]] = [
        {
            "resource": label,
            "used": result.used.get(key),
            "available": result.available.get(key),
            "estimate": getattr(estimate, key, None),
        }
        for key, label in _LABELS.items()
    ]
    columns = {
        "resource": "Resource",
        "used": "Used",
        "available": "Available",
        "estimate": "Yosys estimate of pqc_top",
    }
    scope = "the whole design" if project.board else "pqc_top out of context"
    title = f"{overlay.name} on {project.part}: {scope}, routed by Vivado {result.version}"
    return (
        f"{Table(title, columns, rows).text()}\n\nSlack at {result.mhz:.2f} MHz: setup "
        f"{result.wns_ns:+.3f} ns, hold {result.whs_ns:+.3f} ns. "
        f"The worst path allows {result.max_mhz:.1f} MHz."
    )


def _instructions(project: Project, asked: bool) -> str:
    reason = "" if asked else "Vivado was not found, so nothing was built. "
    return (
        f"{reason}Wrote the project to {project.folder}.\n"
        "With Vivado 2022.1 or later, here or on a copy of the folder, run:\n"
        f"  cd {shlex.quote(str(project.folder))}\n  vivado {shlex.join(vivado.ARGUMENTS)}"
    )


def _next_step(project: Project, board: Board) -> str:
    files = shlex.join(map(str, project.products))
    overlay = project.overlay
    # An overlay file of the user's own must travel with its bitstream.
    own = overlay.path is not None and overlay.path.parent != data_dir("overlays")
    if not board.runs_pynq:
        name = shlex.quote(str(overlay.path)) if own else overlay.name
        return (
            f"Program the board with {files} (Vivado's Hardware Manager or openFPGALoader), "
            f"then check it:\n  pynq-pqc selftest {name} --backend uart"
        )
    name = shlex.quote(overlay.path.name) if own and overlay.path else overlay.name
    files += f" {shlex.quote(str(overlay.path))}" if own else ""
    login = "ubuntu@kria" if board.name == "kv260" else "xilinx@pynq"
    return (
        f"Copy the result to the board:\n  scp {files} {login}:\n"
        f"and check it there, as root (a Jupyter terminal is):\n  pynq-pqc selftest {name}"
    )
