"""What is written, as an independent reader sees it, and what is said before writing."""

import math
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from pages import files_of
from playing import rotation
from pytest import approx

import worldcue
from worldcue.cli import main
from worldcue.io.formats import write_world
from worldcue.io.options import Options
from worldcue.io.web import bundles
from worldcue.stedel.parser import parse
from worldcue.world.diagnostics import OutputError, Report
from worldcue.world.model import World
from worldcue.world.nodes import Node, Placement, Role, Track
from worldcue.world.space import transforms as tf
from worldcue.world.space.materials import Material, Texture, TextureUse, Wrap
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import Box, Capsule, Emitter, Light, LightKind, MeshShape, Plane

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
GIF = b"GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
EITHER = pytest.mark.parametrize("extension", [".wrl", ".x3d"])


def publish(world, path):
    report = Report()
    write_world(
        parse(world, "test.stedel", report) if isinstance(world, str) else world,
        path,
        report,
        Options(),
    )
    return [warning.message for warning in report.warnings]


@pytest.fixture
def read(tovrmlx3d):
    """The file as view3dscene's converter writes it out again. It must have no complaint."""

    def convert(path):
        done = subprocess.run([tovrmlx3d, "--encoding=xml", path], capture_output=True, check=True)
        assert done.stderr == b""
        return etree.fromstring(done.stdout, etree.XMLParser(huge_tree=True, no_network=True))

    return convert


def numbers(element, field, default=()):
    text = element.get(field)
    return np.array(default if text is None else text.replace(",", " ").split(), float)


def world_matrix(element):
    """By the standard's formula: T · R · SR · S · inverse(SR)."""
    matrix = np.eye(4)
    for transform in element.xpath("ancestor-or-self::Transform"):
        turn, frame = (
            numbers(transform, f, (0, 0, 1, 0)) for f in ("rotation", "scaleOrientation")
        )
        turn, frame = (rotation(r[:3], math.degrees(r[3])) for r in (turn, frame))
        own = np.eye(4)
        own[:3, :3] = turn @ frame @ np.diag(numbers(transform, "scale", (1, 1, 1))) @ frame.T
        own[:3, 3] = numbers(transform, "translation", (0, 0, 0))
        matrix = matrix @ own
    return matrix


def triangle(*textures, **settings):
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32)
    normals, colors = np.array([[0, 0, 1]] * 3, np.float32), np.ones((3, 4), np.float32)
    material = Material("Skin", textures=textures, **settings)
    part = Submesh(
        Vertices(corners, normals, (corners[:, :2],), colors),
        np.array([[0, 1, 2]], np.uint32),
        material,
    )
    return MeshShape(Mesh("3 corners", (part,)))


@EITHER
@pytest.mark.parametrize("name", ["lock", "hunt", "drill"])
def test_a_sample_is_read_with_every_node_in_its_place(read, tmp_path, name, extension):
    source, path = SAMPLES / name / f"{name}.stedel", tmp_path / f"a {name}{extension}"
    assert main(["convert", str(source), str(path)]) == 0
    scene = read(path)
    engine = worldcue.Engine(worldcue.load(source))  # not run: all is where it was declared
    found = {t.get("DEF").rpartition("_")[0]: t for t in scene.xpath("//Transform[@DEF]")}
    for node, pose in engine.poses().items():
        assert world_matrix(found[node.replace(".", "_")]).ravel() == approx(pose, abs=1e-4), node
    assert scene.xpath("//TouchSensor") and scene.xpath("//NavigationInfo[contains(@type, 'WALK')]")
    clips = {clip.get("url").strip('"') for clip in scene.xpath("//AudioClip[@url]")}
    assert clips == {f"a%20{name}_files/{sound.name}" for sound in source.parent.glob("*.wav")}


@EITHER
def test_shear_mirrors_and_z_up(read, tmp_path, extension):
    matrix = np.array([[-1, 0.5, 0, 1], [0, 2, 0.3, 2], [0.2, 0, 1, 3], [0, 0, 0, 1]])
    publish(
        World((Node("A", Placement.from_matrix(matrix), Box((1, 2, 3))),), "z"),
        tmp_path / f"a{extension}",
    )
    [box] = read(tmp_path / f"a{extension}").xpath("//Box")
    x, y, z, _ = matrix @ (0.5, 1, 1.5, 1)
    assert world_matrix(box) @ (0.5, 1.5, -1, 1) == approx([x, z, -y, 1], abs=1e-5)
    assert numbers(box, "size") == approx([1, 3, 2])


