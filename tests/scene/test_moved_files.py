"""A project folder that is moved or copied takes its files along."""

import json
import shutil

import pytest
from ogre_reference import PIXEL
from pytest import approx
from staging import box, write_logic

from worldcue.cli import main

MATERIAL = "material M { technique { pass { texture_unit {\ntexture dot.png\n} } } }"


def write_way_and_rules(folder, distance):
    (folder / "ways").mkdir(parents=True, exist_ok=True)
    (folder / "ways/a.path").write_text(f"0 0 0 0 0 0 0 1\n1 {distance} 0 0 0 0 0 1\n")
    (folder / "rules.stedel").write_text(f"Up z When Startup play (Move B by 0 {distance} 0)")


def saved_project(blender, folder, home="."):
    write_way_and_rules(folder, 3)
    (folder / "a.stedel").write_text(
        'Up z SpatialGraph A Box SpatialGraph B Box Receiver "stedel:/rules.stedel"\n'
        'When Startup play (Follow A path "ways/a.path" once)'
    )
    blender.ops.worldcue.import_stedel(filepath=str(folder / "a.stedel"))
    (folder / home).mkdir(parents=True, exist_ok=True)
    blender.ops.wm.save_as_mainfile(filepath=str(folder / home / "a.blend"))
    return folder


def distances(file):
    """How far the path file and the receiver's file move their objects."""
    assert main(["run", str(file), "--until=1", f"--poses={file.with_name('poses')}"]) == 0
    poses = json.loads(file.with_name("poses").read_text())
    return approx((poses["A"][3], poses["B"][7]))


@pytest.mark.parametrize("home", [".", "work/scenes"])
def test_a_renamed_project(blender, tmp_path, home):
    new = saved_project(blender, tmp_path / "old", home).rename(tmp_path / "new")
    assert distances(new / home / "a.blend") == (3, 3)


def test_a_copy_uses_its_own_files(blender, tmp_path):
    copy = shutil.copytree(saved_project(blender, tmp_path / "old"), tmp_path / "copy")
    write_way_and_rules(copy, 5)
    assert distances(copy / "a.blend") == (5, 5)


def test_a_blend_that_moves_alone_or_is_saved_elsewhere_keeps_the_old_files(blender, tmp_path):
    old = saved_project(blender, tmp_path / "old")
    write_way_and_rules(tmp_path / "other", 5)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other/a.blend"))
    assert distances(tmp_path / "other/a.blend") == (3, 3)
    assert distances((old / "a.blend").rename(tmp_path / "a.blend")) == (3, 3)


def test_a_texture_imported_into_a_saved_blend_moves_along(blender, tmp_path):
    (old := tmp_path / "old").mkdir()
    (old / "dot.png").write_bytes(PIXEL)
    (old / "a.material").write_text(MATERIAL)
    blender.ops.wm.save_as_mainfile(filepath=str(old / "a.blend"))
    blender.ops.worldcue.import_ogre(filepath=str(old / "a.material"))
    blender.ops.wm.save_mainfile()
    blender.ops.wm.open_mainfile(filepath=str(old.rename(tmp_path / "new") / "a.blend"))
    assert blender.data.images["dot.png"].size[:] == (1, 1)


def test_a_texture_imported_before_and_after_the_first_save_is_one_image(blender, tmp_path):
    (tmp_path / "dot.png").write_bytes(PIXEL)
    (tmp_path / "a.material").write_text(MATERIAL)
    for _ in range(2):
        blender.ops.worldcue.import_ogre(filepath=str(tmp_path / "a.material"))
        blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert [image.name for image in blender.data.images] == ["dot.png"]


def test_saving_leaves_a_file_without_worldcue_data_alone(blender, tmp_path):
    blender.ops.mesh.primitive_cube_add()
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not any(
        b.is_property_set("worldcue") for b in (*blender.data.scenes, *blender.data.objects)
    )


def test_a_relative_path_survives_saving_elsewhere(blender, tmp_path):
    write_way_and_rules(tmp_path, 3)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    box("A"), box("B")
    write_logic('When Startup play (Follow A path "//ways/a.path" once)')
    write_way_and_rules(tmp_path / "other", 5)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other/a.blend"))
    assert distances(tmp_path / "other/a.blend") == (3, 0)
