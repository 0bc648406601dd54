"""Skeletons and poses. OGRE's converter makes the input and reads the output."""

from pathlib import Path

import numpy as np
import pytest
from ogre_reference import (
    BONES,
    POINTS,
    VERSIONS,
    WEIGHTS,
    Y_UP,
    arm_at_its_last_key,
    as_ogre_reads,
    binary_arm,
    convert,
    load,
    mesh_in,
    said,
    save,
    skinned_files,
    table,
    write_arm,
    xyz,
)

from worldcue.scene.blender.compat import assign_action
from worldcue.world.diagnostics import Report


def deformed(blender, obj, frame):
    """The vertices in the world, with y up."""
    blender.context.scene.frame_set(frame)
    found = obj.evaluated_get(blender.context.evaluated_depsgraph_get())
    return np.array([found.matrix_world @ vertex.co for vertex in found.data.vertices]) @ Y_UP


def assert_same_points(ours, theirs):
    """In any order, and however often each is repeated."""
    apart = np.linalg.norm(ours[:, None] - theirs[None], axis=2)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < 1e-3


def import_arm(blender, path):
    blender.ops.worldcue.import_ogre(filepath=str(path))
    obj = next(found for found in blender.context.scene.objects if found.type == "MESH")
    return obj, obj.modifiers[0].object


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("order", ["little", "big"])
def test_a_skinned_mesh_moves_the_same_after_conversion(order, version, tmp_path):
    path = tmp_path / "out" / "copy.mesh"
    save(load(binary_arm(tmp_path, "-E", order)), path, ogre_version=version)
    assert skinned_files(path, 1.5) == pytest.approx(arm_at_its_last_key(), abs=1e-4)
    assert table(as_ogre_reads(path), ".//poseoffset", "xyz").tolist() == [[1, 2, 3], [0, 0, -1]]


@pytest.mark.parametrize("make", [write_arm, binary_arm])
def test_the_action_deforms_the_mesh_as_ogre_would(blender, make, tmp_path):
    obj, rig = import_arm(blender, make(tmp_path))
    assert deformed(blender, obj, 36) == pytest.approx(np.array(POINTS), abs=1e-5)  # at rest
    action = blender.data.actions["Wave"]
    assert tuple(action.frame_range) == (0, 48)
    assign_action(rig.animation_data, action, rig)
    assert deformed(blender, obj, 36) == pytest.approx(arm_at_its_last_key(), abs=1e-4)
    obj.location.x = 5
    assert deformed(blender, obj, 36) - (5, 0, 0) == pytest.approx(arm_at_its_last_key(), abs=1e-4)


def test_poses_are_shape_keys_and_their_animation_is_an_action(blender, tmp_path):
    obj, _ = import_arm(blender, binary_arm(tmp_path))
    keys = obj.data.shape_keys
    assert keys.key_blocks.keys() == ["Basis", "Bulge", "Dent"]
    assign_action(keys.animation_data, blender.data.actions["Flex"], keys)
    expected = np.array(POINTS, float)
    expected[4] += 0.75 * np.array([1, 2, 3])
    expected[7] += 0.25 * np.array([0, 0, -1])
    assert deformed(blender, obj, 12) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("suffix", [".mesh", ".mesh.xml"])
def test_a_rig_comes_back_with_its_numbers_names_and_motion(blender, suffix, tmp_path):
    import_arm(blender, binary_arm(tmp_path))
    blender.ops.wm.read_homefile(use_empty=True)
    blender.data.actions.new("Wave").use_fake_user = True  # so that Blender renames ours
    _, rig = import_arm(blender, tmp_path / "arm.mesh")
    rig.pose.bones["elbow"].location = (1, 2, 3)
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    path = tmp_path / "out" / f"arm{suffix}"
    blender.ops.worldcue.export_ogre(filepath=str(path))
    assert skinned_files(path, 1.5) == pytest.approx(arm_at_its_last_key(), abs=1e-4)
    skeleton = as_ogre_reads(path.with_name("arm.skeleton"))
    assert [bone.get("name") for bone in skeleton.iter("bone")] == [bone[0] for bone in BONES]
    assert skeleton.get("blendmode") == "cumulative"
    assert skeleton.find(".//animation").attrib == {"name": "Wave", "length": "2"}
    mesh = as_ogre_reads(path)
    assert mesh.find(".//submeshname").get("name") == "sleeve"
    keys = [table(key, "poseref", ("poseindex", "influence")) for key in mesh.iter("keyframe")]
    assert [{n: v for n, v in key.tolist() if v} for key in keys] == [{0: 1.5}, {1: 0.5}]


