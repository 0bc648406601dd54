"""The Alembic files of an export, as the Alembic library in Blender's importer reads them."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sets import drawn, read_set


def export(bpy, file):
    assert bpy.ops.worldcue.export_scenegraph(filepath=str(file)) == {"FINISHED"}


def reopen(bpy, file):
    """The one mesh object of an Alembic file, in an empty scene."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.alembic_import(filepath=str(file), as_background_job=False)
    return next(obj for obj in bpy.data.objects if obj.type == "MESH")


def corners(bpy, obj):
    """For each corner: its place, its normal, its face's normal, and its UVs."""
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return np.array(
        [
            [
                *mesh.vertices[mesh.loops[n].vertex_index].co,
                *mesh.corner_normals[n].vector,
                *face.normal,
                *(part for layer in mesh.uv_layers for part in layer.uv[n].vector),
            ]
            for face in mesh.polygons
            for n in face.loop_indices
        ]
    )


def test_a_mesh_keeps_its_faces_normals_uvs_colours_and_materials(blender, tmp_path):
    blender.ops.mesh.primitive_monkey_add()
    obj, random = blender.context.object, np.random.default_rng(1)
    mesh, count = obj.data, len(obj.data.loops)
    mesh.polygons.foreach_set("use_smooth", [n % 3 > 0 for n in range(len(mesh.polygons))])
    mesh.uv_layers.new(name="Second").uv.foreach_set("vector", random.random(2 * count))
    colors = random.random(4 * count)
    mesh.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER").data.foreach_set("color", colors)
    for name in ("Fur", "Eyes"):
        mesh.materials.append(blender.data.materials.new(name))
    mesh.polygons[7].material_index = 1
    wanted = corners(blender, obj)
    export(blender, tmp_path / "a.xml")
    back = reopen(blender, tmp_path / "a_files" / "Suzanne.abc")
    assert corners(blender, back) == pytest.approx(wanted, abs=2e-3)
    assert back.data.uv_layers.keys() == ["UVMap", "Second"]
    painted = [part for one in back.data.color_attributes["Paint"].data for part in one.color_srgb]
    assert painted == pytest.approx(colors, abs=0.01)
    names = [back.material_slots[face.material_index].name for face in back.data.polygons]
    assert names == ["Fur"] * 7 + ["Eyes"] + ["Fur"] * 492


def test_a_mesh_that_grows_from_nothing_has_each_frames_faces(blender, tmp_path):
    scene = blender.context.scene
    scene.frame_start, scene.frame_end = 2, 8
    blender.ops.mesh.primitive_cube_add()
    blender.context.object.data.materials.append(blender.data.materials.new("Wood"))
    build = blender.context.object.modifiers.new("Build", "BUILD")
    build.frame_start, build.frame_duration = 2, 6

    def places(obj, frame):
        blender.context.scene.frame_set(frame)
        return [row[:3] for row in corners(blender, obj).tolist()]

    wanted = {frame: places(blender.context.object, frame) for frame in (2, 3, 5, 8)}
    assert [len(found) for found in wanted.values()] == [0, 4, 12, 24]
    export(blender, tmp_path / "a.xml")
    back = reopen(blender, tmp_path / "a_files" / "Cube.abc")
    assert {frame: places(back, frame) for frame in wanted} == wanted


