"""Puts every wheel that a PYNQ board needs in one folder, for `pip install --no-index`."""

import argparse
import subprocess
import sys
from pathlib import Path

import tomli
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parent.parent
# A PYNQ 3 image. Its own NumPy stays, and the other requirements are pure Python on any board.
BOARD = {"python_version": "3.10", "platform_machine": "armv7l"}


def requirements():
    """pip would evaluate the markers for this machine, so they are evaluated here."""
    project = tomli.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return [
        f"{each.name}{each.specifier}"
        for each in map(Requirement, project["dependencies"])
        if each.name != "numpy" and (not each.marker or each.marker.evaluate(BOARD))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist" / "board")
    folder = parser.parse_args().folder.expanduser()
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    pure = ["--only-binary=:all:", "--platform=any", f"--python-version={BOARD['python_version']}"]
    for command in (
        [*pip, "download", *pure, "--dest", folder, *requirements()],
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, ROOT],
    ):
        if status := subprocess.run(command, timeout=1200).returncode:
            return status
    print(f"Copy {folder} to the board, and run there, as root:")
    print(f"  pip install --no-index --find-links {folder.name} pynq_pqc")
    return 0


if __name__ == "__main__":
    sys.exit(main())