@pytest.mark.parametrize("edited", [False, True])
def test_the_normals_of_poses_last_until_a_shape_key_is_edited(blender, edited, tmp_path):
    path = write_arm(tmp_path)
    path.write_text(path.read_text().replace("<poseoffset", '<poseoffset nx="0" ny="1" nz="0"'))
    obj, _ = import_arm(blender, convert(path))
    obj.data.shape_keys.key_blocks["Dent"].data[0].co.x += edited
    blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "out.mesh"))
    found = [offset.get("ny") for offset in as_ogre_reads(tmp_path / "out.mesh").iter("poseoffset")]
    assert found == ([None] * 3 if edited else ["1"] * 2)


def test_a_blend_with_the_first_stored_format_still_exports_the_same(blender, tmp_path):
    """It holds the arm with one level of detail, imported with Blender 4.2."""
    blender.ops.wm.open_mainfile(filepath=str(Path(__file__).with_name("stored_1.blend")))
    blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "out.mesh"))
    assert skinned_files(tmp_path / "out.mesh", 1.5) == pytest.approx(
        arm_at_its_last_key(), abs=1e-4
    )
    root = as_ogre_reads(tmp_path / "out.mesh")
    assert root.find(".//lodgenerated").get("value") == "10"
    assert root.find("skeletonlink").get("name") == "arm.skeleton"
    assert root.find(".//submeshname").get("name") == "sleeve"
    assert "diffuse 1 0.5 0.25\n" in (tmp_path / "out.material").read_text()


def test_a_morph_becomes_poses_that_move_alike(tmp_path):
    path = write_arm(tmp_path)
    keys = "".join(
        f'<keyframe time="{time}">{"".join(xyz("position", np.multiply(p, size)) for p in POINTS)}'
        "</keyframe>"
        for time, size in ((0, 1), (1, 3))
    )
    path.write_text(
        f"""{path.read_text().partition("<poses>")[0]}<animations>
        <animation name="Grow" length="1"><tracks><track target="submesh" index="0" type="morph">
        <keyframes>{keys}</keyframes></track></tracks></animation></animations></mesh>"""
    )
    for source in (path, convert(path)):
        mesh = mesh_in(source)
        poses = {pose.name: pose for pose in mesh.submeshes[0].vertices.poses}
        points = mesh.surface[0].copy()
        for track in mesh.pose_animations[0].tracks:
            pose = poses[track.pose]
            points[pose.vertices] += pose.offsets * np.interp(0.25, track.times, track.influences)
        assert points == pytest.approx(np.array(POINTS) * 1.5)


@pytest.mark.parametrize("fault", ["missing", "cut", "foreign"])
def test_a_bad_skeleton_costs_neither_the_mesh_nor_its_weights(fault, tmp_path):
    path, skeleton = binary_arm(tmp_path), tmp_path / "arm.skeleton"
    skeleton.write_bytes(skeleton.read_bytes()[:-9] if fault == "cut" else b"another program's")
    if fault == "missing":
        skeleton.unlink()
    report = Report()
    save(load(path, report), tmp_path / "out" / "arm.mesh")
    assert "arm.skeleton" in said(report)
    root = as_ogre_reads(tmp_path / "out" / "arm.mesh")
    assert root.find("skeletonlink").get("name") == "arm.skeleton"
    assert len(root.findall(".//vertexboneassignment")) == len(WEIGHTS)


