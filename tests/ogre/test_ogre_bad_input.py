"""Damaged, foreign and oddly saved files, and random ones."""

import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ogre_reference import (
    FACES,
    POINTS,
    VERSIONS,
    binary_arm,
    load,
    mesh_in,
    write_arm,
)

from worldcue.io import ogre
from worldcue.io.disk.writing import write_files
from worldcue.io.ogre.binary_reader import read_binary
from worldcue.io.ogre.skeletons import read_skeleton
from worldcue.io.options import Options
from worldcue.world.diagnostics import InputError, OutputError, Report
from worldcue.world.space.meshes import Mesh, Submesh, Vertices


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    return binary_arm(tmp_path_factory.mktemp("arm"))


def test_a_mesh_cut_anywhere_is_refused(arm):
    data = arm.read_bytes()
    for length in range(len(data)):
        with pytest.raises(InputError, match="cut short" if length > 2 else "empty|not an OGRE"):
            read_binary(data[:length], arm, Report())


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.mesh", b"MeshVersionFormatted 1\nDimension 3\n", "not an OGRE mesh"),
        ("a.mesh", b"<mesh><submeshes/></mesh>", "name it .mesh.xml"),
        ("a.mesh", b"\0\x10[Serializer_v1.80]\n", "not an OGRE mesh"),
        ("a.mesh", b"\0\x10[MeshSerializer_v2.1 R2]\n", r"OGRE-Next mesh \(version 2.1 R2\)"),
        ("a.mesh", b"\0\x10[MeshSerializer_v1.20]\n", "version 1.20; Worldcue reads 1.30"),
        ("a.mesh.xml", b"<model/>", "not an OGRE mesh: it starts with <model>"),
        ("a.mesh.xml", b"<mesh/>", "no submeshes"),
        ("a.material", b"%YAML 1.1\n", "outside any block"),
        ("a.material", b"a" * 5000, "a word is longer than the limit"),
        ("a.mesh.xml", b"=" * 5_000_001, "limit of 5,000,000 tags and attributes"),
    ],
    ids=lambda value: str(value[:30]),
)
def test_a_file_of_another_program_gets_a_plain_message(name, data, message, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load(tmp_path / name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('<position  x="1"', '<position x="nan"', "not a finite number"),
        ('<position  x="1"', '<position x="1e99"', "too large"),
        ('<position  x="1"', '<position x="1,5"', "with a point, not a comma"),
        ('<position  x="1"', "<position", "has no 'x'"),
        ('v3="5"', 'v3="12"', "names vertex 12, but there are only 12"),
        ('v3="5"', 'v3="-1"', "not a whole number"),
        ('<texcoord u="0" v="0.25"/>', "", "should have 1 <texcoord>"),
    ],
)
def test_a_fault_in_xml_names_its_line(old, new, message, tmp_path):
    path = write_arm(tmp_path)
    text = path.read_text()
    path.write_text(text.replace(old, new, 1))
    line = text[: text.index(old)].count("\n") + 1
    with pytest.raises(InputError, match=f"arm.mesh.xml:{line}: .*{message}"):
        load(path)


def test_a_number_that_is_not_finite_is_refused_both_ways(arm, tmp_path):
    corner = struct.pack("<3f", 0, 1, -1)
    data = arm.read_bytes().replace(corner, struct.pack("<3f", 0, np.inf, -1))
    (tmp_path / "a.mesh").write_bytes(data)
    with pytest.raises(InputError, match="position of vertex 5 is not a finite number"):
        load(tmp_path / "a.mesh")
    part = Submesh(Vertices(np.full((3, 3), np.nan, np.float32)), np.array([[0, 1, 2]], np.uint32))
    with pytest.raises(OutputError, match="not finite"):
        ogre.mesh_files(Mesh("a", (part,)), tmp_path / "b.mesh", Report(), Options())


