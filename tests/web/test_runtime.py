"""The JavaScript runtime against the Python engine, which is the reference."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from author import Author
from parity import assert_same
from playing import diagnose
from pytest import approx

import worldcue
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import Report
from worldcue.world.logic.actions import Group, Wait
from worldcue.world.logic.families import Action
from worldcue.world.logic.sensors import Sound
from worldcue.world.logic.terms import kinds_of
from worldcue.world.model import Resource, World
from worldcue.world.nodes import Node, Placement, Track
from worldcue.world.paths import AnimationPath
from worldcue.world.space import transforms as tf
from worldcue.world.space.bodies import Body, BodyJoint, JointKind, Motor
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import Box, Curve, FieldKind, ForceField, MeshShape, Plane, Sphere
from worldcue.world.space.tessellation import tessellate

ROOT = Path(__file__).resolve().parents[2]
CASES = json.loads((ROOT / "tests/conformance/triggers.json").read_text())
BUTTONS = "SpatialGraph < Touch A Touch B Touch C Touch D > Panel Box Variable n 0 "
FLOOR = "translation 0 -0.5 0 SpatialGraph Floor Box { size 40 1 40 } "


def world_of(text, *nodes, **resources):
    """Checked, unless the text needs what only the other arguments give."""
    if not (nodes or resources):
        diagnose(text).raise_errors()
    world = parse(text, "test.stedel", Report())
    return replace(world, statements=(*nodes, *world.statements), resources=resources)


def assert_within_a_tick(python, javascript):
    assert not javascript.error
    for kind, name in {entry[1:3] for entry in python.trace + javascript.trace}:
        expected, got = python.ticks(kind, name), javascript.ticks(kind, name)
        if kind == "DetectedCollision":  # it lasts, so its ends are compared
            expected, got = expected[:1] + expected[-1:], got[:1] + got[-1:]
        assert got == approx(expected, abs=1), (kind, name)


def test_the_runtime_has_every_kind_of_action(javascript):
    """The type checker sees to expressions."""
    kinds = {kind.__name__ for kind in kinds_of(Action, Sound, Wait) if not issubclass(kind, Group)}
    assert kinds == set(javascript.ask("runners"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["about"])
def test_worked_trigger(both, case):
    inputs = "\n".join(f"{time} touch {name}" for time, name in case["touches"])
    world = world_of(f"{BUTTONS} When {case['when']} play (Set n to n + 1)")
    python, javascript = both(world, case["until"], inputs)
    assert javascript.ticks("play") == [round(time * 60) for time in case["fires_at"]]
    assert_same(python, javascript)


@pytest.mark.parametrize("seed", range(10))
def test_random_triggers(both, seed):
    author = Author(seed)
    rules = (f"When {author.trigger(3, author.touch)} play (Set n to n + 1)" for _ in range(30))
    python, javascript = both(world_of(BUTTONS + " ".join(rules)), 8, author.touches(6))
    assert len({entry[3] for entry in python.trace}) > 15
    assert_same(python, javascript)


@pytest.mark.parametrize("seed", range(60))
def test_random_rules_and_actions(both, seed):
    author = Author(seed)
    text = next(text for text in iter(author.world, None) if not diagnose(text).errors)
    assert_same(*both(world_of(text), 3, author.inputs(3)), tolerance=1e-5)


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("samples/*/*.stedel")))
def test_sample(both, name):
    inputs = (ROOT / f"samples/{name}/{name}.input").read_text()
    until = max(map(float, re.findall(r"(?m)^[\d.]+", inputs))) + 6
    python, javascript = both(worldcue.load(ROOT / f"samples/{name}/{name}.stedel"), until, inputs)
    assert any(rule for *_, rule in python.trace)
    assert_within_a_tick(python, javascript)
    assert javascript.variables == approx(python.variables, abs=0.02)


@pytest.mark.parametrize(
    "text",
    [
        "When Startup play (Set n to 1 / n)",
        "Send Go is Loop When Signal Go play Loop When Startup play Loop",
        "SpatialGraph Top { SpatialGraph Low } When Startup play (Attach Top to Panel), play (Attach Panel to Low)",
    ],
)
def test_a_run_that_cannot_go_on_stops_with_the_same_words(both, text):
    python, javascript = both(world_of(BUTTONS + text), 0.1)
    assert python.error
    assert_same(python, javascript)


@pytest.mark.parametrize(
    "options", ["", "loop offset 0.3", "swing speed -2 pivot 1 0 0", "inverse up y"]
)
@pytest.mark.parametrize("shape", ["Box", "Camera"])
def test_paths_and_curves(both, options, shape):
    turns = (tf.NO_TURN, tf.turn((1, 2, 3), 100), tf.turn((0, 1, 0), -50))
    path = AnimationPath((0.5, 1.0, 2.5), ((0, 0, 0), (1, 2, 3), (-1, 0, 4)), turns)
    curve = Node("Rail", Placement((1, 1, 0)), Curve(((0, 0, 0), (0, 0, 0), (2, 1, 0), (2, 3, 5))))
    text = f"""SpatialGraph A {shape} SpatialGraph B {shape} Follow A path "p" {options} is F
        When Startup play F, play (Follow B curve Rail For 2 sec {options.removesuffix(" up y")})"""
    for until in (1.7, 3.1):
        assert_same(*both(world_of(text, curve, p=Resource(path=path)), until))


def test_a_track_drives_a_detector(both):
    frames = np.array(
        [tf.compose((x, 0, 0), tf.turn((0, 1, 0), 9 * x)) for x in np.linspace(-5, 5, 49)]
    )
    mover = Node("A", shape=Sphere(0.5), track=Track(3, frames))
    python, javascript = both(world_of("SpatialGraph B Box DetectCollision A B is D", mover), 1.9)
    assert python.ticks("Enter") == [50]
    assert_same(python, javascript)


def box_mesh(size, convex=False):
    box = tessellate(Box(size))
    part = Submesh(Vertices(box.points.astype(np.float32)), box.triangles())
    return MeshShape(Mesh("box", (part,)), convex=convex)


@pytest.mark.parametrize("inner", [Sphere(0.5), box_mesh((1, 1, 1)), box_mesh((1, 1, 1), True)])
def test_a_mesh_is_hollow(both, inner):
    nodes = Node("Room", shape=box_mesh((10, 10, 10))), Node("A", shape=inner)
    text = """DetectCollision A Room is Hit DetectProximity A Room radius 2 is Near
        When Startup play (Move A velocity 2 0 0)"""
    _, javascript = both(world_of(text, *nodes), 5)
    assert [javascript.ticks("Enter", name) for name in ("Near", "Hit")] == [[75], [135]]
    assert [javascript.ticks("Exit", name) for name in ("Hit", "Near")] == [[166], [226]]


@pytest.mark.parametrize(
    "motion",
    [
        "Move Spear by 200 0 0 For 0.2 sec",
        "Rotate Spear axis 0 1 0 angle 170 about 5 0 5 For 0.01 sec",
    ],
)
def test_a_fast_thin_thing_does_not_tunnel(both, motion):
    text = f"""translation 0 0 5 SpatialGraph Wall Box {{ size 0.01 2 30 }}
        translation -5 0 0 SpatialGraph Spear Box {{ size 0.1 0.01 0.01 }}
        DetectCollision Spear Wall is D When Startup play ({motion})"""
    python, javascript = both(world_of(text), 1)
    assert len(javascript.ticks("Enter")) == 1
    assert_same(python, javascript)


@pytest.mark.parametrize(
    "body",
    [
        *(
            f"SpatialGraph A {shape} {{ mass 2 }}"
            for shape in ("Box", "Sphere", "Cylinder", "Cone")
        ),
        "scale 2 1 1 SpatialGraph A Sphere { mass 2 }",
    ],
)
def test_a_body_lands_is_pushed_carried_and_restarted(both, body):
    text = f"""{FLOOR} translation 0 5 0 {body} translation 3 4 0 SpatialGraph Hook
        DetectCollision A Floor is Lands
        When Time 2 sec play (Push A by 0 8 0)
        When Time 3.5 sec play (Attach A to Hook For 0.5 sec) When Time 4.2 sec play (Detach A)
        When Time 5.5 sec play (Restart)"""
    python, javascript = both(world_of(text), 7)
    drop = 4.5 if "Box" in body else 4
    assert javascript.ticks("Enter")[0] == approx(60 * math.sqrt(2 * drop / 9.81), abs=1)
    assert len(javascript.ticks("Enter")) >= 4
    assert_within_a_tick(python, javascript)


INERTIA = ((2.0, 0.0, 0.0), (0.0, 1.0, 0.3), (0.0, 0.3, 3.0))


@pytest.mark.parametrize(
    ("shape", "body", "joint"),
    [
        (Box(), Body(3), BodyJoint(JointKind.HINGE, "", "A", (0, 0, 1))),
        (Box(), Body(3, INERTIA), BodyJoint(JointKind.HINGE, "", "A", (0, 0, 1))),
        (box_mesh((1, 2, 1)), Body(3, linear_damping=1), BodyJoint(JointKind.BALL, "", "A")),
        (Box(), Body(3), BodyJoint(JointKind.HINGE, "", "A", (0, 0, 1), limits=(-20, 20))),
        (Box(), Body(3), BodyJoint(JointKind.HINGE, "", "A", (0, 1, 0), motor=Motor(90, 20))),
        (Box(), Body(3), BodyJoint(JointKind.SLIDER, "", "A", (1, -1, 0), limits=(-1, 1))),
        (Box(), Body(3), BodyJoint(JointKind.FIXED, "", "A")),
        (Sphere(), Body(3, bounce=0.5), None),
    ],
)
def test_joints_inertia_and_fields(both, shape, body, joint):
    world = World(
        (
            Node("A", Placement((2, 5, 0)), shape, body=body),
            Node("Pin", Placement((0, 5, 0)), body_joint=joint),
            Node("Ground", shape=Plane()),
            Node("Pull", Placement((0, 3, 4)), ForceField(FieldKind.RADIAL, -9, 20, 0.5)),
        )
    )
    python, javascript = both(world, 1.5)
    np.testing.assert_allclose(javascript.poses, python.poses, atol=0.02)


@pytest.mark.parametrize("options", ["", "time_step 0.25", "time_step 0.4 For 1.5 sec paused"])
@pytest.mark.parametrize("kind", ["DetectCollision", "DetectProximity"])
def test_time_steps_and_distances(both, kind, options):
    text = f"""SpatialGraph A Box  translation 4 0 0 SpatialGraph B Sphere {{ radius 0.5 }}
        {kind} A B {options} is D  Variable gap 0  When Time 0.1 sec play D
        When Startup play (Move B by -6 0 0 For 2 sec)
        When DetectedDistance D play (Set gap to distance of D)"""
    python, javascript = both(world_of(text), 3)
    assert len(python.ticks("DetectedDistance")) > 2
    assert_same(python, javascript)


HUGE = "*".join("k" * 25)  # 1e300
TOO_MUCH = {
    "a message has grown longer than 100000 letters": (
        f'Variable t "{"😀" * 10_000}" When Time 0.1 sec play (Say "{"{t}" * 10}")'
        f' When Time 0.2 sec play (Say "{"{t}" * 10}.")'
    ),
    "a number of this action has grown too large": (
        f"Variable k 1e12 When Time 0.2 sec play (Pick k from (0 - {HUGE} * 1e8) to ({HUGE} * 1e8))"
    ),
    "a number has grown too large": (
        "Define D for Self { Setting k number 1e12"
        f" When Time 0.2 sec play (Timer For ({HUGE} * k) sec) }} Behaviour D on A"
    ),
    "Spawn keeps making copies within tick 12": (
        "When Time 0.2 sec Or Signal More play (Spawn A at B pool 2), play (Send More)"
    ),
}


@pytest.mark.parametrize("cause", TOO_MUCH)
def test_both_engines_stop_at_the_same_limits(agreed, cause):
    outcome = agreed(f"SpatialGraph A SpatialGraph B {TOO_MUCH[cause]}")
    assert (outcome.error, outcome.trace[-1][0]) == (cause, 12)
