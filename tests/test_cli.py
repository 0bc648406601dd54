"""The command line's promises: exit statuses, the trace, the poses, and no file after a failure."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from worldcue.cli import main

WORLD = """\
translation 1 2 3 SpatialGraph < Touch Bell > Door Box
Rotate Door axis 0 1 0 angle 90 For 1 sec is Open
When Touch Bell play Open
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.stedel").write_text(WORLD)
    Path("a.input").write_text("0.5 touch Bell\n")


def call(line):
    return main(line.split())


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_the_trace_has_events_and_controls_up_to_the_last_tick(capsys):
    assert call("run a.stedel --input a.input --until 1.5 --trace -") == 0
    out, err = capsys.readouterr()
    assert err == ""
    assert out.splitlines() == [
        '{"tick": 0, "time": 0.0, "event": "Startup", "name": ""}',
        '{"tick": 30, "time": 0.5, "event": "Touch", "name": "Bell"}',
        '{"tick": 30, "time": 0.5, "control": "play", "name": "Open", "rule": 1}',
        '{"tick": 30, "time": 0.5, "event": "Started", "name": "Open"}',
        '{"tick": 90, "time": 1.5, "event": "Finished", "name": "Open"}',
    ]
    assert call("run a.stedel --input a.input --until 1.5 --trace a.jsonl") == 0
    assert Path("a.jsonl").read_text() == out


@pytest.mark.parametrize("up", ["y", "z"])
def test_poses_are_rows_in_the_files_own_axes(up):
    Path("a.stedel").write_text(f"Up {up}\n{WORLD}")
    assert call("run a.stedel --input a.input --until 2 --poses a.json") == 0
    rows = [0, 0, 1, 1, 0, 1, 0, 2, -1, 0, 0, 3, 0, 0, 0, 1]
    assert json.loads(Path("a.json").read_text()) == {"Door": pytest.approx(rows, abs=1e-9)}


def test_check_shows_every_error_with_its_line_and_changes_nothing(capsys):
    Path("a.stedel").write_text(WORLD + "When Touch Bel play Open\nMove Door by is Shut\n")
    before = files()
    assert call("check a.stedel") == 1
    out, err = capsys.readouterr()
    assert (out, files()) == ("", before)
    assert err.splitlines()[:3] == [
        "a.stedel:4:12: error: unknown name 'Bel': there is no such touch sensor; did you mean 'Bell'?",
        "    When Touch Bel play Open",
        "               ^",
    ]
    assert err.splitlines()[3].startswith("a.stedel:5:14: error: unexpected 'is'")


def test_a_warning_is_no_failure(capsys):
    Path("a.stedel").write_text(WORLD + "Timer is Idle")
    assert call("check a.stedel") == 0
    assert "a.stedel:4:10: warning: nothing plays 'Idle'" in capsys.readouterr().err


def test_convert_goes_by_extension():
    assert call("convert a.stedel b.STEDEL") == 0
    assert Path("b.STEDEL").read_text() == WORLD.replace("Box", "Box { size 1 1 1 }")


OUTPUTS = "--until 1 --trace old.jsonl --poses new.json"


@pytest.mark.parametrize(
    ("line", "extra", "cause"),
    [
        (f"run none.stedel {OUTPUTS}", "", "none.stedel: error: cannot read"),
        (f"run a.input {OUTPUTS}", "", "unknown kind of file"),
        (f"run a.stedel --input none.input {OUTPUTS}", "", "none.input: error: cannot read"),
        (f"run a.stedel --input a.stedel {OUTPUTS}", "", "a.stedel:1: error: the time is"),
        (f"run a.stedel {OUTPUTS}", "When", "a.stedel:4:1: error"),
        (
            f"run a.stedel {OUTPUTS}",
            "When Time 0.5 sec If 1 / 0 play Open",
            "a.stedel:4:1: error: division by zero",
        ),
        (f"run a.stedel {OUTPUTS}", "When Startup Or Signal S play (Send S)", "rule 2 (line 4)"),
        ("run a.stedel --until 1 --trace old.jsonl --poses a.input/new.json", "", "cannot write"),
        ("convert a.stedel b.txt", "", "unknown kind of file"),
        ("convert a.stedel b.stedel", "When Touch Bel play Open", "a.stedel:4:12: error"),
    ],
)
def test_bad_input_exits_with_1_and_writes_nothing(capsys, line, extra, cause):
    Path("a.stedel").write_text(WORLD + extra)
    Path("old.jsonl").write_text("earlier")
    before = files()
    assert call(line) == 1
    assert cause in capsys.readouterr().err
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [
        "",
        "fly",
        "check",
        "convert a.stedel",
        "run a.stedel",
        "run a.stedel --until -1",
        "run a.stedel --until nan",
    ],
)
def test_a_wrong_call_exits_with_2(capsys, line):
    assert call(line) == 2
    out, err = capsys.readouterr()
    assert (out, err[:15]) == ("", "usage: worldcue")


def test_the_module_passes_the_status_on():
    done = subprocess.run(
        [sys.executable, "-m", "worldcue", "check", "none.stedel"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "none.stedel: error: cannot read the file: No such file or directory\n"


@pytest.mark.parametrize(
    "outputs", ["--trace a.input", "--poses ./a.stedel", "--trace t --poses t"]
)
def test_a_run_overwrites_none_of_its_own_files(capsys, outputs):
    before = {path: path.read_text() for path in Path().iterdir()}
    assert call(f"run a.stedel --input a.input --until 1 {outputs}") == 1
    assert "named twice" in capsys.readouterr().err
    assert {path: path.read_text() for path in Path().iterdir()} == before