def make_rig(blender):
    """A tube on two bones, as an artist leaves it: moved, turned, scaled and keyed in Euler."""
    blender.ops.object.armature_add(location=(1, 2, 3), rotation=(0.3, 0.2, 1), enter_editmode=True)
    rig = blender.context.object
    upper = rig.data.edit_bones.new("Upper")
    upper.head, upper.tail, upper.roll = (0, 0, 1), (0.2, 0, 2), 0.5
    upper.parent = rig.data.edit_bones[0]
    blender.ops.object.mode_set(mode="OBJECT")
    rig.scale = (2, 2, 2)
    blender.ops.mesh.primitive_cylinder_add(vertices=6, location=(1, 2, 4))
    obj = blender.context.object
    obj.scale = (-1.5, 1.5, 1.5)
    for name, side in (("Bone", -1), ("Upper", 1)):
        half = [vertex.index for vertex in obj.data.vertices if vertex.co.z * side > 0]
        obj.vertex_groups.new(name=name).add(half, 1, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    bone = rig.pose.bones["Bone"]
    bone.rotation_mode = "XYZ"
    for frame, amount in ((1, 0), (13, 1)):
        bone.rotation_euler, bone.location = (amount, 0, -amount), (0, amount / 2, 0)
        bone.keyframe_insert("rotation_euler", frame=frame)
        bone.keyframe_insert("location", frame=frame)
    return obj, rig


@pytest.mark.parametrize("constrained", [False, True])
def test_a_rig_made_in_blender_moves_the_same_in_ogre(blender, constrained, tmp_path):
    obj, rig = make_rig(blender)
    if constrained:
        target = blender.data.objects.new("Target", None)
        target.location = (5, 0, 0)
        blender.context.scene.collection.objects.link(target)
        rig.pose.bones["Upper"].constraints.new("DAMPED_TRACK").target = target
    expected = deformed(blender, obj, 5)
    now = deformed(blender, obj, 9)
    blocks = len(blender.data.objects), len(blender.data.scenes), len(blender.data.armatures)
    blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "tube.mesh"))
    assert_same_points(skinned_files(tmp_path / "tube.mesh", 4 / 24), expected)
    assert blocks == (len(blender.data.objects), 1, len(blender.data.armatures))
    assert blender.context.scene.frame_current == 9
    assert np.array_equal(deformed(blender, obj, 9), now)


def test_modifiers_are_applied_to_the_rest_pose_and_to_shape_keys(blender, tmp_path):
    obj, _ = make_rig(blender)
    obj.modifiers.new("Array", "ARRAY").use_constant_offset = True
    obj.modifiers["Array"].use_relative_offset = False
    obj.modifiers.move(1, 0)
    obj.shape_key_add()
    key = obj.shape_key_add(name="Spike")
    key.data[0].co.z += 2
    key.value = 0
    expected = deformed(blender, obj, 5)
    blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "tube.mesh"))
    assert_same_points(skinned_files(tmp_path / "tube.mesh", 4 / 24), expected)
    offsets = table(as_ogre_reads(tmp_path / "tube.mesh"), ".//poseoffset", "xyz")
    assert len(offsets) >= 2 and np.allclose(offsets, (0, 3, 0))
    assert len(blender.data.meshes) == len(blender.data.shape_keys) == 1


def test_two_meshes_on_one_armature_share_its_skeleton(blender, tmp_path):
    obj, _ = make_rig(blender)
    other = obj.copy()
    other.location.x += 3
    blender.context.scene.collection.objects.link(other)
    blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "two.mesh"))
    mesh = mesh_in(tmp_path / "two.mesh")
    assert [bone.name for bone in mesh.skeleton.bones] == ["Bone", "Upper"]
    expected = np.vstack([deformed(blender, found, 5) for found in (obj, other)])
    assert_same_points(skinned_files(tmp_path / "two.mesh", 4 / 24), expected)
