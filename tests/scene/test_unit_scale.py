"""A scene modelled in centimetres plays and exports in metres."""

import pytest
from artists import baked, exported, keys, place, rigid
from pytest import approx
from staging import box, logic_text, write_logic

import worldcue
from worldcue.scene.exchange.tracks import read_animated_scene
from worldcue.world.diagnostics import Report
from worldcue.world.steps import finish


@pytest.fixture
def centimetres(blender):
    blender.context.scene.unit_settings.scale_length = 0.01
    return blender


def test_text_and_input_are_in_metres(centimetres):
    door = box("Door", (300, 0, 100), (100, 5, 200))
    text = "When Startup If distance from Avatar to Door < 2 play (Move Door by 0 0 1.5)"
    write_logic(text)
    assert logic_text() == text
    baked(1, "0 avatar 3 -1.5 1")
    assert place(door, 1) == approx((300, 0, 250))
    assert place(centimetres.data.objects["Worldcue View"], 1) == approx((300, -150, 100))


@pytest.mark.parametrize(("distance", "opens"), [(1.4, True), (1.7, False)])
def test_a_recipe_reaches_as_many_metres(centimetres, distance, opens):
    door = box("Door", (0, 0, 100), (100, 5, 200))
    centimetres.context.view_layer.update()
    centimetres.ops.worldcue.add_recipe(recipe="DOOR_APPROACH")
    baked(1.5, f"0 avatar 0 {-distance} 1.6")
    assert place(door, 1.5) == approx((-50, 50, 100) if opens else (0, 0, 100), abs=1e-2)


def test_there_and_back_through_a_file(centimetres, tmp_path):
    path = tmp_path / "lamp.stedel"
    path.write_text("""Up z translation 1 2 3 SpatialGraph < Proximity Near { size 2 2 2 } > Post Box { size 1 2 3 } {
        SpatialGraph Lamp Light { power 10 } } When Enter Near play (Move Post by 0 0 1), play (Change power of Lamp to 5)""")
    centimetres.ops.worldcue.import_stedel(filepath=str(path))
    post, lamp = (centimetres.data.objects[name] for name in ("Post", "Lamp"))
    centimetres.context.view_layer.update()
    assert (post.location[:], post.dimensions[:]) == ((100, 200, 300), (100, 200, 300))
    assert lamp.data.energy == 10 * 100**2  # light falls with the square of the distance in units
    exported(tmp_path / "again.stedel")
    assert (tmp_path / "again.stedel").read_text().split() == path.read_text().split()


def test_bodies_fall_as_in_blender_with_a_warning(centimetres):
    falling = rigid(box("Crate", (0, 0, 500), (50, 50, 50)), linear_damping=0)
    own = place(falling, 2)[2]
    assert "gravity does not follow Unit Scale" in baked(2)
    assert 500 - place(falling, 2)[2] == approx(500 - own, rel=0.02)


def test_keys_are_sensed_and_published_in_metres(centimetres):
    keys(box("Cart", size=(50, 50, 50)), "location", (1, (0, 0, 0)), (13, (400, 0, 0)))
    flag = box("Flag", (500, 0, 0), (50, 50, 50))
    write_logic(
        "DetectProximity Cart Flag radius 0.6 is Near When Enter Near play (Move Flag by 0 0 1)"
    )
    engine = worldcue.Engine(finish(read_animated_scene(centimetres.context, Report())))
    engine.run(1)
    assert (engine.poses()["Cart"][3], engine.poses()["Flag"][11]) == approx((4, 1))
    baked(1)
    assert place(flag, 1)[2] == approx(100)
