"""The four .blend samples play their recorded input to its end, in Play's engine and in a page's."""

import math
from pathlib import Path

import pytest
from parity import Outcome, screen_of
from pytest import approx

from worldcue.io.inputs import parse_inputs
from worldcue.world.diagnostics import Report
from worldcue.world.inputs import ticks
from worldcue.world.passes.lower import lower
from worldcue.world.steps import finish

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture
def play(blender, javascript):
    """Gives what a page's engine came to, having checked that Play agrees."""
    from worldcue.scene.exchange.tracks import read_animated_scene
    from worldcue.scene.objects.reading import Purpose
    from worldcue.scene.play.session import Session

    def play(name, until, inputs=None):
        blender.ops.worldcue.open_sample(name=name)
        text = inputs or (SAMPLES / name / f"{name}.input").read_text()
        report, trace = Report(), []
        with Session(blender.context, report) as session:
            timed = parse_inputs(text.replace(";", "\n"), name, session.world, report)
            engine = session.start(trace.append)
            engine.run(until, timed)
            screen = screen_of(engine.view)
        assert report.diagnostics == ()
        program = lower(finish(read_animated_scene(blender.context, Report(), False, Purpose.PLAY)))
        page = Outcome(**javascript.run("play", program, timed, last=ticks(until)))
        page.names = program.node_numbers
        assert page.trace == [(e.tick, e.event or e.control, e.name, e.rule) for e in trace]
        assert (page.screen, page.error) == (screen, "")
        return page

    return play


def parts(outcome):
    return {name: (title, text) for name, title, text, _ in outcome.screen["parts"]}


def test_the_chair_ends_in_leather_and_in_pieces(play):
    chair = play("chair", 7)
    assert parts(chair)["Offer"][0] == "Tan leather, €1340"
    assert chair.at("Right")[0] == approx(0.36 + 0.3)
    assert chair.screen["orbit"] == [1.5, 80]


def test_the_escape_room_is_left_in_time(play):
    room = play("escape", 20)
    assert room.ticks("Touch", "Lock") == [180] and room.ticks("Used") == [540]
    assert ["Note Text", f"If I forget:\n{room.variables['code']}"] in room.screen["texts"]
    assert room.ticks("Finished", "Refuse") == [ticks(14.95)]
    # 19 seconds, and a hint for 15.
    assert parts(room)["Escaped"][1] == "With 4:26 to spare. Your best is 4:26."


def test_the_guide_follows_and_the_lift_reaches_the_balcony(play):
    museum = play("museum", 18)
    assert museum.ticks("play", "Film") == [480] and museum.ticks("play", "Stride")
    assert museum.ticks("Enter", "AtRings") == [240]
    assert math.dist(museum.at("Guide")[:2], (2, 5.3)) < 4
    assert museum.at("Lift")[2] + 0.05 == approx(3)


def test_the_training_is_passed_with_one_penalty(play):
    training = play("training", 14)
    assert training.screen["result"] == [85, 100, True, ticks(13.5)]
    assert parts(training)["Result"] == ("Passed", "Trainee: 85 of 100 points, in 0:14.")


@pytest.mark.parametrize("name", ["chair", "escape", "museum", "training"])
def test_a_samples_own_file_finds_all_that_it_names(blender, name):
    from worldcue.blendfiles import session_of

    with session_of(SAMPLES / name / f"{name}.blend", report := Report()):
        assert report.diagnostics == ()
