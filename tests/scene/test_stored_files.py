"""Saved .blend files: those of every released format version, and through the command line."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from model_files import canonical
from pytest import approx
from sets import read_set
from staging import at, box, logic_text, write_logic

from worldcue.cli import main
from worldcue.scene.stored.versions import FORMAT_VERSION

KEPT = Path(__file__).with_name("kept")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_file_of_each_format_version_opens_whole(blender, version):
    blender.ops.wm.open_mainfile(filepath=str(KEPT / f"version{version}.blend"))
    assert f"Up z\n{logic_text()}\n" == (KEPT / f"version{version}.stedel").read_text()
    objects = blender.data.objects
    assert at(objects["Door"], 25) == approx((1, 2, 3))  # baked
    assert objects["Ball"].worldcue.node.inertia[:] == (1, 0, 0, 0, 2, 0, 0, 0, 3)
    blender.ops.worldcue.remove_bake()
    assert at(objects["Door"]) == (0, 0, 0)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_imports_kept_in_each_format_version_export_as_they_came(blender, tmp_path, version):
    """The file holds `sources`, imported with Blender 4.2 from a folder that is gone."""
    project = shutil.copytree(KEPT, tmp_path / "project")
    sources = project / "sources"
    blender.ops.wm.open_mainfile(filepath=str(project / f"version{version}_imports.blend"))
    blender.context.window.scene = blender.data.scenes["Model"]
    blender.ops.worldcue.export_model(filepath=str(tmp_path / "out.model.xml"))
    assert canonical(tmp_path / "out.model.xml") == canonical(sources / "swing.model.xml")

    blender.context.window.scene = blender.data.scenes["Set"]
    blender.ops.worldcue.export_scenegraph(filepath=str(out := sources / "out.xml"))
    for frame in (1, 2):
        assert read_set(out, frame) == read_set(sources / "set.xml", frame)
    assert 'shot="12"' in out.read_text()
    assert "<review>Not part of the format</review>" in out.read_text()


def test_logic_from_a_newer_version_is_refused_and_left_alone(blender):
    obj = box("A")
    write_logic("When Startup play (Hide A)")
    obj.worldcue.version = FORMAT_VERSION + 1
    with pytest.raises(RuntimeError, match="made by a newer Worldcue"):
        blender.ops.worldcue.bake(seconds=1)
    write_logic("")
    assert len(obj.worldcue.logic) == 1


def test_the_command_line_runs_checks_and_converts_a_blend(blender, tmp_path, capsys):
    cart = box("Cart")
    box("Post", (3, 0, 0))
    cart.keyframe_insert("location", frame=1)
    cart.location.x = 4
    cart.keyframe_insert("location", frame=25)
    blender.context.scene.frame_set(1)
    write_logic("DetectCollision Cart Post is Hit When Enter Hit play (Move Post by 0 0 5)")
    blender.ops.wm.save_as_mainfile(filepath=(file := str(tmp_path / "a.blend")))
    assert main(["check", file]) == main(["convert", file, str(tmp_path / "a.stedel")]) == 0
    assert main(["run", file, "--until=1", f"--poses={tmp_path / 'poses'}"]) == 0
    poses = json.loads((tmp_path / "poses").read_text())
    assert (poses["Cart"][3], poses["Post"][11]) == approx((4, 5))
    assert "When Enter Hit play" in (tmp_path / "a.stedel").read_text()
    (tmp_path / "b.blend").write_text("not a blend")
    assert main(["check", str(tmp_path / "b.blend")]) == 1
    assert "b.blend: error:" in capsys.readouterr().err


def test_a_placed_set_keeps_its_animation_into_a_blend_and_out(blender, shared, tmp_path):
    corpus = shutil.copytree(
        shared / "corpus/scenegraphxml", tmp_path / "sets", copy_function=shutil.copyfile
    )
    frames = json.loads((corpus / "truth.json").read_text())["files"][
        "generated/animated/shot.xml"
    ]["frames"]
    (tmp_path / "w.stedel").write_text('SpatialGraph S Model "sets/generated/animated/shot.xml"')
    blender.ops.worldcue.import_stedel(filepath=str(tmp_path / "w.stedel"))
    x, y, z = frames["3"]["/cart"]["world"][12:15]
    assert at(blender.data.objects["S./cart"], 3) == approx((x, -z, y), abs=1e-4)
    blender.ops.wm.save_as_mainfile(filepath=(file := str(tmp_path / "a.blend")))
    assert main(["convert", file, str(tmp_path / "out.xml")]) == 0
    assert ".abc" in (tmp_path / "out.xml").read_text()


def test_the_command_exits_cleanly_after_using_the_bpy_module(blender, tmp_path):
    command = [sys.executable, "-m", "worldcue", "check", KEPT / "version1.blend"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_publishing_a_blend_takes_its_animation_or_says_why_not(blender, tmp_path, capsys):
    cart = box("Cart")
    for frame in (1, 25):
        cart.location.x = frame
        cart.keyframe_insert("location", frame=frame)
    for frame, animated in ((1, True), (25, False)):
        blender.context.scene.frame_set(frame)
        blender.ops.wm.save_as_mainfile(filepath=(file := str(tmp_path / "a.blend")))
        assert main(["convert", file, str(tmp_path / "a.x3d")]) == 0
        assert ("PositionInterpolator" in (tmp_path / "a.x3d").read_text()) == animated
        assert ("go to the first frame" in capsys.readouterr().err) != animated


def test_a_mesh_says_that_it_loses_an_objects_keyframes(blender, tmp_path, capsys):
    box("Cart").keyframe_insert("location", frame=1)
    blender.ops.wm.save_as_mainfile(filepath=(file := str(tmp_path / "a.blend")))
    assert main(["convert", file, str(tmp_path / "a.mesh")]) == 0
    assert "Cart: warning: this format cannot carry its keyframes" in capsys.readouterr().err
