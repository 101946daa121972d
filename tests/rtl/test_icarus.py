"""The RTL under Icarus Verilog, whose registers start unknown. The lint's rules for it."""

import random
import re
import shutil
import subprocess

import pytest
from support import BENCHES, CORES, VARIANTS, custom, small

from pynq_pqc import Accelerator, load_overlay, shipped_overlays
from pynq_pqc.cores import core_checks
from pynq_pqc.tools import rtl
from pynq_pqc.tools.vivado_lint import ICARUS_RULES, lint

BENCH = "icarus_bench"
QUICK = ("gf2", "kyber", "montgomery", "he", "saber")
SETTINGS = [
    ("gf2", dict(small("gf2_toom").cores["gf2"])),
    ("kyber", {"architecture": "stream", "butterflies": 2}),
    ("kyber", {"architecture": "compact", "multiplier": "rom"}),
    ("kyber", {"architecture": "compact", "multiplier": "square"}),
    ("montgomery", {"width": 256}),
    ("he", {"width": 96, "max_n": 32, "subtrees": 9, "leaf_size": 4}),
    ("saber", {"kernel_levels": 4}),
]
# For each rule, a module's body that Icarus refuses, and the same in a form that it takes.
EXAMPLES = [
    ("keyed-pattern", "always_comb pair = '{x: a[0], y: 0};", "always_comb pair = {a[0], 1'b0};"),
    ("inside", "assign y = a inside {1, 2};", "assign y = a == 1 || a == 2;"),
    ("packed-parameter", "localparam logic [1:0][1:0] P = 1;", "localparam logic [3:0] P = 1;"),
    ("enum-choice", "always_comb e = a ? A : B;", "always_comb e = e_t'(a ? A : B);"),
    ("array-copy", "logic p[1], q[1]; assign p = q;", "logic r[2]; assign r = row;"),
    ("array-copy", "logic rows[2][2]; s u (rows[0]);", "s u (row);"),
    ("nested-select", "always_comb y = grid[a][0];", "always_comb y = grid[1][a];"),
]


def example(body):
    text = f"""module s (input wire r[2]); endmodule
    module t (input wire [1:0] a, output logic y);
      typedef enum logic {{A, B}} e_t;
      e_t e;
      struct packed {{logic x, y;}} pair;
      logic row[2];
      logic [3:0][3:0] grid;
      {body}
    endmodule"""
    return {"t.sv": text}


def run(*command, folder=None):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    # Icarus says this, harmlessly, of nearly every always_comb.
    errors = [line for line in done.stderr.splitlines() if "sorry: constant selects" not in line]
    assert done.returncode == 0 and "implicit definition" not in done.stderr, "\n".join(errors)
    return done.stdout


@pytest.fixture(scope="module")
def icarus():
    if not shutil.which("iverilog") or int(re.search(r"\d+", run("iverilog", "-V"))[0]) < 13:
        pytest.skip("needs Icarus Verilog 13 on PATH")


def build(overlay, folder, **parameters):
    bench = {f"{BENCH}.sv": (BENCHES / f"{BENCH}.sv").read_text()}
    rtl.write_sources({**rtl.sources(overlay), **bench}, folder)
    overrides = [f"-P{BENCH}.{name}={value}" for name, value in parameters.items()]
    run("iverilog", "-g2012", "-Wimplicit", "-s", BENCH, *overrides, "-f", "files.f", folder=folder)


def check_a_sample(overlay, core, folder):
    """Compare the reply with the reference's, and its cycles with Verilator's."""
    rng = random.Random(0)
    transfer, expected = core_checks(core).sample(overlay.cores[core], rng, rng)
    with Accelerator(overlay, "sim") as verilated:
        cycles = verilated.exchange(transfer).cycles
    build(overlay, folder, Words=len(transfer.words), MaxCycles=cycles + 100)
    (folder / "request.hex").write_text("".join(f"{word:016x}\n" for word in transfer.words))
    log = run("vvp", "-n", "a.out", folder=folder)
    assert "ERROR" not in log, log
    reply = re.findall(r"^reply (\w+)", log, flags=re.MULTILINE)
    assert reply[:-2] == [f"{word:016x}" for word in expected]
    assert reply[-2].startswith("51540000") and int(reply[-1], 16) == cycles


@pytest.mark.parametrize(
    "core", [pytest.param(core, marks=[pytest.mark.slow] * (core not in QUICK)) for core in CORES]
)
def test_every_core_gives_the_references_replies(icarus, core, tmp_path):
    check_a_sample(small(core), core, tmp_path)


@pytest.mark.parametrize("setting", [*CORES, *VARIANTS])
def test_no_name_becomes_a_floating_wire(icarus, setting, tmp_path):
    """Icarus makes one of a genvar or an imported name that a port connection computes with."""
    build(small(setting), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(("core", "parameters"), SETTINGS, ids=str)
def test_the_parts_that_small_settings_leave_out(icarus, core, parameters, tmp_path):
    check_a_sample(custom(core, **parameters), core, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    # Icarus takes many minutes over the thousands of gates in a wide GF(2) multiplier.
    "name",
    [name for name in shipped_overlays() if "gf2" not in load_overlay(name).cores],
)
def test_an_overlay_compiles(icarus, name, tmp_path):
    build(load_overlay(name), tmp_path)


@pytest.mark.parametrize(("rule", "refused", "taken"), EXAMPLES, ids=[each[0] for each in EXAMPLES])
def test_the_lint_finds_what_icarus_refuses(rule, refused, taken):
    assert {each.rule for each in lint(example(refused), "t", icarus=True)} == {rule}
    assert lint(example(refused), "t") == lint(example(taken), "t", icarus=True) == []


def test_every_rule_has_an_example():
    assert {each[0] for each in EXAMPLES} == set(ICARUS_RULES)


@pytest.mark.parametrize(("rule", "refused", "taken"), EXAMPLES, ids=[each[0] for each in EXAMPLES])
def test_icarus_agrees_with_the_lint(icarus, rule, refused, taken, tmp_path):
    command = ("iverilog", "-g2012", "-s", "t", "t.sv")
    rtl.write_sources(example(taken), tmp_path)
    run(*command, folder=tmp_path)
    rtl.write_sources(example(refused), tmp_path)
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60).returncode
