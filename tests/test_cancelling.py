"""Long work that is closed between its steps leaves the scene and the disk as they were."""

from itertools import count, islice
from pathlib import Path

import pytest

from worldcue.io.disk.writing import write_files_in_steps
from worldcue.io.formats import Content
from worldcue.world.diagnostics import Report
from worldcue.world.steps import Step, finish, within

WORLD = """
SpatialGraph Crate Box { mass 1 }
translation 3 0 0 SpatialGraph Ball Sphere
When Startup play (Move Door by 0 1 0 For 1 sec), play (Push Crate by 0 5 0)
"""


def test_a_part_reports_within_its_share_and_is_closed_with_the_whole():
    closed = []

    def part():
        try:
            yield Step("Half", 0.5)
            return "made"
        finally:
            closed.append(True)

    assert finish(within(0, 1, part())) == "made"
    whole = within(0.5, 1, inner := part())
    assert next(whole) == Step("Half", 0.75)
    whole.close()
    assert len(closed) == 2 and next(inner, None) is None


def test_saving_that_is_cancelled_keeps_the_old_files(tmp_path):
    (old := tmp_path / "a.txt").write_text("old")
    work = write_files_in_steps({old: b"new", tmp_path / "b/c.txt": b"", tmp_path / "d.txt": b""})
    for _ in range(3):
        next(work)
    work.close()
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "old"


def reading(content):
    def work(bpy, _folder):
        from worldcue.scene.exchange.exporting import read_content

        return read_content(bpy.context, content, Report())

    return work


def baking(bpy, _folder):
    from worldcue.scene.play.baking import bake

    return bake(bpy.context, 0.2, ("", ""), Report())


def removing_a_bake(bpy, _folder):
    from worldcue.scene.bake.removal import remove_bake_in_steps

    return remove_bake_in_steps(bpy.context.scene, Report())


def exporting_a_path(bpy, _folder):
    from worldcue.scene.objects.paths import read_motion

    return read_motion(bpy.context, bpy.data.objects["Door"], Report())


def exporting_a_set(bpy, _folder):
    from worldcue.scene.scenegraph.exporting import scene_files

    return scene_files(bpy.context, Path("set.xml").resolve(), Report(), False)


def importing_a_set(bpy, folder):
    from worldcue.scene.blender.transaction import all_or_nothing
    from worldcue.scene.scenegraph.building import ImportSettings, import_scenegraph

    with all_or_nothing(bpy.context):
        yield from import_scenegraph(bpy.context, folder / "set.xml", Report(), ImportSettings())


def showing_a_set(bpy, _folder):
    from worldcue.scene.blender.transaction import all_or_nothing
    from worldcue.scene.scenegraph import display
    from worldcue.scene.scenegraph.library import GeometryLibrary

    objects = display.with_sources(bpy.context.scene.objects)
    before = [obj.worldcue.instance.display for obj in objects]
    try:
        with all_or_nothing(bpy.context), display.all_settings_or_none(objects):
            display.set_display(objects, "FULL")
            yield from display.refresh(objects, GeometryLibrary(bpy.context, Report()))
    except GeneratorExit:
        assert [obj.worldcue.instance.display for obj in objects] == before


def reloading_a_set(bpy, _folder):
    from worldcue.operators.sets import Reload

    return Reload.steps(None, bpy.context, Report())


def importing_text(bpy, _folder):
    from worldcue.scene.editing.text import import_text_world
    from worldcue.scene.logic.writing import all_logic_or_none
    from worldcue.stedel.parser import parse

    with all_logic_or_none(bpy.context.scene):
        yield from import_text_world(bpy.context, parse(WORLD, "a.stedel", Report()), Report())


@pytest.mark.parametrize(
    "work",
    [
        pytest.param(reading(Content.RULES), id="exporting rules"),
        pytest.param(reading(Content.ANIMATED), id="exporting animation"),
        baking,
        removing_a_bake,
        exporting_a_path,
        exporting_a_set,
        importing_a_set,
        showing_a_set,
        reloading_a_set,
        importing_text,
    ],
)
def test_cancelling_in_any_phase_leaves_the_scene(blender, tmp_path, work):
    from artists import add, instance, keys
    from staging import logic_text, write_logic
    from whole_file import changes_since, whole_file

    blender.context.scene.frame_end = 4
    keys(door := add("cube", "Door"), "location", (1, (0, 0, 0)), (4, (1, 0, 0)))
    door.modifiers.new("Wave", "WAVE")
    instance("Shelf", (0, 5, 0), add("cube", "Board"))
    write_logic("When Startup play (Move Door by 0 0 1 For 1 sec)")
    blender.ops.worldcue.export_scenegraph(filepath=str(tmp_path / "set.xml"))
    door.location.y = 7  # an edit that has no key yet
    if work is showing_a_set:
        blender.ops.worldcue.import_scenegraph(filepath=str(tmp_path / "set.xml"), display="BOX")
    if work is reloading_a_set:
        blender.ops.object.empty_add()
        blender.context.object.worldcue.instance.file = str(tmp_path / "set.xml")
        blender.ops.worldcue.scenegraph_reload()
    if work is removing_a_bake:
        blender.ops.worldcue.bake(seconds=0.2)
    logic, before, last = logic_text(), whole_file(), Step("", 0)
    for number in count(2, 2):
        steps = work(blender, tmp_path)
        if len(taken := list(islice(steps, number))) < number:
            break
        steps.close()
        assert last.fraction <= (last := taken[-1]).fraction <= 1
        assert (logic_text(), changes_since(before)) == (logic, {}), last
    assert number > 2
