"""``pynq-pqc export``."""

from __future__ import annotations

import argparse

from .. import written
from ..overlay import load_overlay
from ..paths import user_path
from ..tools import rtl
from .options import OVERLAY_HELP, add_overwrite


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overlay", help=OVERLAY_HELP)
    parser.add_argument("dir", type=user_path, help="the folder to write; it is made if need be")
    add_overwrite(parser)


def run(args: argparse.Namespace) -> int:
    sources = rtl.sources(load_overlay(args.overlay))
    written.write_texts(rtl.source_files(sources, args.dir), args.overwrite)
    print(f"wrote {len(sources)} files, top module {rtl.TOP}, listed in {args.dir / 'files.f'}")
    return 0
