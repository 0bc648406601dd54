"""A linked room with a library override plays its logic, which is edited in its own file."""

import pytest
from artists import baked, collect, exported, place
from pytest import approx
from staging import box, logic_text, select, write_logic

from worldcue.scene.editing.inventory import inventory


@pytest.fixture
def rooms(blender, tmp_path):
    """Two overrides of one room, in a file that was saved and opened."""
    door, button = box("Door"), box("Button", (2, 0, 0))
    write_logic("""Sensors Button < Touch Bell > Move Door by 0 0 1 For 0.5 sec is Open
        When Touch Bell play Open, play (Paint Door color 1 0 0), play (Resize Button by 2 2 2)""")
    collect("Room", door, button)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "room.blend"))
    blender.ops.wm.read_homefile(use_empty=True)
    with blender.data.libraries.load(str(tmp_path / "room.blend"), link=True) as (_, wanted):
        wanted.collections = ["Room"]
    (room,), scene = wanted.collections, blender.context.scene
    scene.collection.children.link(room)
    for _ in range(2):
        room.override_hierarchy_create(scene, blender.context.view_layer)
    scene.collection.children.unlink(room)
    reopen(blender, tmp_path)
    return blender.context.scene.objects


def reopen(bpy, folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))


def heights(bpy):
    return [place(bpy.context.scene.objects[name], 1)[2] for name in ("Door", "Door.001")]


def test_each_override_plays_by_itself_and_its_bake_is_kept(blender, rooms, tmp_path):
    assert not inventory(blender.context.scene).problems
    baked(1, "0 touch Room.001.Bell")
    assert heights(blender) == approx([0, 1])
    reopen(blender, tmp_path)
    assert heights(blender) == approx([0, 1])
    blender.ops.worldcue.remove_bake()
    reopen(blender, tmp_path)
    assert heights(blender) == approx([0, 0])
    assert not blender.data.actions


@pytest.mark.parametrize("name", ["a.stedel", "a.x3d", "a.mesh", "a.model.xml"])
def test_overrides_export(rooms, tmp_path, name):
    exported(tmp_path / name)
    assert (tmp_path / name).stat().st_size


def test_this_files_logic_may_use_an_override(blender, rooms, tmp_path):
    write_logic("When Startup play Room.Open, play (Move Door.001 by 0 0 2)")
    reopen(blender, tmp_path)
    assert "Sensors" not in logic_text()
    baked(1)
    assert heights(blender) == approx([1, 2])


@pytest.mark.parametrize(
    ("operator", "arguments"),
    [
        ("add_recipe", {"recipe": "BUTTON"}),
        ("add_item", {"kind": "TouchSensor"}),
        ("remove_item", {"section": "RULES"}),
        ("duplicate_item", {"section": "ACTIONS"}),
    ],
)
def test_editing_an_overrides_logic_is_refused_in_words(blender, rooms, operator, arguments):
    select(rooms["Door"])
    with pytest.raises(RuntimeError, match=r"^Error: '\w+' is linked from another file"):
        getattr(blender.ops.worldcue, operator)(**arguments)
