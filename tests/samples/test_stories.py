"""Each sample tells its story. Times and places are worked out from the samples' text."""

import subprocess
import sys
import wave
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from playing import rotation

from worldcue.engine.engine import Engine
from worldcue.io.formats import load_world
from worldcue.io.inputs import parse_inputs
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report
from worldcue.world.passes.flatten import flatten

SAMPLES = Path(__file__).parents[2] / "samples"
NAMES = ["door", "lock", "hunt", "drill"]


@cache
def loaded(name):
    report = Report()
    world = load_world(SAMPLES / name / f"{name}.stedel", report, Options())
    return flatten(world, report), report


class Story:
    """`inputs` has `;` between entries. Without any, it is the recorded input."""

    def __init__(self, name, until, inputs=None):
        world, self.trace = loaded(name)[0], []
        text = (SAMPLES / name / f"{name}.input").read_text() if inputs is None else inputs
        self.inputs = parse_inputs(text.replace(";", "\n"), name, world, Report())
        self.engine = Engine(world, self.trace.append)
        self.until(until)

    def until(self, seconds):
        self.engine.run(seconds, self.inputs)
        self.poses, self.message = self.engine.poses(), self.engine.view.message
        return self

    def times(self, event, name):
        return [e.time for e in self.trace if (e.event, e.name) == (event, name)]

    def at(self, node):
        return self.poses[node][:3, 3]

    def walk(self, seconds, rightward=0.0, forward=2.0):
        """From `Start` on. Gives the eye as x, height, and distance toward the back."""
        walker = self.engine.walker(self.engine.view.entrance())
        for _ in range(round(seconds * 60)):
            stand = walker.step(rightward, forward)  # with z up, as in Play
            x, back, height = stand.eye
            self.engine.step([replace(stand, eye=(x, height, -back))])
        return x, height, back


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_has_no_warning_and_says_what_to_do(name):
    assert loaded(name)[1].diagnostics == ()
    story = Story(name, 0)
    assert story.message
    assert {"Overview", "Entrance"} <= set(story.poses)


@pytest.mark.parametrize("name", NAMES)
def test_the_visitor_starts_on_a_floor(name):
    story = Story(name, 0, "")
    x, _, z = story.at("Entrance")
    assert story.walk(0.5, forward=0) == pytest.approx((x, 1.6, -z), abs=0.05)


def test_the_door_opens_at_the_second_ring():
    story = Story("door", 3)
    assert story.times("Finished", "Open") == [2]
    assert story.at("Lamp") == pytest.approx((1.5, 2.1, -0.5))


RED = "0.5 touch B1; 1 touch B1; 1.5 touch B1;"


def test_the_lock_opens_for_the_recorded_combination():
    story = Story("lock", 11)
    assert story.times("Started", "Ready") == [6.5]
    assert story.times("Started", "Open") == [8]
    assert story.poses["Door"][:3, :3] == pytest.approx(rotation((0, 1, 0), 95))


@pytest.mark.parametrize(
    "inputs",
    [
        pytest.param("0.5 touch B1; 1 touch B1; 7 touch B3; 8 touch B4", id="red twice"),
        pytest.param(RED + "4 touch B2; 7 touch B3; 8 touch B4", id="yellow"),
        pytest.param(RED + "6.5 touch B2; 7 touch B3; 8 touch B4", id="yellow on the deadline"),
        pytest.param(RED + "5 touch B3; 6 touch B4", id="no wait"),
        pytest.param(RED + "6 touch B3; 7 touch B4", id="green too early"),
        pytest.param(RED + "7 touch B3; 9.1 touch B4", id="blue too late"),
        pytest.param(RED + "7 touch B4; 8 touch B3", id="blue before green"),
    ],
)
def test_the_lock_stays_shut_for_a_wrong_sequence(inputs):
    story = Story("lock", 10, inputs)
    assert story.times("Started", "Open") == []
    assert story.at("Door") == pytest.approx((0, 1.3, -0.2))


def test_the_lock_can_be_tried_again():
    again = "2 touch B2; 3 touch B1; 3.5 touch B1; 4 touch B1; 9.5 touch B3; 11.5 touch B4"
    assert Story("lock", 12, RED + again).times("Started", "Open") == [11.5]