@EITHER
def test_meshes_textures_and_lights_are_the_standards_nodes(read, tmp_path, extension):
    shape = triangle(
        Texture("../a b.gif", data=GIF, wrap=Wrap.MIRROR, scale=(2, 2)),
        color=(0.5, 0, 1),
        opacity=0.25,
    )
    other = triangle(Texture("../A B.gif", data=GIF.replace(b"\xff", b"\x7f")), vertex_colors=True)
    nodes = (
        *(Node('"Ω" <1>', shape=shape), Node("2", shape=shape), Node(shape=other)),
        *(Node(shape=Capsule(), role=Role.COLLIDER), Node(shape=Plane(), role=Role.SURFACE)),
        *(
            Node(placement=Placement(axis=(1, 0, 0), angle=-90), shape=Light(kind))
            for kind in LightKind
        ),
    )
    publish(World(nodes, name='A "title" \\ <b>\0'), tmp_path / f"a{extension}")
    scene = read(tmp_path / f"a{extension}")
    assert scene.xpath("//WorldInfo/@title") == ['A "title" \\ <b>\ufffd']
    assert len(scene.xpath("//IndexedFaceSet[@USE]")) == 1
    assert numbers(scene.xpath("//TextureCoordinate")[0], "point") == approx([0, 0, 2, 0, 0, 2])
    material = scene.xpath("//Material")[0]
    assert numbers(material, "diffuseColor") == approx([0.7354, 0, 1], abs=1e-4)  # sRGB
    assert numbers(material, "transparency") == approx([0.75])
    files = [tmp_path / url.strip('"') for url in scene.xpath("//ImageTexture/@url")]
    assert {file.parent for file in files} == {tmp_path / "a_files"}
    assert [file.read_bytes() for file in files] == [GIF, GIF.replace(b"\xff", b"\x7f")]
    assert numbers(scene.xpath("//DirectionalLight")[-1], "direction") == approx(
        [0, -1, 0], abs=1e-6
    )
    assert [
        len(scene.xpath(f"//{kind}")) for kind in ("PointLight", "SpotLight", "Color", "Script")
    ] == [1, 1, 1, 0]


@EITHER
def test_a_track_becomes_interpolators(read, tmp_path, extension):
    track = Track(1, np.array([tf.compose((x, 0, 0)) for x in (0, 1, 4)]))
    publish(World((Node("A", shape=Box(), track=track),), frame_rate=4), tmp_path / f"a{extension}")
    scene = read(tmp_path / f"a{extension}")
    [mover] = scene.xpath("//PositionInterpolator|//OrientationInterpolator")
    assert numbers(mover, "keyValue")[::3] == approx([0, 1, 4])
    assert numbers(mover, "key") * numbers(
        scene.xpath("//TimeSensor")[0], "cycleInterval"
    ) == approx([0, 0.25, 0.5])
    assert len(scene.xpath("//ROUTE")) == 3


LOSSY = """SpatialGraph < Sound Bell { file "gone.wav" } > Crate Box { mass 1 }
    Receiver "python:/a.py!Opener" on Crate When Key E Or Shutdown play Bell"""


@pytest.mark.parametrize(
    ("extension", "named"),
    [
        (".html", ["'Bell'", "python:/a.py!Opener", "Shutdown"]),
        (".x3d", ["'Crate'", "'Bell'", "python:/a.py!Opener", "Shutdown"]),
        (".WRL", ["'Crate'", "'Bell'", "python:/a.py!Opener", "Key E", "Shutdown"]),
    ],
)
def test_logic_that_is_not_published_is_named(tmp_path, extension, named):
    warnings = publish(LOSSY, tmp_path / f"a{extension}")
    assert len(warnings) == len(named)
    assert all(name in warning for name, warning in zip(named, warnings, strict=True))


def test_looks_that_are_not_published_are_named(tmp_path):
    shape = triangle(
        Texture("skin.dds", data=b"DDS "), Texture("bumps.gif", TextureUse.NORMAL, data=GIF)
    )
    lights = (Node(f"Lamp{i}", shape=Light()) for i in range(1, 9))
    nodes = (
        Node(shape=shape),
        Node("Smoke", shape=Emitter()),
        Node("Gap", shape=MeshShape(None, "b.mesh")),
        *lights,
    )
    for file, lost in (("a.html", ["skin.dds"]), ("a.x3d", ["'Lamp8'", "skin.dds", "bumps.gif"])):
        names, warnings = ["'Smoke'", "b.mesh", *lost], publish(World(nodes), tmp_path / file)
        assert all(name in warning for name, warning in zip(names, warnings, strict=True))


def test_the_same_world_gives_the_same_page_with_no_path_of_this_machine(tmp_path):
    world = worldcue.load(SAMPLES / "lock/lock.stedel")
    assert publish(world, tmp_path / "a.html") == publish(world, tmp_path / "b.html") == []
    text = (tmp_path / "a.html").read_text()
    assert text == (tmp_path / "b.html").read_text()
    assert not any(bytes(SAMPLES) in file for file in files_of(tmp_path / "a.html").values())
    assert "three.js authors" in text  # its licence notice
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.html", "b.html"]


def test_without_the_libraries_a_page_says_how_to_get_them(tmp_path, monkeypatch):
    monkeypatch.setattr(bundles, "LIBRARIES", tmp_path)
    with pytest.raises(OutputError, match=r"python tools/libraries\.py"):
        publish(World(), tmp_path / "a.html")
    publish(World(), tmp_path / "a.x3d")
    assert [path.name for path in tmp_path.iterdir()] == ["a.x3d"]


@pytest.mark.parametrize("extension", [".html", ".wrl", ".x3d"])
def test_a_number_that_is_not_finite_is_refused(tmp_path, extension):
    shape = triangle()
    shape.mesh.submeshes[0].vertices.positions[0, 0] = np.nan
    with pytest.raises(OutputError, match="not finite"):
        publish(replace(World(), statements=(Node(shape=shape),)), tmp_path / f"a{extension}")
    assert list(tmp_path.iterdir()) == []
