"""A command replaces only a file that the user named, or that it wrote and is unchanged."""

import json
from pathlib import Path

import pytest

from pynq_pqc._support.report import Highlight, Report
from pynq_pqc._support.written import write_texts
from pynq_pqc.bench import page
from pynq_pqc.cli import bench, main

EXPLORE = "explore --p 521 --lut 2500"
BUILD = "build leda_small --board arty-a7-100t --project-only --force -o out"
CASES = [
    ("export leda_small out", "out/files.f"),
    ("export leda_small out", "out/pqc_top.sv"),
    ("export leda_small out --testbench", "out/vectors.txt"),
    ("export leda_small out --c-driver", "out/pqc.h"),
    (f"{EXPLORE} -o out/mine.toml", "out/mine.png"),
    (EXPLORE, "build/gf2_521_2500_lut.toml"),
    (BUILD, "out/constraints.xdc"),
    (BUILD, "out/rtl/gf2_core.sv"),
    (BUILD.replace("arty-a7-100t", "ulx3s-85f"), "out/pins.lpf"),
    ("bench all --out out", "out/results.md"),
    ("bench all --out out", "out/results/hqc.md"),
    ("bench he --update --out out", "out/results-paper.png"),
]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """An empty folder, and benchmarks and plots that take no time."""

    def report(name, _):
        return Report(name, highlights=[Highlight(name, "paper", "a win", 2.0)])

    def save(*arguments):
        (path,) = (each for each in arguments if isinstance(each, Path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("a picture")
        return path

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bench, "_report", report)
    monkeypatch.setattr(page, "_draw", save)
    monkeypatch.setattr(page, "_rtl", str)
    monkeypatch.setattr("pynq_pqc.explore.plot.save", save)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize(("command", "name"), CASES)
def test_a_users_file_stops_the_command(command, name, edited, capsys):
    file = Path(name)
    if edited:
        assert main(command.split()) == main(command.split()) == 0
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine")
    before = contents()
    assert main(command.split()) == 2
    error = capsys.readouterr().err
    assert name in error and "--overwrite" in error and contents() == before
    assert main([*command.split(), "--overwrite"]) == 0
    assert file.read_text() != "mine"


def test_its_own_and_named_files_are_replaced():
    assert main(["export", "leda_small", "out"]) == main(["export", "kyber", "out"]) == 0
    assert "kyber_core" in Path("out/pqc_top.sv").read_text()
    for name in ("a.toml", "b.png"):
        Path(name).write_text("mine")
    assert main([*EXPLORE.split(), "-o", "a.toml", "--plot", "b.png"]) == 0
    assert b"mine" not in contents().values()


def test_a_build_spares_a_bitstream_in_a_folder_that_it_did_not_make(capsys):
    Path("out").mkdir()
    Path("out/leda_small.bit").write_text("mine")
    assert main(BUILD.split()) == 2
    assert "leda_small.bit" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [
        "export leda_small ~/out",
        f"{EXPLORE} -o ~/out/a.toml --plot ~/out/b.png",
        BUILD.replace(" out", " ~/out"),
        "bench all --out=~/out",
    ],
)
def test_a_tilde_is_the_home_folder(command, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert main(command.split()) == 0
    assert {path.parts[:2] for path in contents()} == {("home", "out")}


def test_updating_all_reruns_only_what_is_out_of_date(capsys):
    def rerun(*words):
        assert main(["bench", *words, "--update", "--out", "out", "--json"]) == 0
        return [report["title"] for report in json.loads(capsys.readouterr().out)]

    assert rerun("gf2") == ["gf2"] and rerun("he", "--quick") == ["he"]
    assert rerun("all") == [name for name in page.SECTIONS if name != "gf2"]
    assert rerun("all") == []


def test_a_write_that_broke_off_can_be_done_again_with_other_text():
    Path("taken").write_text("a file, where a folder is needed")
    with pytest.raises(OSError):
        write_texts({Path("out/first"): "old", Path("taken/second"): "old"})
    write_texts({Path("out/first"): "new"})
    assert Path("out/first").read_text() == "new"
