"""The rule for output: replace only a file that the user named, or one of ours that is unchanged.

Each folder that a command writes to keeps the checksums of what it wrote.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

RECORD = ".pynq-pqc.json"
FLAG = "--overwrite"


def check_replaceable(paths: Iterable[Path]) -> None:
    """Raise ``ValueError`` unless each file is absent, or is as this package wrote it."""
    refuse([path for path in paths if os.path.lexists(path) and not _ours(path)])


def refuse(paths: list[Path]) -> None:
    """Raise the error for files that a command may not replace, if there are any."""
    if paths:
        more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        raise ValueError(
            f"this would replace {paths[0]}{more}, which pynq-pqc did not write or which changed "
            f"since. Nothing was written: choose another place, or pass {FLAG}"
        )


def remember(paths: Iterable[Path]) -> None:
    """Note files that were just written, so that a later command may replace them."""
    folders: dict[Path, dict[str, str]] = defaultdict(dict)
    for path in paths:
        folders[path.parent][path.name] = _checksum(path)
    for folder, checksums in folders.items():
        record = _record(folder) | checksums
        (folder / RECORD).write_text(json.dumps(record, indent=1, sort_keys=True) + "\n")


def check_texts(files: Mapping[Path, str]) -> None:
    """``check_replaceable``, but for the files that already hold their new text."""
    same = {path for path in files if path.is_file() and path.read_bytes() == files[path].encode()}
    check_replaceable(path for path in files if path not in same)


def write_texts(files: Mapping[Path, str], overwrite: bool = False) -> None:
    """Write all the files, or none if one may not be replaced."""
    if not overwrite:
        check_texts(files)
    done = []
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
            done.append(path)
    finally:
        remember(done)


def _ours(path: Path) -> bool:
    return path.is_file() and _record(path.parent).get(path.name) == _checksum(path)


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _record(folder: Path) -> dict[str, str]:
    """A record that is missing or damaged vouches for nothing."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / RECORD).read_bytes()))
    return {}
