"""Bodies, limits and numbers in the JavaScript runtime, against the Python engine."""

import random

import numpy as np
import pytest
from overflows import OVERFLOWS, overflowing
from playing import diagnose
from pytest import approx

from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.logic.values import show_number
from worldcue.world.model import World
from worldcue.world.nodes import Node
from worldcue.world.space.bodies import Body, BodyJoint, JointKind, Motor
from worldcue.world.space.shapes import Box

FLOOR = "translation 0 0 -0.5 SpatialGraph Floor Box { size 200 200 1 friction 0.5 bounce 0.8 }"
BALL = "translation 0 0 0.05 SpatialGraph A Sphere { radius 0.05 mass 1 }"


def checked(text):
    diagnose(text).raise_errors()
    return parse(text, "test.stedel", Report())


def place(outcome):
    """Of the first node."""
    return outcome.poses[0, 3::4]


@pytest.mark.parametrize("case", OVERFLOWS, ids=lambda case: case[1][:40])
def test_an_overflow_stops_the_run(both, case):
    python, javascript = both(checked(overflowing(case)), 5)
    assert javascript.error == case[2]
    assert javascript.trace[-1][0] == approx(python.trace[-1][0], abs=1)


def test_restarts_in_one_tick_are_limited(both):
    text = "When Time 0 sec play (Timer) When Startup play (Restart)"
    python, javascript = both(checked(text), 1)
    assert javascript.error == "an endless loop within tick 0: these keep firing: rule 2"
    assert javascript.trace == python.trace


def test_numbers_are_printed_as_in_python(javascript):
    chance = random.Random(1)
    numbers = [eighths / 8 + whole for eighths in range(8) for whole in (0, 10, 100, 2**46, 2**49)]
    numbers += [10.0**power for power in range(-9, 40)] + [0.004, 0.005, 1.005, 2.675, 1.7e308]
    numbers += [100000.5, 100001.5, 999999.5, 1234565.0, 0.0001, 0.00009999995]
    numbers += [chance.random() * 10 ** chance.uniform(-6, 25) for _ in range(2000)]
    numbers += [-number for number in numbers]
    assert javascript.ask("showNumbers", numbers=numbers) == list(map(show_number, numbers))


@pytest.mark.parametrize(
    ("kind", "motor", "moved"),
    [
        (JointKind.HINGE, Motor(1, 100), np.sin(np.radians(4))),
        (JointKind.SLIDER, Motor(0.02, 100), 0.08),
    ],
)
def test_a_slow_motor_keeps_going(both, kind, motor, moved):
    joint = Node(body_joint=BodyJoint(kind, "", "A", (0, 0, 1), motor=motor))
    world = World((Node("A", shape=Box(), body=Body(1)), joint), "z", gravity=(0, 0, 0))
    for outcome in both(world, 4):
        assert outcome.poses[0, 4 if kind is JointKind.HINGE else 11] == approx(moved, rel=0.03)


@pytest.mark.parametrize(("wall", "end"), [(9000, 1000), (30, 29.85)])
def test_speed_has_no_limit_but_a_wall_stops_it(both, wall, end):
    text = f"""Up z {BALL} translation {wall} 0 0 Box {{ size 0.2 99 99 }}
        When Startup play (Push A by 1000 0 0)"""
    for outcome in both(checked(text), 1):
        assert place(outcome)[0] == approx(end, rel=1e-3)


def test_a_small_ball_rolls_at_five_sevenths_of_its_speed(both):
    world = checked(f"Up z {BALL} {FLOOR} When Startup play (Push A by 7 0 0)")
    for before, after in zip(both(world, 2), both(world, 2.5), strict=True):
        assert (place(after) - place(before))[0] == approx(2.5, rel=0.1)


@pytest.mark.parametrize(
    ("text", "end", "tolerance"),
    [
        # v² / 2μg
        (
            "translation 0 0 0.5 SpatialGraph A Box { mass 1 } When Startup play (Push A by 3 0 0)",
            (9 / (2 * 0.25 * 9.81), 0, 0.5),
            0.05,
        ),
        ("translation 0 0 9 SpatialGraph A Sphere { mass 1 }", (0, 0, 1), 0.01),
        (
            f"""{BALL} translation -4.93 0 0.21 SpatialGraph Bat Box {{ size 0.05 1 0.4 }}
            When Startup play (Move Bat by 20 0 0 For 2 sec)""",
            (15.15, 0, 0.05),
            0.1,
        ),
        (
            "translation 0 0 1 SpatialGraph A Sphere { mass 1 } When Startup play (Push A by 0.014 0 0)",
            (0.02, 0, 1),
            0.002,
        ),
        (
            """translation 0.1 0 1.5 SpatialGraph A Box { mass 500 }
            translation 0 0 0.5 Box { mass 1 }""",
            (0.1, 0, 1.5),
            0.045,
        ),
    ],
    ids=["friction", "bounce", "bat", "slow", "heavy"],
)
def test_blender_physics(both, text, end, tolerance):
    for outcome in both(checked(f"Up z Physics Blender {text} {FLOOR}"), 2):
        assert place(outcome) == approx(end, abs=tolerance)


def test_a_hit_between_two_ticks_is_detected(both):
    text = f"""Up z Physics Blender {BALL.replace("mass 1", "mass 1 bounce 0.8")} {FLOOR}
        translation -4.93 0 0.21 SpatialGraph Bat Box {{ size 0.05 1 0.4 }}
        DetectCollision Bat A is Hit When Startup play (Move Bat by 10 0 0 For 1 sec)"""
    for outcome in both(checked(text), 0.7):
        assert outcome.ticks("Enter") == [30]
