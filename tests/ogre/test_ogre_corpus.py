"""Real files against OGRE's own readings of them, without Blender."""

import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from ogre_reference import (
    CORPUS,
    MESHES,
    SCRIPTS,
    TRUTH,
    VERSIONS,
    as_ogre_reads,
    assert_shape,
    corners,
    load,
    mesh_in,
    run,
    save,
    shown_diffuse,
    table,
)

from worldcue.io import ogre
from worldcue.io.ogre import scripts, shading
from worldcue.world.diagnostics import Report

pytestmark = pytest.mark.usefixtures("shared")


@pytest.mark.parametrize("name", MESHES)
def test_a_mesh_agrees_with_ogre(name):
    truth, mesh = TRUTH["meshes"][name], mesh_in(CORPUS / name)
    points, triangles = mesh.surface
    assert_shape(points[triangles], truth)
    assert (mesh.skeleton and mesh.skeleton.name) == truth.get("skeleton")
    assert sum(len(vertices.poses) for vertices in mesh.starts) == truth.get("pose_count", 0)
    for part, expected in zip(mesh.submeshes, truth["submeshes"], strict=True):
        vertices = part.vertices
        assert (part.material.name if part.material else "") == expected["material"]
        assert len(part.triangles) == expected["triangle_count"]
        assert len(vertices.positions) == expected["vertex_count"]
        assert vertices.shared == expected["uses_shared_geometry"]
        assert [f"float{uvs.shape[1]}" for uvs in vertices.uvs] == expected.get(
            "uv_set_types", ["float2"]
        )
        assert (vertices.normals is not None) == expected["has_normals"]
        assert (vertices.colors is not None) == expected["has_colours"]
        if "uv0_corner_mean" in expected:
            u, v = vertices.uvs[0][part.triangles].mean(axis=(0, 1), dtype=float)[:2]
            assert (u, 1 - v) == pytest.approx(expected["uv0_corner_mean"], rel=1e-4, abs=1e-6)
        if vertices.colors is not None:
            mean = vertices.colors[part.triangles].mean(axis=(0, 1), dtype=float)
            assert mean == pytest.approx(expected["colour_corner_mean_rgba"], abs=1e-4)


def test_packed_normals_are_unit_vectors_that_face_as_their_triangles_do():
    for part in mesh_in(CORPUS / "ogre/TestLevel_b0.mesh").submeshes:
        a, b, c = part.vertices.positions[part.triangles].transpose(1, 0, 2)
        normals = part.vertices.normals
        assert np.linalg.norm(normals, axis=1) == pytest.approx(1, abs=0.01)
        assert ((np.cross(b - a, c - a) * normals[part.triangles[:, 0]]).sum(1) > 0).mean() > 0.95


@pytest.mark.parametrize("name", MESHES)
def test_ogre_reads_what_is_written_and_agrees(name, tmp_path):
    truth = TRUTH["meshes"][name]
    save(load(CORPUS / name), tmp_path / "out.mesh")
    root = as_ogre_reads(tmp_path / "out.mesh")
    assert_shape(np.concatenate(list(corners(root))), truth)
    assert len(root.findall("levelofdetail/*")) + 1 == truth.get("lod_levels", 1)
    assert len(root.findall("poses/pose")) == truth.get("pose_count", 0)
    assert [(s.get("material"), s.get("operationtype")) for s in root.iter("submesh")] == [
        (part["material"], part["operation_type"]) for part in truth["submeshes"]
    ]


@pytest.mark.parametrize("suffix", [".mesh", ".mesh.xml"])
@pytest.mark.parametrize(
    "name",
    ["ogre/testmirroreduvmesh.mesh", "derived/strip_fan.mesh", "derived/colours_argb.mesh"],
)
def test_ogre_sees_no_difference_between_a_file_and_its_copy(name, suffix, tmp_path):
    shutil.copyfile(CORPUS / name, tmp_path / "source.mesh")
    save(load(CORPUS / name), tmp_path / f"copy{suffix}")
    paths = (tmp_path / "source.mesh", tmp_path / f"copy{suffix}")
    source, copy = (as_ogre_reads(path) for path in paths)
    for tag in ("face", "position", "normal", "tangent", "colour_diffuse"):
        assert [e.attrib for e in copy.iter(tag)] == [e.attrib for e in source.iter(tag)]


@pytest.mark.parametrize("version", VERSIONS)
def test_the_game_gets_the_version_that_it_needs(version, tmp_path):
    name, path = "derived/cornell_lod_v1_41.mesh", tmp_path / "out.mesh"
    save(load(CORPUS / name), path, ogre_version=version)
    assert path.read_bytes()[2:].startswith(f"[MeshSerializer_v{version}]\n".encode())
    root = as_ogre_reads(path)
    assert_shape(np.concatenate(list(corners(root))), TRUTH["meshes"][name])
    source = run("OgreXMLConverter", CORPUS / name, tmp_path / "source.mesh.xml")
    faces = [
        table(r, ".//lodfacelist/face", ("v1", "v2", "v3"))
        for r in (root, ElementTree.parse(source))
    ]
    assert len(faces[0]) and np.array_equal(*faces)
    assert table(root, "levelofdetail/lodgenerated", ["value"]).ravel().tolist() == [100, 200]


def test_the_game_gets_unshared_geometry(tmp_path):
    name, path = "rigs-of-rods/sign-descent.mesh", tmp_path / "out.mesh"
    truth = TRUTH["meshes"][name]
    save(load(CORPUS / name), path, unshared_geometry=True)
    root = as_ogre_reads(path)
    assert root.find("sharedgeometry") is None
    counts = [int(geometry.get("vertexcount")) for geometry in root.iter("geometry")]
    assert counts == [part["used_vertex_count"] for part in truth["submeshes"]]
    assert_shape(np.concatenate(list(corners(root))), truth)


def test_edge_lists_keep_their_bytes_through_another_byte_order(tmp_path):
    little = run(
        "OgreMeshUpgrader", CORPUS / "opendungeons/Kobold_v1_41.mesh", tmp_path / "little.mesh"
    )
    save(load(CORPUS / "derived/kobold_big_endian.mesh"), tmp_path / "out.mesh")
    assert little.read_bytes()[-5000:] == (tmp_path / "out.mesh").read_bytes()[-5000:]


def assert_materials(materials, truth):
    assert list(materials) == list(truth)
    for name, expected in truth.items():
        material = materials[name]
        block = scripts.parse(material.script, "", Report())[-1]
        assert len(block.blocks("technique")) == expected["technique_count"]
        if "pass_count" not in expected:
            continue
        assert len(block.blocks("technique")[0].blocks("pass")) == expected["pass_count"]
        units = shading.first_pass(block).blocks("texture_unit")
        assert len(units) == expected["texture_unit_count"]
        diffuse = shown_diffuse(expected, scripts.printed(shading.first_pass(block)))
        assert (*material.color, material.opacity) == pytest.approx(diffuse, abs=1e-5)
        assert material.vertex_colors == expected["diffuse_from_vertex_colour"]
        names = expected.get("textures", [])
        assert [texture.reference for texture in material.textures][: len(names)] == names


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_agrees_with_ogre_as_read_and_as_written(name, tmp_path):
    materials = ogre.read_materials(CORPUS / name, None, Report())
    assert_materials(materials, TRUTH["materials"][name])
    if materials:
        save(load(CORPUS / name), tmp_path / "alone.material")
        again = ogre.read_materials(tmp_path / "alone.material", None, Report())
        assert_materials(again, TRUTH["materials"][name])
        assert again == materials
