"""Faults with which OGRE still loads a file, and what its scripts' colours and alpha mean."""

import struct
from dataclasses import replace

import numpy as np
import pytest
from ogre_reference import FACES, POINTS, binary_arm, convert, load, mesh_in, said, save, write_arm

from worldcue.io import ogre
from worldcue.world.diagnostics import Report
from worldcue.world.space.materials import Material, Texture

LAST_VERTEX = "</vertex></vertexbuffer>"
SPARE_UVS = '<vertex><texcoord u="0" v="0"/></vertex>' * 13


def assert_whole(path, warning):
    """The arm arrives with all its faces and a warning, and can be written and read again."""
    world = load(path, report := Report())
    points, triangles = world.nodes[0].shape.mesh.surface
    assert points[triangles].tolist() == np.array(POINTS)[np.array(FACES)].tolist()
    assert warning in said(report)
    assert all(found.where.file for found in report.warnings)
    save(world, again := path.with_name("again.mesh"))
    assert len(mesh_in(again).surface[1]) == len(FACES)
    return world.nodes[0].shape.mesh


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("</submeshnames>", '<submeshname name="gone" index="2"/></submeshnames>', "no submesh 2"),
        ("triangle_list", "quads", "'quads' is no operation type"),
        ('<normal  x="0.8"', '<normal x="nan"', "counts as 0"),
        ('<normal  x="0.8"', '<normal x="-1.#IND"', "counts as 0"),
        ('<normal  x="0.8"', "<normal", "has no 'x'"),
        ('<position  x="1"', '<position x="1.0f"', "what follows the number"),
        (LAST_VERTEX, '<texcoord u="0" v="0"/>' + LAST_VERTEX, "more <texcoord>"),
        (
            "</geometry>",
            f'<vertexbuffer texture_coords="1">{SPARE_UVS}</vertexbuffer></geometry>',
            "13 vertices",
        ),
        ('vertexindex="11"', 'vertexindex="99"', "bone weights that"),
        (' index="7"', ' index="70"', "pose 'Dent' moves vertices that are not there"),
        ('index="0" name="Bulge"', 'index="3" name="Bulge"', "pose 'Bulge'"),
        ('poseindex="1"', 'poseindex="5"', "names a pose that is not there"),
        ('name="Flex" length="1"', 'name="Flex"', "has no 'length'"),
        (
            "</submeshes>",
            '<submesh material="Skin2" usesharedvertices="true"/></submeshes>',
            "has no vertices",
        ),
        (
            "<poses>",
            '<boneassignments><vertexboneassignment vertexindex="0" boneindex="0" weight="1"/></boneassignments><poses>',
            "not there are left out",
        ),
    ],
)
def test_xml_that_ogre_takes_is_read_with_a_warning(tmp_path, old, new, warning):
    path = write_arm(tmp_path)
    path.write_text(path.read_text().replace(old, new, 1))
    assert_whole(path, warning)
    assert convert(path).is_file()  # OGRE's own converter takes it too


def test_the_poses_after_one_that_is_left_out_keep_their_animation(tmp_path):
    path = write_arm(tmp_path)
    path.write_text(path.read_text().replace('index="0" name="Bulge"', 'index="3" name="Bulge"'))
    [track] = mesh_in(path).pose_animations[0].tracks
    assert (track.pose, track.influences.tolist()) == ("Dent", [0, 0.5])


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    return binary_arm(tmp_path_factory.mktemp("arm"))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        (b"\0\0sleeve\n", b"\7\0sleeve\n", "no submesh 7, so its name is left out"),
        (struct.pack("<3f", 0.8, 0.6, 0), struct.pack("<3f", np.nan, 0.6, 0), "normal of vertex 0"),
        (struct.pack("<IHf", 11, 2, 0.75), struct.pack("<IHf", 99, 2, 0.75), "bone weights that"),
        (struct.pack("<4H", 1, 7, 24, 0), struct.pack("<4H", 1, 77, 24, 0), "unknown meaning 77"),
    ],
)
def test_a_binary_mesh_that_ogre_takes_is_read_with_a_warning(arm, tmp_path, old, new, warning):
    (path := tmp_path / "a.mesh").write_bytes(arm.read_bytes().replace(old, new, 1))
    assert_whole(path, warning)


