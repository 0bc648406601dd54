"""Real files in Blender, and after saving the .blend and exporting again."""

from xml.etree import ElementTree

import numpy as np
import pytest
from ogre_reference import (
    CORPUS,
    MESHES,
    SCRIPTS,
    TRUTH,
    Y_UP,
    assert_shape,
    corners,
    mesh_in,
    run,
    shown_diffuse,
)

from worldcue.io.ogre import read_materials
from worldcue.scene.meshes.materials import principled
from worldcue.world.diagnostics import Report

pytestmark = pytest.mark.usefixtures("shared")


def values(items, name, width):
    found = np.empty(len(items) * width, np.float32)
    items.foreach_get(name, found)
    return found.reshape(-1, width)


def directions(normals):
    return normals / np.linalg.norm(normals, axis=-1, keepdims=True).clip(1e-20)


@pytest.mark.parametrize("name", MESHES)
def test_a_mesh_agrees_with_ogre_in_blender(blender, name):
    truth = TRUTH["meshes"][name]
    assert blender.ops.worldcue.import_ogre(filepath=str(CORPUS / name)) == {"FINISHED"}
    [obj] = blender.context.scene.objects
    data = obj.data
    assert np.array_equal(obj.matrix_world, np.eye(4))
    assert not data.copy().validate()
    vertices = values(data.loops, "vertex_index", 1).astype(int).reshape(-1, 3)
    assert_shape(values(data.vertices, "co", 3)[vertices] @ Y_UP, truth)
    slots = values(data.polygons, "material_index", 1).ravel()
    for slot, part in enumerate(truth["submeshes"]):
        own = slots == slot
        assert own.sum() == part["triangle_count"] - part.get("repeated_index_triangles", 0)
        if part["material"]:
            assert data.materials[slot].name == part["material"]
        if "uv0_corner_mean" in part and not part.get("repeated_index_triangles", 0):
            uvs = values(data.uv_layers[0].uv, "vector", 2)[own.repeat(3)]
            u, v = uvs.mean(axis=0, dtype=float)
            assert (u, 1 - v) == pytest.approx(part["uv0_corner_mean"], rel=1e-4, abs=1e-6)
        if part["has_colours"]:
            colors = values(data.color_attributes[0].data, "color", 4)[vertices[own]]
            mean = colors.mean(axis=(0, 1), dtype=float)
            assert mean == pytest.approx(part["colour_corner_mean_rgba"], abs=1e-4)
    assert len(data.uv_layers) == max(part["uv_set_count"] for part in truth["submeshes"])


@pytest.mark.parametrize("name", ["opendungeons/Bed.mesh", "rigs-of-rods/sign-descent.mesh"])
def test_blender_shades_with_the_normals_of_the_file(blender, name, tmp_path):
    xml = run("OgreXMLConverter", CORPUS / name, tmp_path / "source.mesh.xml")
    expected = np.concatenate(list(corners(ElementTree.parse(xml).getroot(), "normal")))
    blender.ops.worldcue.import_ogre(filepath=str(CORPUS / name))
    found = values(blender.data.meshes[0].corner_normals, "vector", 3) @ Y_UP
    assert found == pytest.approx(directions(expected.reshape(-1, 3)), abs=0.02)


@pytest.mark.parametrize("name", MESHES)
def test_a_round_trip_turns_nothing_and_loses_nothing(blender, name, tmp_path):
    source = mesh_in(CORPUS / name)
    blender.ops.worldcue.import_ogre(filepath=str(CORPUS / name))
    blender.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), compress=False)
    blender.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    version = TRUTH["meshes"][name]["version"].replace("xml", "1.100")
    blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "out.mesh"), version=version)
    result = mesh_in(tmp_path / "out.mesh")
    assert result.kept[4:] == source.kept[4:]  # levels of detail, edge lists, tangents, strips
    assert result.pose_names == source.pose_names
    assert [a.name for a in result.pose_animations] == [a.name for a in source.pose_animations]
    assert (result.skeleton and result.skeleton.name) == (source.skeleton and source.skeleton.name)
    for new, old in zip(result.submeshes, source.submeshes, strict=True):
        assert (new.name, new.material) == (old.name, old.material)
        assert np.array_equal(new.triangles, old.triangles)
        used, new, old = old.triangles, new.vertices, old.vertices
        assert np.array_equal(new.positions, old.positions) and new.shared == old.shared
        if old.normals is None:
            assert new.normals is None
        else:
            assert np.allclose(new.normals[used], directions(old.normals[used]), atol=1e-5)
        for ours, theirs in zip((*new.uvs, new.colors), (*old.uvs, old.colors), strict=True):
            assert ours is theirs is None or np.allclose(ours[used], theirs[used], atol=1e-6)
        assert [pose.name for pose in new.poses] == [pose.name for pose in old.poses]
        assert np.allclose(pulls(new), pulls(old), atol=1e-6)


def pulls(vertices):
    result = np.zeros((len(vertices.positions), 256))
    if weights := vertices.weights:
        np.add.at(result, (weights.vertices, weights.bones), weights.amounts)
    return result / result.sum(axis=1, keepdims=True).clip(1e-9)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_agrees_with_ogre_in_blender_and_comes_back_the_same(blender, name, tmp_path):
    truth = TRUTH["materials"][name]
    blender.ops.worldcue.import_ogre(filepath=str(CORPUS / name))
    assert {material.name for material in blender.data.materials} == set(truth)
    texts = {
        name: one.script for name, one in read_materials(CORPUS / name, None, Report()).items()
    }
    for material in blender.data.materials:
        expected, inputs = truth[material.name], principled(material).inputs
        color = (*inputs["Base Color"].default_value[:3], inputs["Alpha"].default_value)
        assert color == pytest.approx(shown_diffuse(expected, texts[material.name]), abs=1e-5)
        nodes = [node for node in material.node_tree.nodes if node.type == "TEX_IMAGE"]
        names = expected.get("textures", [])
        assert [node.image.filepath for node in nodes][: len(names)] == [f"//{n}" for n in names]
    if truth:
        blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "out.material"))
        assert mesh_in(tmp_path / "out.material").materials == mesh_in(CORPUS / name).materials
