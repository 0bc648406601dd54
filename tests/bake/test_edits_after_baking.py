"""What the user does to a baked scene outlasts the bake, and the bake leaves their animation be."""

import bpy
import numpy as np
import pytest
from artists import baked, keys, shader_of
from pytest import approx
from staging import at, box, select, write_logic

from worldcue.scene.bake.removal import remove_bake, without_bake
from worldcue.world.diagnostics import Report

SLIDE = "When Time 0.1 sec play (Move Door by 5 0 0 For 0.5 sec)"
SWING = "When Time 0.1 sec play (Rotate Door axis 0 0 1 angle 90 about -0.5 0 0 For 0.5 sec)"
PAINT = "When Time 0.1 sec play (Paint Door color 1 0 0 For 0.5 sec)"

rebaking = pytest.mark.parametrize("again", [False, True], ids=["removed", "baked again"])


def unbake(again=False):
    said = baked(0.75) if again else ""
    remove_bake(bpy.context.scene, report := Report())
    return said + "\n".join(f"{found.where}: {found.message}" for found in report.warnings)


def corners(obj):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def baked_door(logic, location=(3.3, 2, 1)):
    """The door, and where its corners are at rest."""
    door = box("Door", location, (0.9, 0.1, 2))
    door.rotation_euler.z = 0.4
    write_logic(logic)
    at_rest = corners(door)
    baked(0.75)
    select(door)
    return door, at_rest


OPERATIONS = {
    "to deltas": lambda: bpy.ops.object.transforms_to_deltas(mode="ALL"),
    "apply": lambda: bpy.ops.object.transform_apply(),
    "apply scale": lambda: bpy.ops.object.transform_apply(location=False, rotation=False),
    "set origin": lambda: bpy.ops.object.origin_set(type="ORIGIN_CURSOR"),
}


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize(
    ("logic", "frame", "again"),
    [(SLIDE, 1, False), (SWING, 1, True), (SLIDE, 9, True), (SWING, 9, False), (SWING, 30, False)],
)
def test_changing_an_objects_axes_leaves_it_in_place(blender, operation, logic, frame, again):
    door, at_rest = baked_door(logic, (3.3, 0, 0))
    at(door, frame)
    OPERATIONS[operation]()
    standing = corners(door)
    with without_bake(bpy.context):
        assert corners(door) == approx(at_rest, abs=1e-3)
    assert corners(door) == approx(standing, abs=1e-5)
    said = unbake(again)
    at(door, 1)
    assert corners(door) == approx(at_rest, abs=1e-3)
    assert "out of place" not in said and (frame > 1 or not said)


def test_an_origin_that_was_set_is_followed_at_any_later_frame(blender):
    door, at_rest = baked_door(SWING)
    at(door, 9)
    OPERATIONS["set origin"]()
    at(door, 3)
    assert "Door: you applied its transform or set its origin" in unbake()
    assert corners(door) == approx(at_rest, abs=1e-3)


def test_a_move_of_the_users_is_not_taken_for_the_bakes(blender):
    door, at_rest = baked_door(SWING)
    door.location.z += 3
    assert unbake() == ""
    baked(0.75)
    door.location.z += 3
    at(door)
    OPERATIONS["apply"]()
    assert "Door: its transform was applied" in unbake()
    assert corners(door) == approx(np.add(at_rest, (0, 0, 6)), abs=1e-4)


@rebaking
@pytest.mark.parametrize("frame", [1, 9, 30])
@pytest.mark.parametrize("kind", ["material", "light"])
def test_a_colour_that_the_user_set_stays_whole(blender, kind, frame, again):
    if kind == "light":
        bpy.ops.object.light_add()
        bpy.context.object.name = "Door"
        color = bpy.context.object.data.color
    else:
        color = shader_of(box("Door")).inputs["Base Color"].default_value
    color[:3] = (0, 1, 0)
    write_logic(PAINT)
    baked(0.75)
    bpy.context.scene.frame_set(frame)
    color[:3] = (0.2, 0.3, 0.9)
    unbake(again)
    assert color[:3] == approx((0.2, 0.3, 0.9))


