"""`worldcue solve` and `worldcue test`: exit statuses, words and files."""

import shutil
from pathlib import Path

import pytest
from puzzles import buttons, rooms

from worldcue.cli import main

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
WORLD = buttons("A", "B") + """Variable n 0
Move A by 0 1 0 For 1 sec is Rise
When Touch A forward Rise
When Finished Rise play (Set n to 1)
When Touch B play (Hide A)
"""  # fmt: skip


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.stedel").write_text(WORLD)
    Path("a.runs").mkdir()


def entries(name):
    return [line for line in Path(name).read_text().splitlines() if not line.startswith("#")]


def test_the_lock_is_opened_by_what_is_written(capsys):
    lock = str(SAMPLES / "lock/lock.stedel")
    assert main(["solve", lock, "--goal", "finished Open", "--out", "way.input"]) == 0
    assert capsys.readouterr().out.startswith("Can be won in 5 steps.\n  1. At 0.5 s, touch Red\n")
    touched = [line.split()[2] for line in entries("way.input") if " touch " in line]
    assert touched == ["B1", "B1", "B1", "B3", "B4"]
    assert main(["run", lock, "--input", "way.input", "--until", "15", "--trace", "-"]) == 0
    assert '"event": "Finished", "name": "Open"' in capsys.readouterr().out


def test_each_answer_has_its_status_and_its_file():
    def solve(*more):
        return main(["solve", "a.stedel", "--out", "out.input", "--goal", *more])

    assert (solve("n = 2"), Path("out.input").exists()) == (3, False)
    assert (solve("n = 1"), entries("out.input")) == (0, ["0.5 touch A"])
    assert (solve("n = 1", "--dead-ends"), entries("out.input")) == (3, ["0.5 touch B"])
    Path("a.stedel").write_text(WORLD + "When Key E play (Set n to n * 2 + 2)")
    assert (solve("n = 13", "--seconds", "1"), entries("out.input")[0][-5:]) == (4, "key E")


def test_declared_goals_need_no_option_and_the_worst_decides(capsys):
    Path("a.stedel").write_text(WORLD + "Goal n = 1 is Up Muted Goal n = 3 is Off")
    assert main(["solve", "a.stedel"]) == 0
    Path("a.stedel").write_text(WORLD + "Goal n = 1 is Up Goal n = 2 is Twice")
    assert main(["solve", "a.stedel"]) == 3
    assert capsys.readouterr().out.endswith("touch A\nTwice: Cannot be won.\n")


def test_a_node_or_variable_called_goal_or_hint_stays_one(capsys):
    text = """SpatialGraph Goal SpatialGraph < Touch Hint > Hint Box Variable Goal 0
        When Touch Hint play (Set Goal to 1), play (Hide Goal)  Goal Goal = 1 is Done"""
    Path("a.stedel").write_text(text)
    assert main(["solve", "a.stedel"]) == 0
    assert "1. At 0.5 s, touch Hint" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "there is no goal"),
        (["--goal", "m = 1"], "--goal: error: unknown name 'm'"),
        (["--goal", "n = "], "--goal: error: in 'n = '"),
        (["--goal", ""], "--goal: error: "),
        (["--goal", '"text"'], "a number or a test is needed"),
        (["--goal", "n", "--out", "a.stedel"], "would be lost"),
    ],
)
def test_a_bad_call_is_explained_and_writes_nothing(more, message, capsys):
    assert main(["solve", "a.stedel", "--out", "out.input", *more]) == 1
    assert message in capsys.readouterr().err
    assert (Path("out.input").exists(), Path("a.stedel").read_text()) == (False, WORLD)


def test_a_trusted_receiver_takes_part_and_an_untrusted_one_does_not_run(capsys):
    script = "class R(Receiver):\n def on_event(self, e):\n  if e.name == 'B': self.signal('Go')"
    Path("r.py").write_text(f"open('ran', 'w').close()\n{script}")
    logic = 'Receiver "python:/r.py!R" on B When Signal Go play (Set n to 2)'
    Path("a.stedel").write_text(WORLD + logic)
    assert (main(["solve", "a.stedel", "--goal", "n = 2"]), Path("ran").exists()) == (4, False)
    assert "python:/r.py!R" in capsys.readouterr().out
    assert main(["solve", "a.stedel", "--goal", "n = 2", "--trust"]) == 0


def test_a_solution_is_a_kept_run_and_says_where_it_breaks(capsys):
    assert main(["test", "a.stedel"]) == 1
    assert main(["solve", "a.stedel", "--goal", "n = 1", "--out", "a.runs/up.input"]) == 0
    Path("a.runs/idle.input").write_text("# At 2 s: n = 0 And shown A\n")
    assert main(["test", "a.stedel"]) == 0
    Path("a.stedel").write_text(
        WORLD + "When Time 0.2 sec play (Hide A) When Time 1.9 sec play (Show A)"
    )
    capsys.readouterr()
    assert main(["test", "a.stedel"]) == 3
    assert capsys.readouterr().out.splitlines() == [
        "holds: a.runs/idle.input",
        "broke: a.runs/up.input",
        "  a.runs/up.input:4: at 1.5 s, n = 1 does not hold (n is 0)",
        "  a.runs/up.input:3: at 0.5 s, 'A' is hidden, barred or out of reach",
        "1 of 2 broke",
    ]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("1 touch C\n# At 2 s: n", "bad.input:1: there is no touch sensor 'C'"),
        ("1 touch A\n# At 2 s: m", "bad.input:2: unknown name 'm'"),
        ("# At 1e9 s: n", "bad.input:1: the time must be between"),
        ("# At 1 s: n = 0\n# at 2s: n", "bad.input:2: at 2 s, n does not hold"),
        ("# At 1 s: n = 0\n## AT 2 seconds : n", "bad.input:2: at 2 s, n does not hold"),
        ("# At 1,5 s: n", "write decimals with a point"),
        pytest.param("# At 1 s: n\n" * 10_001, ":10001: the run has more than 10,000", id="many"),
        ("1 touch A", "nothing says what must hold"),
    ],
)
def test_a_kept_run_that_no_longer_fits_is_broken(text, fault, capsys):
    Path("a.runs/bad.input").write_text(text)
    assert main(["test", "a.stedel"]) == 3
    assert fault in capsys.readouterr().out


def test_a_kept_walk_does_not_pass_through_a_new_wall(capsys):
    Path("a.stedel").write_text(rooms("ghost SpatialGraph Door"))
    assert main(["solve", "a.stedel", "--goal", "won", "--out", "a.runs/walk.input"]) == 0
    assert main(["test", "a.stedel"]) == 0
    Path("a.stedel").write_text(rooms())
    assert main(["test", "a.stedel"]) == 3
    assert "'Door' is in the avatar's way" in capsys.readouterr().out


def test_the_escape_room_is_solved_for_a_seed_and_time_can_run_out(blender, capsys):
    shutil.copytree(SAMPLES / "escape", "escape")
    call = ["solve", "escape/escape.blend", "--goal", "won", "--seed", "7", "--dead-ends"]
    call += ["--seconds", "300"]
    assert main(call) == 3
    out = capsys.readouterr().out
    assert "Can be won in 8 steps." in out
    assert "A visitor is stuck for good after waiting 5:00." in out


def test_a_dash_sends_the_way_to_standard_output(capsys):
    assert main(["solve", "a.stedel", "--goal", "n", "--out", "-"]) == 0
    out, err = capsys.readouterr()
    assert [line for line in out.splitlines() if line[0] != "#"] == ["0.5 touch A"]
    assert err.startswith("Can be won in 1 step.")
    assert not Path("-").exists()