@pytest.mark.parametrize("padding", [b"\n", b"\0" * 100, b"made with a game's own tool"])
def test_bytes_after_a_mesh_and_its_skeleton_are_left_out(arm, tmp_path, padding):
    for name in ("arm.mesh", "arm.skeleton"):
        (tmp_path / name).write_bytes(arm.with_name(name).read_bytes() + padding)
    mesh = assert_whole(tmp_path / "arm.mesh", f"last {len(padding)} bytes are no part of a mesh")
    assert (len(mesh.skeleton.bones), len(mesh.skeleton.animations)) == (3, 1)


def test_a_list_with_adjacency_has_its_corners_at_every_other_index(arm, tmp_path):
    operation = struct.pack("<HI", 0x4010, 8)
    data = arm.read_bytes().replace(operation + b"\4\0", operation + b"\x44\0")
    (path := tmp_path / "a.mesh").write_bytes(data)
    assert mesh_in(path).submeshes[0].triangles.ravel().tolist() == np.ravel(FACES)[::2].tolist()


def script(*lines, name="A"):
    return f"material {name} {{\ntechnique {{\npass {{\n" + "\n".join(lines) + "\n}\n}\n}\n"


def read(folder, text, report=None):
    (folder / "a.material").write_text(text)
    return mesh_in(folder / "a.material", report).materials


def written(folder, material):
    path = folder / "out.material"
    return ogre.material_files([material], path, folder, None, Report())[path].decode()


@pytest.mark.parametrize("fault", [script() + "}\n", script()[:-2], script() + "stray words\n"])
def test_a_script_with_a_stray_brace_or_word_gives_its_materials(tmp_path, fault):
    found = read(tmp_path, fault + script(name="B"), report := Report())
    assert [material.name for material in found] == ["A", "B"]
    assert [warning.where.line > 0 for warning in report.warnings] == [True]


@pytest.mark.parametrize(
    ("blend", "opacity"),
    [
        ("", 1),
        ("scene_blend add", 1),
        ("scene_blend dest_alpha one", 1),
        ("separate_scene_blend modulate alpha_blend", 1),
        ("scene_blend alpha_blend", 0.25),
        ("scene_blend src_alpha one_minus_src_alpha", 0.25),
        ("separate_scene_blend alpha_blend add", 0.25),
    ],
)
def test_alpha_counts_only_where_the_pass_blends_by_it(tmp_path, blend, opacity):
    text = script("diffuse 0.3 0.6 0.9 0.25", blend)
    [material] = read(tmp_path, text)
    assert material.opacity == opacity
    assert written(tmp_path, material).split() == text.split()
    edited = written(tmp_path, replace(material, opacity=0.5))
    assert "diffuse 0.3 0.6 0.9 0.5\n" in edited
    assert read(tmp_path, edited)[0].opacity == 0.5


def test_an_alpha_that_did_not_count_does_not_start_to_with_a_clear_texture(tmp_path):
    [material] = read(tmp_path, script("diffuse 1 1 1 0"))
    edited = replace(material, textures=(Texture("a.png"),), texture_alpha=True)
    [again] = read(tmp_path, written(tmp_path, edited))
    assert (again.opacity, again.texture_alpha) == (1, True)


def test_script_colours_are_srgb_as_blender_converts_it(blender, tmp_path):
    from mathutils import Color

    [material] = read(tmp_path, script("diffuse 0.5 0.02 1", "emissive 0.25 0.75 0"))
    for ours, theirs in ((material.color, (0.5, 0.02, 1)), (material.glow, (0.25, 0.75, 0))):
        assert ours == pytest.approx(Color(theirs).from_srgb_to_scene_linear()[:], abs=1e-4)
    [again] = read(tmp_path, written(tmp_path, Material("B", (0.8, 0.001, 1), glow=(3, 0.2, 0))))
    assert (*again.color, *again.glow) == (0.8, 0.001, 1, 3, 0.2, 0)
