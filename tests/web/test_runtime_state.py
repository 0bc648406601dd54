"""The JavaScript engine's snapshots, its walker, its surfaces and its generated types."""

import importlib.util
import math
import random
from pathlib import Path

import numpy as np
import pytest
from author import Author
from playing import Played
from pytest import approx

from worldcue.world.model import World
from worldcue.world.nodes import Node
from worldcue.world.passes.lower import lower
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import MeshShape, Sphere
from worldcue.world.space.tessellation import tessellate

ROOT = Path(__file__).resolve().parents[2]
FLOOR = "Up z translation 0 0 -0.5 SpatialGraph Floor Box { size 30 30 1 } "


def assert_repeats(javascript, played, last, stops):
    ends = javascript.run("rewind", played.engine.program, played.inputs, last=last, stops=stops)
    assert ends["again"] == [ends["straight"]] * 2 * len(stops)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_world_that_is_taken_back_ends_the_same(javascript, seed):
    text, inputs = Author(seed).playable(2)
    assert_repeats(javascript, Played(text, 0, inputs), 120, [18, 45, 84])


def test_tumbling_bodies_that_are_taken_back_end_the_same(javascript):
    boxes = " ".join(
        f"translation {i * 0.3} 0 {1 + i * 1.2} rotation 1 1 0 {i * 20} SpatialGraph B{i} Box {{ mass 1 }}"
        for i in range(5)
    )
    text = f"""{FLOOR} {boxes} DetectCollision B3 Floor is Lands
        When Time 0.6 sec play (Push B0 by 3 0 8) When Time 1 sec play (Hide B2)"""
    assert_repeats(javascript, Played(text), 150, [0, 36, 70])


@pytest.mark.parametrize(
    "scene",
    [
        "translation 0 3 1 Box { size 9 0.2 2 }",
        " ".join(
            f"translation 0 {6 + i * 0.3} {0.2 * i + 0.1} Box {{ size 20 9 0.2 }}" for i in range(6)
        ),
        "translation 0 3 0 rotation 1 0 0 25 Box { size 20 20 0.1 }",
        "SpatialGraph L Box { size 9 9 0.2 } When Time 1 sec play (Move L by 0 2 3 For 3 sec)",
    ],
    ids=["wall", "stairs", "ramp", "lift"],
)
def test_the_walker_goes_where_it_does_in_play(javascript, scene):
    chance = random.Random(1)
    turns = [((chance.uniform(-1, 1), 1), i == 2, i == 4, chance.uniform(-1, 1)) for i in range(6)]
    steering = [turn for turn in turns for _ in range(25)]
    engine = Played(f"{FLOOR} translation 0 0 0.3 SpatialGraph Start {scene}").engine
    walker = engine.walker(engine.view.entrance())
    engine.restore(type(engine)(engine.program).snapshot())
    eyes = []
    for heading, runs, jumps, left in steering:
        walker.look(left, 0)
        engine.step(filter(None, [walker.next_input(heading, runs, jumps)]))
        eyes.append(engine.view.position(engine.program.avatar))
    steps = javascript.run("walk", engine.program, steering=steering)["steps"]
    assert math.dist(eyes[0], eyes[-1]) > 2
    assert np.array([step["eye"] for step in steps]) == approx(np.array(eyes), abs=0.03)


@pytest.mark.parametrize("seed", range(12))
def test_both_walkers_get_up_stairs_that_they_meet_squarely(javascript, seed):
    chance = random.Random(seed)
    rise, run = chance.uniform(0.12, 0.25), chance.uniform(0.25, 0.3)
    stairs = " ".join(
        f"translation 0 {run * n + depth / 2} {rise * (n + 1) / 2}"
        f" Box {{ size 8 {depth} {rise * (n + 1)} }}"
        for n, depth in enumerate([*[run] * 7, 20])
    )
    start = f"translation {chance.uniform(-2, 2)} {chance.uniform(-1.5, -0.6)} 0 Start"
    engine, runs = Played(f"{FLOOR} {start} {stairs}").engine, seed % 3 == 0
    walker = engine.walker(engine.view.entrance())
    for _ in range(120):
        engine.step(filter(None, [walker.next_input((0, 1), runs, False)]))
    steps = javascript.run("walk", engine.program, steering=[((0, 1), runs, False, 0)] * 120)
    for eye in engine.view.position(engine.program.avatar), steps["steps"][-1]["eye"]:
        assert eye[2] == approx(8 * rise + 1.6, abs=0.02)


def test_collision_surfaces_arrive_unrounded(javascript):
    ball = tessellate(Sphere(math.pi))
    part = Submesh(Vertices(ball.points.astype(np.float32)), ball.triangles())
    program = lower(World((Node("A", shape=MeshShape(Mesh("ball", (part,)))),), "z"))
    [(points, triangles)] = javascript.run("surfaces", program)
    corners = np.reshape(points, (-1, 3))[np.reshape(triangles, (-1, 3))]
    assert (corners == ball.points.astype(np.float32)[ball.triangles()]).all()


def test_the_generated_types_are_up_to_date():
    spec = importlib.util.spec_from_file_location("program_types", ROOT / "tools/program_types.py")
    spec.loader.exec_module(tool := importlib.util.module_from_spec(spec))
    assert tool.Declarations().text() == tool.TARGET.read_text(), "run tools/program_types.py"