@pytest.mark.parametrize(
    ("sensor", "button"), [(1, "Red"), (2, "Yellow"), (3, "Green"), (4, "Blue")]
)
def test_a_button_presses_in_and_comes_back(sensor, button):
    story = Story("lock", 0.1, f"0 touch B{sensor}")
    assert story.at(button)[2] == pytest.approx(0.12 - 0.06 * np.sin(np.pi * 0.4))
    assert story.until(0.25).at(button)[2] == pytest.approx(0.12)


def test_the_vault_can_be_entered_only_when_it_is_open():
    assert Story("lock", 0, "").walk(3, rightward=-0.35)[2] < 0
    story = Story("lock", 11, RED + "7 touch B3; 8 touch B4")
    assert story.walk(3, rightward=-0.35)[2] > 2
    assert story.until(0).message == "The gem is yours."


def test_the_hunt():
    story = Story("hunt", 1.4)
    view = story.engine.view
    assert view.is_avatars_view
    story.until(3)
    assert view.eye()[:3, 3] == pytest.approx(view.position(view.program.node_numbers["Shoulder"]))
    assert story.at("Bird") == pytest.approx((-1.9, 0.66, -3))

    standing = story.at("Left.Boot") - story.at("Hunter")
    story.until(3.25)
    assert (story.at("Left.Boot") - story.at("Hunter"))[1] > standing[1] + 0.03
    story.until(5.2)
    assert story.at("Hunter") == pytest.approx((0, 0, -2))
    assert len(story.times("Enter", "Startle")) == 1
    assert story.until(7.5).at("Bird")[1] > 4
    assert story.engine.view.variables["caught"] == 1
    assert story.at("Doe.Body")[1] == pytest.approx(0.2)
    assert story.at("Hind.Body")[1] == pytest.approx(0.95)

    story.until(13)
    assert story.poses["Hunter"][:3, :3] == pytest.approx(rotation((0, 1, 0), -90))
    assert story.at("Hind.Body")[1] == pytest.approx(0.2)
    assert story.at("Spear") == pytest.approx((0, 0.96, -2 + 0.29))
    assert story.message.startswith("Both deer are down")


def test_a_throw_to_the_side_misses_and_the_deer_graze_on():
    story = Story("hunt", 1.5, "")
    assert story.at("Doe.Head")[1] < 0.9
    story = Story("hunt", 7, "0 avatar 1 1.62 2; 0.1 touch ToLeft; 1 touch Arm")
    assert len(story.times("Finished", "Flight")) == 1
    assert story.engine.view.variables["caught"] == 0
    assert story.times("Started", "Doe.Wander") == [0, 6.5]


def test_the_drill_scores_and_keeps_the_best_over_a_restart():
    story = Story("drill", 12)
    assert story.engine.view.variables["score"] == 20 * 10 - 5
    assert [story.times("Started", f"V{n}.Turn") for n in (1, 8, 12, 20)] == [
        [0.5],
        [4.5],
        [6.5],
        [10.5],
    ]
    assert story.message.startswith("Done in 10 s")
    variables = story.until(13).engine.view.variables
    assert (variables["score"], variables["best"], variables["next"]) == (0, 195, 1)
    assert story.until(18).engine.view.variables["score"] == 70


def test_no_valve_turns_after_the_countdown():
    story = Story("drill", 11, "1 touch V1.Grip; 31.5 touch V2.Grip; 32 touch V9.Grip")
    assert story.message == "20 s left"
    assert story.until(33).message.startswith("Time is up")
    assert story.times("Started", "V2.Turn") == []
    assert story.engine.view.variables["score"] == 10


def test_the_sounds_are_those_that_the_tool_makes(tmp_path):
    subprocess.run([sys.executable, SAMPLES.parent / "tools/make_sounds.py", tmp_path], check=True)
    made = sorted(path.relative_to(tmp_path) for path in tmp_path.glob("*/*.wav"))
    assert made == sorted(path.relative_to(SAMPLES) for path in SAMPLES.glob("*/*.wav"))
    for name in made:
        with wave.open(str(tmp_path / name)) as new, wave.open(str(SAMPLES / name)) as kept:
            assert new.getparams() == kept.getparams()
            first, second = (np.frombuffer(w.readframes(1 << 20), np.int16) for w in (new, kept))
        assert np.abs(first - second).max() <= 1
