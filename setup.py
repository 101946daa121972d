"""Ships hw/, overlays/ and notebooks/ as pynq_pqc/data/. The rest is in pyproject.toml."""

import shutil
from pathlib import Path

import setuptools
from setuptools import setup
from setuptools.command.build_py import build_py

# On a PYNQ image the system's old setuptools leaks into pip's isolated build. It ignores
# pyproject.toml, and would install an empty package named UNKNOWN.
if int(setuptools.__version__.split(".")[0]) < 77:
    raise SystemExit(
        f"pynq_pqc needs setuptools 77 or later to build, and this is {setuptools.__version__}. "
        "For a PYNQ board, run `make wheels` on another computer, copy dist/board over, and run "
        "`pip install --no-index --find-links board pynq_pqc`. Elsewhere, upgrade setuptools."
    )

ROOT = Path(__file__).parent
DATA = ("hw", "overlays", "notebooks")
IGNORED = shutil.ignore_patterns(".*", "__pycache__", "shell_prove", "shell_cover", "shell_trace")


class BuildWithData(build_py):
    def run(self):
        # An editable install reads the folders in the checkout.
        if self.editable_mode:
            return super().run()
        # An earlier build may hold files that have since been deleted.
        package = Path(self.build_lib, "pynq_pqc")
        shutil.rmtree(package, ignore_errors=True)
        for name in DATA:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, package / "data" / name, ignore=IGNORED)
        # Every export carries it.
        shutil.copy(ROOT / "LICENSE", package / "data")
        return super().run()


setup(cmdclass={"build_py": BuildWithData})
