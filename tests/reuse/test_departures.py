"""Logic when its objects are joined or deleted."""

import math
from pathlib import Path

import bpy
import pytest
from authoring import problems, statements
from pytest import approx
from staging import box, select, write_logic

pytestmark = pytest.mark.usefixtures("blender")
ops = bpy.ops.worldcue


def corners(obj, first=0):
    bpy.context.view_layer.update()
    return [approx((obj.matrix_world @ v.co)[:], abs=1e-4) for v in obj.data.vertices[first:]]


@pytest.mark.parametrize("operator", ["add_recipe", "add_behaviour"])
def test_a_door_joined_to_its_knob_swings_as_before(play, operator):
    door = box("Door", (4, 0, 1), (1, 0.1, 2))
    given = {"recipe": "DOOR_CLICK"} if operator == "add_recipe" else {"name": "Swinging Door"}
    getattr(ops, operator)(**given)
    play("0 touch Handle")
    wanted = corners(door)
    ops.remove_bake()
    knob = box("Knob", (4.4, -0.1, 1), (0.1, 0.1, 0.1))
    knob.rotation_euler = (math.pi / 2, 0, 0.3)
    select(knob, door)
    bpy.ops.object.join()
    assert [obj.name for obj in bpy.data.objects] == ["Knob"]
    play("0 touch Handle")
    assert [(knob.matrix_world @ v.co)[:] for v in knob.data.vertices[8:]] == wanted


def test_joining_keeps_a_lone_sensor_and_the_rules_of_others():
    first, second, third = box("A"), box("B", (3, 0, 0)), box("C", (6, 0, 0))
    write_logic("""Sensors B < Proximity Near { size 2 2 2 } > Sensors C < Touch Lone >
        When Key E play (Hide B)""")
    box("Far")
    with bpy.context.temp_override(
        active_object=first, selected_editable_objects=[first, second, third]
    ):
        bpy.ops.object.join()
    assert statements() == [
        "Sensors A < Proximity Near { size 2 2 2 center 3 0 0 } >",
        "Sensors A < Touch Lone >",
        "When Key E play (Hide A)",
    ]


@pytest.mark.parametrize("way", ["viewport", "outliner", "unlinked"])
def test_a_deleted_object_goes_and_its_rule_says_what_it_played(reopen, way):
    bell, door = box("Bell"), box("Door")
    write_logic("Sensors Bell < Touch Ring > Move Door by 1 0 0 is Open When Touch Ring play Open")
    select(door)
    if way == "viewport":
        bpy.context.view_layer.objects.active = bell
        bpy.ops.object.delete()
    elif way == "outliner":
        bpy.data.objects.remove(door)
    else:
        select(bell)
        bpy.context.view_layer.update()
        door.users_collection[0].objects.unlink(door)
        bpy.context.view_layer.update()
        assert "Door" in bpy.data.objects  # a script may be about to link it elsewhere
        reopen()
    assert [obj.name for obj in bpy.data.objects] == ["Bell"]
    assert statements() == ["Sensors Bell < Touch Ring >", "When Touch Ring play Open"]
    assert problems() == ["'Open' has been deleted; choose another"]


def test_what_the_user_has_protected_stays(reopen):
    door = box("Door")
    write_logic("When Startup play (Hide Door)")
    door.use_fake_user = True
    bpy.ops.object.delete()
    reopen()
    assert len(bpy.data.objects["Door"].worldcue.logic) == 1


def test_a_file_of_the_first_release_gains_the_same_guards():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "scene/kept/version1.blend"))
    before = statements()
    holding = [obj for obj in bpy.data.objects if obj.worldcue.logic]
    assert holding and all(obj.worldcue.keeper == obj for obj in holding)
    held = len(bpy.data.objects["Door"].worldcue.logic)
    bpy.data.objects.remove(bpy.data.objects["Door"])
    assert len(statements()) == len(before) - held
    assert set(statements()) <= set(before)
    assert "'Door' has been deleted; choose another" in problems()
