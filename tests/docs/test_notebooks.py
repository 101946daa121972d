"""The notebooks run, cell by cell twice over and on a stock board, and ship with their outputs."""

import re
import shutil

import nbformat
import notebook_stamps
import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from run_notebooks import FOLDER, LABEL, SKIPPED, execute, outputs, printed, store

from pynq_pqc.tools import rtl

PATHS = sorted(FOLDER.glob("*.ipynb"))
# Their stamps show that they ran on today's code, so a second run can wait for `make soak`.
LONG = ("7_design_space", "12_failure_rates")
# Hides what a board lacks, but for Verilator: the simulator stands in for the FPGA.
STOCK_BOARD = """
import sys
sys.modules.update(dict.fromkeys(
    ["cryptography", "flint", "galois", "gmpy2", "kyber_py", "pyslang", "vcdvcd"]
))
from pynq_pqc.tools import locate
locate.ctypes.util.find_library = lambda name: None
installed = locate.installed
locate.installed = lambda name, pattern: [] if name == "gf2x" else installed(name, pattern)
"""


def read(path):
    return nbformat.read(path, as_version=4)


def code(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def may_skip(path):
    return any(SKIPPED in cell.source for cell in code(read(path)))


def plots(notebook):
    return sum("image/png" in output.get("data", {}) for output in outputs(notebook))


def check_outputs(notebook):
    assert "simulated" in printed(notebook)
    assert plots(notebook) == sum(cell.source.count("plt.show()") for cell in code(notebook))
    assert not [output for output in outputs(notebook) if output.get("name") == "stderr"]


@pytest.mark.parametrize(
    "path", [pytest.param(p, id=p.stem, marks=[pytest.mark.slow] * (p.stem in LONG)) for p in PATHS]
)
def test_any_cell_can_be_run_twice(path):
    notebook = read(path)
    notebook.cells = [new_code_cell(cell.source) for cell in code(notebook) for _ in range(2)]
    execute(notebook)
    check_outputs(notebook)


@pytest.mark.parametrize(
    "path",
    [pytest.param(p, id=p.stem, marks=[] if may_skip(p) else [pytest.mark.slow]) for p in PATHS],
)
def test_a_stock_board_runs_what_it_can(path):
    notebook = read(path)
    notebook.cells.insert(0, new_code_cell(STOCK_BOARD))
    execute(notebook)
    assert "simulated" in printed(notebook)
    assert (SKIPPED in printed(notebook)) == may_skip(path)


def test_the_waveform_says_that_it_needs_verilator(monkeypatch):
    monkeypatch.setenv("PYNQ_PQC_VERILATOR", "none")
    execute(notebook := read(FOLDER / "10_waveform.ipynb"))
    assert printed(notebook).startswith(f"{SKIPPED} verilator")


def test_the_stored_outputs_are_whole_and_labelled():
    for notebook in map(read, PATHS):
        counts = [cell.execution_count for cell in code(notebook)]
        assert counts == list(range(1, len(counts) + 1)), "run `make notebooks`"
        check_outputs(notebook)
        assert LABEL in notebook.cells[0].source
        assert not re.search(f"{SKIPPED}|/(tmp|home|root)/", printed(notebook))
    assert sum(plots(read(path)) > 0 for path in PATHS) >= 5


@pytest.mark.parametrize(
    ("source", "error"), [("1 / 0", CellExecutionError), (f"print('{SKIPPED} x')", SystemExit)]
)
def test_an_incomplete_run_is_not_stored(source, error, tmp_path):
    path = tmp_path / "one.ipynb"
    nbformat.write(new_notebook(cells=[new_markdown_cell("# One"), new_code_cell(source)]), path)
    before = path.read_text()
    with pytest.raises(error):
        store(path)
    assert path.read_text() == before


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_the_stored_outputs_are_of_todays_code_and_rtl(path):
    assert not notebook_stamps.changes(read(path)), "run `make notebooks`"


def test_only_a_change_that_could_alter_an_output_makes_it_stale(tmp_path, monkeypatch):
    source = "import pynq_pqc\npynq_pqc.LedaMultiplier(7547, overlay='leda_small').multiply(3, 5)"
    path = tmp_path / "one.ipynb"
    nbformat.write(new_notebook(cells=[new_markdown_cell("# One"), new_code_cell(source)]), path)
    assert notebook_stamps.changes(read(path))
    store(path)
    notebook, sources = read(path), rtl.sources
    _, cell = notebook.cells
    assert cell.execution_count == cell.outputs[0].execution_count == 1

    package = shutil.copytree(notebook_stamps.PACKAGE, tmp_path / "package")
    monkeypatch.setattr(notebook_stamps, "PACKAGE", package)

    def append(module, text):
        with (package / module).open("a") as file:
            file.write(text)

    def edit_rtl(new):
        def edited(overlay):
            return {name: text.replace("endmodule", new) for name, text in sources(overlay).items()}

        monkeypatch.setattr(rtl, "sources", edited)

    cell.source += "  # a comment"
    append("cores/gf2/driver.py", '"""A docstring."""  # and a comment\n')
    append("schemes/saber.py", "unused = 1\n")
    edit_rtl("// a comment\nendmodule")
    assert notebook_stamps.changes(notebook) == []

    cell.source += "\nx = 1"
    append("cores/gf2/driver.py", "x = 1\n")
    edit_rtl("wire x;\nendmodule")
    assert notebook_stamps.changes(notebook) == ["its cells", "the package", "overlay leda_small"]
