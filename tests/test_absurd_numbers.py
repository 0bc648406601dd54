"""Whatever numbers a node has, an export either refuses it by name or can be read again."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from worldcue.io.formats import load_world, read_world, write_world
from worldcue.io.options import Options
from worldcue.world.diagnostics import Location, OutputError, Report
from worldcue.world.logic.rules import Note
from worldcue.world.model import World
from worldcue.world.nodes import Node, Placement, Track
from worldcue.world.space import shapes
from worldcue.world.space.bodies import Body

ENDINGS = [".stedel", ".model.xml", ".model", ".mesh", ".mesh.xml", ".xml", ".path"]
SIZES = [0.0, 1e-320, 1e-160, 1e-40, 1e-15, 9e11, 1.1e12, 1e16, 1e29, 1e31, 3e38, 1e39, 1e308]
ABSURD = st.sampled_from([*SIZES, -1.0, -1e13, math.inf, -math.inf, math.nan])
SHAPES = {
    "box": lambda a, b: shapes.Box((a, 1.0, b)),
    "sphere": lambda a, _: shapes.Sphere(a),
    "cylinder": shapes.Cylinder,
    "capsule": shapes.Capsule,
    "light": lambda a, b: shapes.Light(shapes.LightKind.SPOT, a, b),
    "camera": lambda a, b: shapes.Camera(60.0, a, b),
}
SLOTS = ["a", "b", "x", "angle", "scale", "all", "mass", "inertia", "red", "outer x", "outer all"]


def world_with(kind, numbers, is_animated):
    def at(slot, usual=1.0):
        return numbers.get(slot, usual)

    def placement(x, scale, angle=0.0):
        return Placement((x, 0.0, 0.0), (0.0, 0.0, 1.0), angle, scale)

    poses = np.stack([np.eye(4)] * 2)
    poses[1, 0, 3] = at("x")
    inertia = ((at("inertia"), 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    inner = Node(
        "Odd",
        placement(at("x"), (at("scale", at("all")), at("all"), at("all")), at("angle", 30.0)),
        SHAPES[kind](at("a"), at("b", 2.0)),
        color=(at("red"), 0.5, 0.5),
        body=Body(at("mass"), inertia) if {"mass", "inertia"} & numbers.keys() else None,
        track=Track(1, poses) if is_animated else None,
        note=Note(Location("in.stedel", 2)),
    )
    outer = Node(
        "OddParent",
        placement(at("outer x"), (at("outer all"),) * 3),
        children=(inner,),
        note=Note(Location("in.stedel", 1)),
    )
    return World((outer, Node("Plain", shape=shapes.Box())))


@pytest.mark.parametrize("ending", ENDINGS)
@given(
    kind=st.sampled_from(list(SHAPES)),
    numbers=st.dictionaries(st.sampled_from(SLOTS), ABSURD, min_size=1, max_size=2),
)
@example(kind="sphere", numbers={"a": 1e-320})
@example(kind="box", numbers={"x": 1.1e12})
@example(kind="box", numbers={"x": 1e29, "outer all": 1e29})
def test_a_world_is_refused_by_name_or_read_again(tmp_path_factory, ending, kind, numbers):
    folder = tmp_path_factory.mktemp("absurd")
    file = folder / f"out{ending}"
    try:
        write_world(world_with(kind, numbers, ending == ".path"), file, Report(), Options())
    except OutputError as error:
        assert "'Odd" in str(error)
        assert not list(folder.iterdir())
    else:
        load_world(file, report := Report(), Options())
        assert not report.warnings


OPERATORS = {
    ".stedel": "export_stedel",
    ".model.xml": "export_model",
    ".mesh": "export_ogre",
    ".xml": "export_scenegraph",
    ".path": "export_path",
}


def spoil(obj, place, number):
    if place == "vertex":
        obj.data.vertices[0].co.x = number
    else:
        getattr(obj, place)[0] = number


@pytest.mark.parametrize("ending", OPERATORS)
def test_a_scene_is_refused_by_name_or_read_again(blender, tmp_path, ending):
    places = ("location", "rotation_euler", "scale", "vertex")
    cases = [(place, n) for place in places for n in (math.nan, math.inf, 1e35, 1e13, 1e-42, 0)]
    blender.context.scene.frame_end = 2
    for count, (place, number) in enumerate(cases):
        blender.data.batch_remove(list(blender.data.objects))
        blender.ops.mesh.primitive_cube_add()
        blender.context.object.name = "Odd"
        spoil(blender.context.object, place, number)
        file = tmp_path / str(count) / f"out{ending}"
        try:
            getattr(blender.ops.worldcue, OPERATORS[ending])(filepath=str(file))
        except RuntimeError as error:
            assert "Odd" in str(error), (place, number)
            assert "Traceback" not in str(error), (place, number)
            assert not file.parent.exists()
        else:
            read_world(file, Report(), Options())