@rebaking
@pytest.mark.parametrize(
    ("logic", "path", "value"),
    [
        (SLIDE, "delta_location", (2, 0.5, 0)),
        (SWING, "delta_rotation_euler", (0.1, 0, 0.7)),
        ("When Startup play (Scale Door by 3 3 3 For 0.5 sec)", "delta_scale", (2, 1.5, 1)),
    ],
)
def test_a_delta_that_the_user_set_within_the_keys_range_stays(blender, logic, path, value, again):
    door, _ = baked_door(logic)
    at(door, 30)
    setattr(door, path, value)
    unbake(again)
    assert getattr(door, path)[:] == approx(value)


def test_the_keys_replace_a_colour_whole_as_the_frame_changes(blender):
    color = shader_of(box("Door")).inputs["Base Color"].default_value
    color[:3] = (0, 1, 0)
    write_logic(PAINT)
    baked(0.75)
    color[:3] = (0.2, 0.3, 0.9)
    bpy.context.scene.frame_set(30)
    assert color[:3] == approx((1, 0, 0))


@pytest.mark.parametrize("how", ["disabled", "muted"])
def test_a_value_left_from_an_earlier_frame_is_no_edit(blender, how):
    door, _ = baked_door(SLIDE)
    at(door, 9.5)
    if how == "muted":
        door.animation_data.nla_tracks[0].mute = True
    else:
        door.hide_viewport = True
    at(door, 2)
    assert (unbake(), door.delta_location[:]) == ("", (0, 0, 0))


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("action_influence", 0.5),
        ("action_extrapolation", "HOLD_FORWARD"),
        ("action_extrapolation", "NOTHING"),
        ("action_blend_type", "ADD"),
    ],
)
@pytest.mark.parametrize("has_track", [False, True])
def test_the_users_action_plays_as_it_did(blender, setting, value, has_track):
    door = box("Door")
    if has_track:
        keys(door, "rotation_euler", (1, (0, 0, 0)))
        door.animation_data.nla_tracks.new().strips.new("Mine", 1, door.animation_data.action)
        door.animation_data.action = None
    keys(door, "scale", (5, (2, 2, 2)), (9, (2, 2, 4)))
    setattr(door.animation_data, setting, value)
    write_logic(SLIDE)

    def heights():
        return [at(door, frame) and door.scale.z for frame in (7, 20, 1)]

    blenders = heights()
    baked(0.75)
    assert (heights(), at(door, 20)[0]) == (approx(blenders), approx(5))
    assert (unbake(), getattr(door.animation_data, setting)) == ("", value)


def test_baking_in_tweak_mode_says_that_the_bake_is_hidden(blender):
    keys(door := box("Door"), "scale", (1, (2, 2, 2)))
    animation = door.animation_data
    track = animation.nla_tracks.active = animation.nla_tracks.new()
    track.strips.new("Mine", 1, animation.action).select = True
    animation.action = None
    animation.use_tweak_mode = True
    write_logic(SLIDE)
    assert "its NLA is in tweak mode" in baked(0.75)
    animation.use_tweak_mode = False
    assert at(door, 20)[0] == approx(5)


@pytest.mark.parametrize("own", [[], ["Basis", "Dent"]])
def test_joining_a_resized_object_leaves_none_of_the_bakes_shape_keys(blender, own):
    wall = box("Wall", (6, 0, 0))
    for name in own:
        wall.shape_key_add(name=name)
    door, _ = baked_door("When Time 0.1 sec play (Resize Door by 2 2 2)")
    select(wall, door)
    bpy.ops.object.join()
    assert "Resize X" in wall.data.shape_keys.key_blocks
    unbake()
    assert (wall.data.shape_keys.key_blocks.keys() if wall.data.shape_keys else []) == own
