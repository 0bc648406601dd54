"""A run that stops with an error leaves the visitor stuck, whichever logic it comes from."""

from pathlib import Path

import pytest
from playing import Played
from puzzles import buttons, solve, source_of

from worldcue.solver.hazards import ways_to_stop
from worldcue.solver.inquiry import Inquiry
from worldcue.solver.limits import Allowance, finished
from worldcue.world.diagnostics import RunError
from worldcue.world.logic.expressions import Number

SAMPLES = Path(__file__).parents[2] / "samples"
YES, UNKNOWN = 0, 4
WORLD = buttons("A", "B", "C") + """Variable won 0 Variable n 1 Variable m 0
    When Touch A play (Set won to 1)  When Touch B play (Set n to 0)
    """  # fmt: skip
B_THEN_C = "1 touch B; 2 touch C"


@pytest.mark.parametrize(
    ("logic", "cause"),
    [
        ("When Touch C play (Set m to 1 / n)", "division by zero"),
        ("When Touch C If 5 mod n play (Set m to 1)", "division by zero"),
        ('When Touch C play (Say "{6 / n} each")', "division by zero"),
        ("When Touch C play (Move B by 0 (1 / n) 0)", "division by zero"),
        ("Serial { Wait 2 sec (Set m to 1 / n) } is G When Touch C play G", "division by zero"),
        ("Condition 1 / n > 2 is Big When Becomes Big play (Hide C)", "division by zero"),
        ("Condition 1 / n > 2 is Big When Touch C If Big play (Hide C)", "division by zero"),
        ("When Touch C play (Pick m from 1 to (n))", "no whole number"),
        (
            "When Touch B play (Attach B to C) When Touch C play (Attach C to B)",
            "which is below it",
        ),
        ("When Touch C play (Send S) When Signal S If n = 0 play (Send S)", "endless loop"),
        (
            "When Touch C play (Set m to 1) When Changed m play (Set m to 1 - m)",
            "endless loop",
        ),
        ("Serial { (Hide B) (Show B) } is G When Touch C Or Finished G play G", "endless loop"),
        ("Timer For 1 sec is T When Touch C Or Started T stop T, play T", "endless loop"),
        (
            """Condition Not shown C is Gone  Condition shown C And n = 0 is Back
            When Becomes Gone play (Show C)  When Becomes Back play (Hide C)""",
            "endless loop",
        ),
    ],
)
def test_an_error_in_logic_that_the_goal_does_not_need_is_named(logic, cause, monkeypatch):
    monkeypatch.setattr("worldcue.engine.engine.MAX_CASCADE", 200)  # an endless loop ends sooner
    with pytest.raises(RunError, match=cause):
        Played(WORLD + logic, 5, B_THEN_C)
    found = solve(WORLD + logic, "won", dead_ends=True)
    assert found.answer == UNKNOWN
    assert cause in found.sentences[1]
    assert solve(WORLD + logic, "won").answer == YES


@pytest.mark.parametrize(
    "logic",
    [
        "When Touch C If n > 0 play (Set m to 1 / n)",
        "When Touch C play (Set m to (m + 1) / max(n, 1))",
        'When Touch C play (Set m to m + 1), play (Say "{m / 2}")',
        'When Touch C play (Set m to m + 1), play (Say "{1 / (m + 1)}")',
        'Variable v 0 shown "{1 / n}"',
        "When Touch C play (Pick m from 0 to (n))",
        "When Touch C play (Attach C to B)",
        "When Touch C play (Set m to 9) When Changed m If m > 3 play (Set m to m - 1)",
        """Serial { (Set m to m + 1) Wait 1 sec (Send S) } is G
        When Touch C Or Signal S play G  When Changed m If m mod 2 play (Hide B)""",
        "Timer For 1 sec is T When Startup Or Finished T play T, play (Set m to m + time)",
    ],
)
def test_what_only_looks_like_an_error_leaves_the_answer_sure(logic):
    Played(WORLD + logic, 5, B_THEN_C)
    assert solve(WORLD + logic, "won", dead_ends=True).answer == YES


def test_an_error_that_is_too_far_off_to_find_is_not_ruled_out():
    logic = 'When Touch C play (Set m to m + 1), play (Say "{1 / (m - 1000000)}")'
    found = solve(WORLD + logic, "won", dead_ends=True)
    assert found.answer == UNKNOWN
    assert "test.stedel:6" in found.sentences[1]


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*/*.stedel")), ids=lambda path: path.stem)
def test_the_samples_raise_no_false_alarm(path):
    source = source_of(path.read_text())
    inquiry = Inquiry(source.subject_of(source.world), Number(), Allowance(), 0)
    assert finished(ways_to_stop(inquiry)) == []
