"""The public Python names."""

from pathlib import Path

import pytest

import worldcue

DOOR = Path(__file__).parents[1] / "samples/door/door.stedel"


@pytest.fixture
def engine():
    return worldcue.Engine(worldcue.load(DOOR))


def touches(engine):
    return [entry.time for entry in engine.trace if entry.event == "Touch"]


@pytest.mark.parametrize("again", ["", "0.5 touch Bell\n2 touch Bell"])
def test_each_input_happens_once_however_the_run_is_divided(engine, again):
    engine.run(1, "0.5 touch Bell\n2 touch Bell")
    engine.run(3, again)
    assert touches(engine) == [0.5, 2]


def test_input_for_a_time_that_has_passed_is_warned_of(engine):
    engine.run(1)
    with pytest.warns(UserWarning, match="inputs:1: .*has passed"):
        engine.run(3, "0.5 touch Bell\n2 touch Bell")
    assert touches(engine) == [2]


@pytest.mark.parametrize("rule", [0, 3])
def test_only_a_rule_that_exists_is_explained(engine, rule):
    with pytest.raises(worldcue.WorldcueError, match="the world has 2"):
        engine.explain(rule)
