"""Logic keeps its place in the world through Apply Transforms, Set Origin and mirroring."""

import math

import numpy as np
import pytest
from artists import add, baked, exported, place
from mathutils import Matrix
from pytest import approx
from staging import box, logic_text, select, write_logic

import worldcue

APPLIED = [
    {},
    {"location": False, "rotation": False},
    {"location": False, "scale": False},
    {"rotation": False, "scale": False},
]
MOTIONS = [
    "Rotate Door axis 0 0 1 angle 80 about -0.5 0 0 local",
    "Rotate Door axis 0 1 0 angle 50 local",
    "Rotate Door axis 0 0 1 angle 50",
    "Move Door by 1 0.5 0 local",
    "Move Door by 1 0.5 0",
]


def corners_after(bpy, obj, inputs=""):
    baked(1, inputs)
    found = np.array([place(obj, 0.25, vertex.co[:]) for vertex in obj.data.vertices])
    bpy.ops.worldcue.remove_bake()
    return found


@pytest.mark.parametrize("applied", APPLIED)
@pytest.mark.parametrize("motion", MOTIONS)
@pytest.mark.parametrize(("kind", "width"), [("cube", 1), ("cube", -1.5), ("plane", 2)])
def test_applying_transforms_changes_no_motion(blender, kind, width, motion, applied):
    door = add(kind, "Door", (10, 2, 1), (width, 0.1, 2), size=1, rotation=(0, 0, 0.6))
    write_logic(f"When Startup play ({motion})")
    before = corners_after(blender, door)
    blender.ops.object.transform_apply(**applied)
    assert corners_after(blender, door) == approx(before, abs=1e-3)


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("motion", MOTIONS[2::2])
def test_applying_a_parents_transforms_changes_no_motion(blender, motion, both):
    cabinet, door = box("Cabinet", (3, 0, 0), (2, 2, 2)), box("Door", (0, -1, 0), (0.5, 0.1, 0.5))
    write_logic(f"When Startup play ({motion})")
    door.parent, cabinet.rotation_euler = cabinet, (0.3, 0, 1)
    before = corners_after(blender, door)
    select(*(cabinet, door)[: 1 + both])
    blender.ops.object.transform_apply()
    assert corners_after(blender, door) == approx(before, abs=1e-3)


@pytest.mark.parametrize("degrees", [0, 90, 30])
def test_applying_transforms_leaves_a_sensors_box(blender, degrees):
    mat = box("Mat", (10, 0, 0), (4, 1, 0.1))
    mat.rotation_euler.z = math.radians(degrees)
    flag = box("Flag")
    write_logic(
        "Sensors Mat < Proximity On { size 1 1 40 } > When Enter On play (Move Flag by 0 0 1)"
    )
    visits = [(1.9, 0), (2.1, 0), (0, 0.45), (0, 0.55), (1.9, 0.7), (-1.9, -0.45)]  # three inside
    turn = Matrix.Rotation(math.radians(degrees), 2)
    inputs = "".join(
        f"{n / 5} avatar {10 + (turn[0][0] * x + turn[0][1] * y)} {turn[1][0] * x + turn[1][1] * y} 1.9\n"
        f"{n / 5 + 0.1} avatar 0 50 0\n"
        for n, (x, y) in enumerate(visits)
    )
    select(mat)
    blender.ops.object.transform_apply()
    baked(2, inputs)
    assert place(flag, 2)[2] == approx(3)


def test_set_origin_moves_only_a_hinge_that_is_the_origin(blender):
    box("Door", (10, 0, 1))
    write_logic(
        "Rotate Door axis 0 0 1 angle 90 is Spin Rotate Door axis 0 0 1 angle 90 about 0.5 0 0 is Swing"
    )
    blender.context.scene.cursor.location = (9.5, 0, 1)
    blender.ops.object.origin_set(type="ORIGIN_CURSOR")
    blender.context.view_layer.update()
    assert "angle 90 is Spin" in logic_text() and "about 1 0 0 is Swing" in logic_text()


def test_editing_the_mesh_changes_no_logic(blender):
    box("Door")
    write_logic("Rotate Door axis 0 0 1 angle 90 about 0.5 0 0 is Swing")
    before = logic_text()
    blender.ops.object.mode_set(mode="EDIT")
    blender.ops.transform.translate(value=(1, 0, 0))
    blender.ops.object.mode_set(mode="OBJECT")
    assert logic_text() == before


def test_undo_and_redo_of_an_apply(blender):
    box("Door", (10, 0, 1))
    write_logic("Rotate Door axis 0 0 1 angle 90 about 0.5 0 0 is Swing")
    blender.ops.ed.undo_push()
    blender.ops.object.transform_apply("EXEC_DEFAULT", True)
    assert "about 10.5 0 1" in logic_text()
    blender.ops.ed.undo()
    assert "about 0.5 0 0" in logic_text()
    blender.ops.ed.redo()
    assert "about 10.5 0 1" in logic_text()


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("motion", [MOTIONS[0], MOTIONS[1], MOTIONS[3]])
def test_a_mirrored_copy_moves_as_the_mirror_image(blender, tmp_path, motion, axis):
    door = add("cube", "Door", (0, 0, 1), (1, 0.1, 2), size=1, rotation=(0, 0, 0.4))
    write_logic(f"When Startup play ({motion})")
    blender.ops.object.duplicate()
    copy = blender.context.object
    blender.ops.transform.mirror(constraint_axis=[index == axis for index in range(3)])
    expected = corners_after(blender, door)
    expected[:, axis] *= -1
    assert corners_after(blender, copy) == approx(expected, abs=1e-4)

    exported(tmp_path / "doors.stedel")
    engine = worldcue.Engine(worldcue.load(tmp_path / "doors.stedel"))
    engine.run(1)
    points = np.array([(*vertex.co, 1) for vertex in copy.data.vertices])
    assert (points @ np.reshape(engine.poses()["Door.001"], (4, 4)).T)[:, :3] == approx(
        expected, abs=1e-4
    )

    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.worldcue.import_stedel(filepath=str(tmp_path / "doors.stedel"))
    assert corners_after(blender, blender.data.objects["Door.001"]) == approx(expected, abs=1e-4)


@pytest.mark.parametrize("motion", ["Move Part by 1 0 0", "Move Part by 0 1 0 local"])
def test_a_box_sheared_on_a_corner_moves_as_in_its_text(blender, tmp_path, motion):
    (path := tmp_path / "corner.stedel").write_text(f"""Up z SpatialGraph Base Box {{
        from top left front out to bottom right back in scale 1 2 3 SpatialGraph Part Box }}
        When Startup play ({motion})""")
    engine = worldcue.Engine(worldcue.load(path))
    engine.run(1)
    blender.ops.worldcue.import_stedel(filepath=str(path))
    baked(1)
    assert place(blender.data.objects["Part"], 1) == approx(
        engine.poses()["Part"][3:12:4], abs=1e-4
    )