def test_mirrored_instances_face_outward_and_a_text_is_written_once(blender, tmp_path):
    blender.context.scene.frame_end = 2
    blender.ops.mesh.primitive_cube_add(size=1)
    cube = blender.context.object
    blender.ops.mesh.primitive_plane_add(size=8)
    cube.parent, cube.scale.x = blender.context.object, -1
    blender.context.object.instance_type = "VERTS"
    blender.ops.object.text_add()
    blender.context.object.modifiers.new("Thick", "SOLIDIFY")
    evaluated = blender.context.object.evaluated_get(blender.context.evaluated_depsgraph_get())
    letters = len(evaluated.to_mesh().polygons)
    export(blender, tmp_path / "a.xml")
    assert len(reopen(blender, tmp_path / "a_files" / "Text.abc").data.polygons) == letters
    mesh = reopen(blender, tmp_path / "a_files" / "Plane.abc").data
    assert len(mesh.polygons) == 1 + 4 * 6
    for face in mesh.polygons[1:]:
        outward = 2 * (np.array(face.center) - 4 * np.sign(face.center) * (1, 1, 0))
        assert face.normal[:] == pytest.approx(outward, abs=1e-5)
        assert mesh.corner_normals[face.loop_start].vector[:] == pytest.approx(outward, abs=1e-3)


def test_a_name_that_changed_only_its_case_does_not_find_the_earlier_geometry(blender, tmp_path):
    for name, size in (("lamp", 2), ("Lamp", 8)):
        blender.ops.mesh.primitive_cube_add(size=size)
        blender.context.object.name = name
        export(blender, tmp_path / "a.xml")
        blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.worldcue.import_scenegraph(filepath=str(tmp_path / "a.xml"))
    assert [points.max() for _, points in drawn(blender)] == [4]
    assert len(list((tmp_path / "a_files").iterdir())) == 1


FAILING_EXPORT = """
import os, resource, sys, tempfile
import bpy, worldcue
worldcue.register()
bpy.ops.mesh.primitive_monkey_add()
bpy.context.object.modifiers.new("Wave", "WAVE")
bpy.context.scene.frame_end = 3
state = lambda: [getattr(bpy.data, kind).keys() for kind in ("objects", "meshes", "collections")]
before, tempfile.tempdir = state(), "missing"
resource.setrlimit(resource.RLIMIT_FSIZE, (8000, -1))
try:
    bpy.ops.worldcue.export_scenegraph(filepath="out/a.xml")
except RuntimeError as error:
    print("refused:", error, "same scene:", state() == before, flush=True)
os._exit(0)
"""


@pytest.mark.bpy
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits")
def test_a_failed_write_is_an_error_and_changes_nothing(tmp_path):
    call = [sys.executable, "-B", "-c", FAILING_EXPORT]
    done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0
    assert "cannot write the file: File too large" in done.stdout.partition("refused:")[2]
    assert "same scene: True" in done.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("system", "metres"), [("METRIC", 0.01), ("NONE", 1)])
def test_unit_scale_turns_blender_units_into_metres_and_back(blender, tmp_path, system, metres):
    def empty_scene():
        blender.ops.wm.read_homefile(use_empty=True)
        units = blender.context.scene.unit_settings
        units.system, units.scale_length, blender.context.scene.frame_end = system, 0.01, 2

    def extent():
        points = np.vstack([points for _, points in drawn(blender)])
        return [*points.min(axis=0), *points.max(axis=0)]

    empty_scene()
    blender.ops.mesh.primitive_cube_add(size=100, location=(300, 0, 0))
    for frame in (2, 1):
        blender.context.object.location.z = 200 * frame
        blender.context.object.keyframe_insert("location", frame=frame)
    export(blender, file := tmp_path / "a.xml")
    assert read_set(file, 2)["/Cube"]["world"][12:15] == pytest.approx(
        [300 * metres, 400 * metres, 0]
    )
    cube = reopen(blender, tmp_path / "a_files" / "Cube.abc")
    assert cube.data.vertices[0].co[:] == pytest.approx([-50 * metres] * 3)
    for display in ("FULL", "BOX"):
        empty_scene()
        blender.ops.worldcue.import_scenegraph(filepath=str(file), display=display)
        assert extent() == pytest.approx([250, -50, 150, 350, 50, 250], rel=1e-5)
    export(blender, again := tmp_path / "b.xml")
    assert read_set(again, 2)["/Cube"]["world"] == pytest.approx(
        read_set(file, 2)["/Cube"]["world"]
    )
