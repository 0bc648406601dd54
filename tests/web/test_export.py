"""The operator, and Blender's animation on its way into a page."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from pages import files_of
from pytest import approx

from worldcue.world.diagnostics import Report
from worldcue.world.steps import finish

SAMPLES = Path(__file__).resolve().parents[2] / "samples"


def read(bpy):
    from worldcue.scene.exchange.tracks import read_animated_scene

    report = Report()
    world = finish(read_animated_scene(bpy.context, report))
    return world, [f"{warning.where}: {warning.message}" for warning in report.warnings]


def add_logic(bpy, tmp_path, text):
    (tmp_path / "logic.stedel").write_text(f"Up z {text}")
    assert bpy.ops.worldcue.import_stedel(filepath=str(tmp_path / "logic.stedel")) == {"FINISHED"}


def keyed_cube(bpy, name, path, first, last):
    """It goes evenly from one value to another in a second."""
    from worldcue.scene.blender.compat import action_curves

    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    cube.name = name
    for frame, value in ((1, first), (25, last)):
        setattr(cube, path, value)
        cube.keyframe_insert(path, frame=frame)
    cube.animation_data.action.name = f"{name}Action"
    for curve in action_curves(cube.animation_data.action):
        curve.keyframe_points[0].interpolation = "LINEAR"
    bpy.context.scene.frame_end = 30
    bpy.context.scene.frame_set(1)
    return cube


@pytest.mark.parametrize("extension", [".html", ".x3d", ".wrl"])
def test_an_imported_sample_is_published_with_its_rules_and_sounds(blender, tmp_path, extension):
    blender.ops.worldcue.import_stedel(filepath=str(SAMPLES / "lock/lock.stedel"))
    path = tmp_path / f"lock{extension}"
    assert blender.ops.worldcue.export_web(filepath=str(path)) == {"FINISHED"}
    files = files_of(path) if extension == ".html" else {"world.json": path.read_bytes()}
    text = files["world.json"].decode()
    assert "NotIntime" in text and "Yellow spoilt it" in text
    assert sum("sounds/" in name for name in files) + len(list(tmp_path.glob("*/*.wav"))) == 3
    assert str(SAMPLES) not in text


def test_a_name_without_an_extension_is_a_page_and_only_the_selection_goes(blender, tmp_path):
    for name in ("Left", "Taken"):
        blender.ops.mesh.primitive_monkey_add()
        blender.context.object.name = name
    blender.ops.worldcue.export_web(filepath=str(tmp_path / "a"), selected_only=True)
    data = json.loads(files_of(tmp_path / "a.html")["world.json"])
    assert {node["name"] for node in data["world"]["nodes"]} & {"Left", "Taken"} == {"Taken"}


def test_a_rule_with_a_missing_object_stops_the_export(blender, tmp_path):
    add_logic(
        blender,
        tmp_path,
        "SpatialGraph Door Box SpatialGraph < Touch T > Bell Box When Touch T play (Hide Door)",
    )
    door = blender.data.objects["Door"]
    door.users_collection[0].objects.unlink(door)
    with pytest.raises(RuntimeError, match="Door"):
        blender.ops.worldcue.export_web(filepath=str(tmp_path / "a.html"))
    assert not (tmp_path / "a.html").exists()


def test_keys_and_constraints_become_tracks_and_the_scene_stays_as_it_is(blender):
    cube = keyed_cube(blender, "Cube", "location", (0, 0, 0), (6, 0, 0))
    for name in ("Child", "Shadow"):
        blender.ops.object.empty_add(location=(0, 1, 0))
        blender.context.object.name = name
    blender.data.objects["Child"].parent = cube
    blender.data.objects["Shadow"].constraints.new("COPY_LOCATION").target = cube
    blender.context.scene.frame_set(13)
    cube.location.z = 5  # not keyed
    world, warnings = read(blender)
    assert (cube.location[:], blender.context.scene.frame_current) == ((3, 0, 5), 13)
    assert ["starts at the current frame, 13" in warning for warning in warnings] == [True]
    assert (len(blender.data.scenes), world.frame_rate) == (1, 60)
    assert [node.name for node in world.nodes] == ["Cube", "Shadow"]
    for node in world.nodes:
        assert node.track.matrices[:, 0, 3] == approx(np.linspace(3, 6, 31), abs=1e-4)
    assert world.nodes[0].children[0].track is None


def test_animation_that_is_not_published_is_named(blender):
    from worldcue.scene.blender.compat import action_curves

    cube = keyed_cube(blender, "Spinner", "rotation_euler", (0, 0, 0), (0, 0, 1))
    action_curves(cube.animation_data.action)[2].extrapolation = "LINEAR"
    action_curves(cube.animation_data.action)[2].keyframe_points[1].interpolation = "LINEAR"
    blender.ops.object.light_add()
    blender.context.object.data.keyframe_insert("energy")
    [energy, endless] = read(blender)[1]
    assert re.match(r"Point: .* not energy", energy)
    assert re.match(r"Spinner: .* up to frame 30", endless)


def test_the_timeline_and_an_action_that_a_rule_plays_move_as_in_play(blender, both, tmp_path):
    from worldcue.scene.play.session import Session

    keyed_cube(blender, "Mover", "location", (-9, 0, 0), (3, 0, 0))
    keyed_cube(blender, "Lid", "rotation_euler", (0, 0, 0), (0, 0, 1)).location = (1, 0, 0)
    blender.context.scene.frame_set(7)
    text = """DetectCollision Mover Lid is Hit Animate Lid with LidAction speed 0.5 is Open
        When Enter Hit play Open, play (Move Lid by 0 0 1 For 1 sec)"""
    add_logic(blender, tmp_path, text)
    world, warnings = read(blender)
    _, javascript = both(world, 1.5)
    trace = []
    with Session(blender.context, Report()) as session:
        session.start(trace.append, False).run(1.5)
        blender.context.view_layer.update()
        in_play = np.array(blender.data.objects["Lid"].matrix_world)[:3].ravel()
    assert ["starts at the current frame, 7" in warning for warning in warnings] == [True]
    assert javascript.ticks("Enter") == [e.tick for e in trace if e.event == "Enter"] == [25]
    lid = javascript.poses[[node.name for node in world.nodes].index("Lid")]
    assert math.atan2(lid[4], lid[0]) == approx(65 / 120, abs=1e-4)
    assert lid == approx(in_play, abs=1e-4)