@pytest.mark.parametrize("value", [np.nan, 3e38])
def test_a_key_that_blender_could_not_hold_is_refused(arm, value, tmp_path):
    data = arm.with_suffix(".skeleton").read_bytes()
    path = tmp_path / "a.skeleton"
    path.write_bytes(data.replace(struct.pack("<f", 1.5), struct.pack("<f", value), 1))
    with pytest.raises(InputError, match="'Wave' has a number that is too large, or not finite"):
        read_skeleton(path, Report())


def test_a_count_of_billions_allocates_nothing(arm, tmp_path):
    count = struct.pack("<?I?", False, 3 * len(FACES), False)
    data = arm.read_bytes().replace(count, struct.pack("<?I?", False, 2**32 - 1, True))
    (tmp_path / "a.mesh").write_bytes(data)
    with pytest.raises(InputError, match="cut short"):
        load(tmp_path / "a.mesh")


@pytest.mark.parametrize("limit", ["VERTICES", "TRIANGLES", "POSES", "POSED_VERTICES"])
def test_a_limit_is_named(arm, limit, monkeypatch):
    monkeypatch.setattr(f"worldcue.io.ogre.document.MAX_{limit}", 1)
    with pytest.raises(InputError, match="and the limit is 1"):
        load(arm)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1251"])
def test_xml_as_people_save_it_gives_the_clean_result(encoding, tmp_path):
    clean = write_arm(tmp_path)
    head = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\n'
    text = head + clean.read_text().replace("sleeve", "рукав").replace("\n", "\r\n")
    (tmp_path / "ARM 2.MESH.XML").write_bytes(text.encode(encoding))
    (tmp_path / "arm.skeleton.xml").rename(tmp_path / "Arm.Skeleton.XML")
    mesh = mesh_in(tmp_path / "ARM 2.MESH.XML")
    assert (mesh.name, mesh.submeshes[0].name, len(mesh.skeleton.bones)) == ("ARM 2", "рукав", 3)
    assert mesh.surface[0].tolist() == [list(point) for point in POINTS]


@pytest.mark.parametrize("name", ["arm.mesh", "arm.skeleton", "arm.material"])
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=4), st.integers(0, 4))))
def test_random_damage_gives_a_mesh_or_a_message(arm, name, edits):
    path = arm.with_name(name)
    clean = path.read_bytes()
    data = bytearray(clean)
    for place, new, removed in edits:
        start = int(place * len(data))
        data[start : start + removed] = new
    path.write_bytes(data)
    try:
        with suppress(InputError):
            world = load(arm)
            points, triangles = world.nodes[0].shape.mesh.surface
            assert np.isfinite(points[triangles]).all()
            assert ogre.write(world, arm.with_name("out.mesh"), Report(), Options())
    finally:
        path.write_bytes(clean)


@given(
    seed=st.integers(0, 2**32),
    version=st.sampled_from(VERSIONS),
    suffix=st.sampled_from([".mesh", ".mesh.xml"]),
    unshared=st.booleans(),
)
def test_random_meshes_come_back_corner_for_corner(arm, seed, version, suffix, unshared):
    random = np.random.default_rng(seed)

    def buffer():
        count = random.integers(3, 9)
        positions, normals = random.normal(size=(2, count, 3)).astype(np.float32)
        uvs = [random.random((count, w), np.float32) for w in random.integers(2, 5, seed % 3)]
        colors = random.integers(0, 256, (count, 4)).astype(np.float32) / 255
        return Vertices(positions, normals, tuple(uvs), colors)

    buffers = [buffer() for _ in range(3)]
    parts = [
        Submesh(found, random.integers(0, len(found.positions), (4, 3), np.uint32))
        for found in random.choice(buffers, random.integers(1, 6))
    ]
    path = arm.with_name(f"random{suffix}")
    options = Options(ogre_version=version, unshared_geometry=unshared)
    write_files(ogre.mesh_files(Mesh("", tuple(parts)), path, Report(), options))
    for pair in zip(ogre.read_mesh(path, {}, Report()).submeshes, parts, strict=True):
        new, old = (
            np.hstack([v.positions, v.normals, *v.uvs, v.colors])[part.triangles]
            for part in pair
            for v in [part.vertices]
        )
        assert new == pytest.approx(old, abs=1e-6)
