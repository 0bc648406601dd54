"""Stored data is brought up to date, step by step, however it comes into a file."""

from pathlib import Path

import pytest
from staging import box, write_logic

from worldcue.scene.stored import versions

KEPT = Path(__file__).with_name("kept")
TODAY = versions.FORMAT_VERSION


@pytest.fixture
def future(blender, monkeypatch):
    """Two versions to come, whose steps leave their numbers on the block."""

    def step(number):
        return lambda block: block.__setitem__("steps", f"{block.get('steps', '')}{number}")

    monkeypatch.setattr(versions, "FORMAT_VERSION", TODAY + 2)
    monkeypatch.setattr(versions, "STEPS", {TODAY + 1: step("a"), TODAY + 2: step("b")})
    return blender


def bring_door(bpy, operator):
    operator(directory=str(KEPT / "version1.blend" / "Object"), filename="Door")
    bpy.context.view_layer.update()  # as a window does after each operator
    return bpy.data.objects["Door"]


@pytest.mark.parametrize("version", range(1, TODAY + 1))
def test_steps_run_once_and_in_order_on_opening(future, tmp_path, version):
    future.ops.wm.open_mainfile(filepath=str(KEPT / f"version{version}.blend"))
    door = future.data.objects["Door"]
    assert (door["steps"], door.worldcue.version) == ("ab", TODAY + 2)
    future.ops.wm.save_as_mainfile(filepath=(file := str(tmp_path / "a.blend")))
    future.ops.wm.open_mainfile(filepath=file)
    assert future.data.objects["Door"]["steps"] == "ab"


def test_an_appended_object_is_migrated(future):
    door = bring_door(future, future.ops.wm.append)
    assert (door["steps"], door.worldcue.version) == ("ab", TODAY + 2)


def test_a_linked_object_is_left_alone(future):
    door = bring_door(future, future.ops.wm.link)
    versions.migrate_file()
    assert (door.get("steps"), door.worldcue.version) == (None, 1)


def test_only_the_missing_steps_run(future):
    halfway, newer, plain = box("Halfway"), box("Newer"), box("Plain")
    halfway.worldcue.version, newer.worldcue.version = TODAY + 1, TODAY + 3
    versions.migrate_file()
    assert (halfway["steps"], halfway.worldcue.version) == ("b", TODAY + 2)
    assert (newer.get("steps"), newer.worldcue.version) == (None, TODAY + 3)
    assert not plain.is_property_set("worldcue")


def test_new_logic_does_not_lower_an_objects_version(blender):
    obj = box("A")
    obj.worldcue.version = TODAY + 1
    write_logic("Hide A is Vanish")
    assert obj.worldcue.version == TODAY + 1
