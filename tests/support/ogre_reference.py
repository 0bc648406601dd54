"""For the OGRE tests: OGRE's own tools, a second reading of their XML, and small made-up files."""

import json
import math
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from worldcue.io.formats import read_world, write_world
from worldcue.io.options import Options
from worldcue.world.diagnostics import Report

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "ogre"
_TRUTH = CORPUS / "truth.json"
TRUTH = json.loads(_TRUTH.read_text(encoding="utf-8")) if _TRUTH.exists() else {}
# Without the corpus one name remains, so that the `shared` fixture says what is missing.
MESHES, SCRIPTS = (list(TRUTH.get(kind, ["missing"])) for kind in ("meshes", "materials"))
VERSIONS = ("1.30", "1.40", "1.41", "1.8", "1.100")
Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # rows with z up @ Y_UP have y up
PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c63f8cfc0f01f00050001ff89993d1d0000000049454e44ae426082"
)


def run(tool, source, target, *options):
    if not shutil.which(tool):
        message = f"needs {tool}, from Debian's ogre-1.12-tools"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    command = [tool, *options, source, target]
    done = subprocess.run(command, cwd=target.parent, capture_output=True, input=b"", timeout=120)
    output = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0 and target.exists(), output
    assert "Corrupted chunk" not in output and "EXCEPTION" not in output
    return target


def convert(source, *options):
    """XML to binary or binary to XML, beside the source."""
    name = source.stem if source.suffix == ".xml" else f"{source.name}.xml"
    return run("OgreXMLConverter", source, source.with_name(name), *options)


def as_ogre_reads(path):
    """The root of the XML that OGRE makes of a file. XML goes through its binary form."""
    return ElementTree.parse(convert(convert(path) if path.suffix == ".xml" else path)).getroot()


def table(parent, path, names):
    rows = [[float(found.get(name)) for name in names] for found in parent.iterfind(path)]
    return np.array(rows).reshape(-1, len(names))


def corners(root, tag="position", names="xyz"):
    """For each submesh of the XML, an attribute at the three corners of each triangle."""
    for submesh in root.iterfind("submeshes/submesh"):
        shared = submesh.get("usesharedvertices") == "true"
        geometry = root.find("sharedgeometry") if shared else submesh.find("geometry")
        ids = [int(v) for face in submesh.iterfind("faces/face") for v in face.attrib.values()]
        triangles = {
            "triangle_list": [ids[i : i + 3] for i in range(0, len(ids) - 2, 3)],
            "triangle_fan": [[ids[0], *ids[i : i + 2]] for i in range(1, len(ids) - 1)],
            "triangle_strip": [ids[i : i + 3][:: (-1) ** i] for i in range(len(ids) - 2)],
        }[submesh.get("operationtype")]
        yield table(geometry, f"vertexbuffer/vertex/{tag}[1]", names)[triangles]


def measures(triangles):
    a, b, c = np.asarray(triangles, float).transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    return area, np.einsum("ij,ij->", a, np.cross(b, c)) / 6


def assert_shape(triangles, truth):
    area, volume = measures(triangles)
    reach = np.abs([truth["bbox_min"], truth["bbox_max"]]).max()
    assert triangles.min(axis=(0, 1)) == pytest.approx(truth["bbox_min"], abs=1e-4 * reach)
    assert triangles.max(axis=(0, 1)) == pytest.approx(truth["bbox_max"], abs=1e-4 * reach)
    assert area == pytest.approx(truth["surface_area"], rel=1e-4)
    assert volume == pytest.approx(truth["signed_volume"], abs=1e-4 * area * reach)


def load(path, report=None, **options):
    return read_world(path, report or Report(), Options(**options))


def mesh_in(path, report=None, **options):
    return load(path, report, **options).nodes[0].shape.mesh


def save(world, path, **options):
    """Write the world, and return the warnings."""
    report = Report()
    write_world(world, path, report, Options(**options))
    return said(report)


def linear(*srgb):
    """By the formula of IEC 61966-2-1."""
    return [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in srgb]


def shown_diffuse(truth, text):
    """OGRE's reading of `diffuse` as linear light, with the alpha that a pass's text uses."""
    *color, alpha = truth.get("diffuse", [1] * 4)
    return [*linear(*color), alpha if "alpha_blend" in text or "src_alpha" in text else 1]


def said(report):
    return "\n".join(map(str, report.diagnostics))


def xyz(tag, values, more=""):
    x, y, z = values
    return f'<{tag} {more} x="{x}" y="{y}" z="{z}"/>'


# An arm: a square tube along y, with three bones, two poses and their animations.
POINTS = [(x, y, z) for y in (0, 1, 2) for x, z in ((1, 0), (0, -1), (-1, 0), (0, 1))]
FACES = [
    face
    for ring in (0, 4)
    for a, b in ((ring + i, ring + (i + 1) % 4) for i in range(4))
    for face in ((a, b, b + 4), (a, b + 4, a + 4))
]
WEIGHTS = [(v, v // 4, 0.75) for v in range(12)] + [(v, (v // 4 + 1) % 3, 0.25) for v in range(12)]
# Name, parent, and then a pose: position, axis, angle and scale. A child comes before its parent.
BONES = [
    ("hand", 2, ((0.5, 0.25, 0), (1, 0, 0), 3.0, 1)),
    ("shoulder & <co>", None, ((0.1, 0.2, 0.3), (0, 0, 1), 1.2, 2)),
    ("elbow", 1, ((0.5, 0, 0.1), (0, 0.6, 0.8), -0.7, 1)),
]
STILL = ((0, 0, 0), (1, 0, 0), 0, 1)
KEYS = {  # by bone, at 0 and at 1.5 seconds
    1: (STILL, ((0.5, 0, -1), (0, 1, 0), 0.9, 1)),
    2: (((0, 0.1, 0), (0, 0, 1), 0.2, 1), ((0.2, 0.3, 0), (0.8, 0, 0.6), -1.4, 1.5)),
}


def _pose_xml(move, turn, pose):
    position, axis, angle, scale = pose
    rotation = f'<{turn} angle="{angle}">{xyz("axis", axis)}</{turn}>'
    return xyz(move, position) + rotation + (xyz("scale", [scale] * 3) if scale != 1 else "")


def write_arm(folder):
    """Write arm.mesh.xml and arm.skeleton.xml, and return the first."""
    names = [name.replace("&", "&amp;").replace("<", "&lt;") for name, _, _ in BONES]
    bones = [
        f'<bone id="{i}" name="{names[i]}">{_pose_xml("position", "rotation", pose)}</bone>'
        for i, (_, _, pose) in enumerate(BONES)
    ]
    parents = [
        f'<boneparent bone="{names[i]}" parent="{names[parent]}"/>'
        for i, (_, parent, _) in enumerate(BONES)
        if parent is not None
    ]
    tracks = [
        f'<track bone="{names[bone]}"><keyframes>'
        f'<keyframe time="0">{_pose_xml("translate", "rotate", first)}</keyframe>'
        f'<keyframe time="1.5">{_pose_xml("translate", "rotate", last)}</keyframe>'
        "</keyframes></track>"
        for bone, (first, last) in KEYS.items()
    ]
    (folder / "arm.skeleton.xml").write_text(f"""<skeleton blendmode="cumulative">
        <bones>{"".join(bones)}</bones><bonehierarchy>{"".join(parents)}</bonehierarchy>
        <animations><animation name="Wave" length="2"><tracks>{"".join(tracks)}</tracks></animation>
        </animations></skeleton>""")
    vertices = "\n".join(
        f"<vertex>{xyz('position', (x, y, z))}{xyz('normal', (0.8 * x, 0.6, 0.8 * z))}"
        f'<texcoord u="{x}" v="{y / 4}"/></vertex>'
        for x, y, z in POINTS
    )
    faces = "\n".join(f'<face v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in FACES)
    weights = "".join(
        f'<vertexboneassignment vertexindex="{v}" boneindex="{b}" weight="{w}"/>'
        for v, b, w in WEIGHTS
    )
    (folder / "arm.mesh.xml").write_text(f"""<mesh><submeshes>
        <submesh material="Skin" usesharedvertices="false" operationtype="triangle_list">
        <faces count="{len(FACES)}">{faces}</faces><geometry vertexcount="12">
        <vertexbuffer positions="true" normals="true" texture_coords="1">{vertices}</vertexbuffer>
        </geometry><boneassignments>{weights}</boneassignments></submesh></submeshes>
        <skeletonlink name="arm.skeleton"/>
        <submeshnames><submeshname name="sleeve" index="0"/></submeshnames><poses>
        <pose target="submesh" index="0" name="Bulge">
        {xyz("poseoffset", (1, 2, 3), 'index="4"')}</pose>
        <pose target="submesh" index="0" name="Dent">
        {xyz("poseoffset", (0, 0, -1), 'index="7"')}</pose>
        </poses><animations><animation name="Flex" length="1"><tracks>
        <track target="submesh" index="0" type="pose"><keyframes>
        <keyframe time="0"><poseref poseindex="0" influence="1.5"/></keyframe>
        <keyframe time="1"><poseref poseindex="1" influence="0.5"/></keyframe>
        </keyframes></track></tracks></animation></animations></mesh>""")
    (folder / "arm.material").write_text(
        "material Skin\n{\n technique\n {\n pass\n {\n diffuse 1 0.5 0.25\n }\n }\n}\n"
    )
    return folder / "arm.mesh.xml"


def binary_arm(folder, *options):
    """The arm as OGRE writes it, with no XML left beside it."""
    write_arm(folder)
    for name in ("arm.skeleton.xml", "arm.mesh.xml"):
        convert(folder / name, *options)
        (folder / name).unlink()
    return folder / "arm.mesh"


def _matrix(position, axis, angle, scale):
    """By Rodrigues' formula."""
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    matrix = np.eye(4)
    matrix[:3, :3] += math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross
    matrix[:3, :3] *= scale
    matrix[:3, 3] = position
    return matrix


def skinned(points, weights, bones, keys):
    """Where OGRE puts the points when each bone in `keys` is at that key."""

    def derived(bone, moves):
        _, parent, rest = bones[bone]
        shift, *rest_of_key = moves.get(bone, STILL)
        own = _matrix(np.add(rest[0], shift), *rest[1:]) @ _matrix((0, 0, 0), *rest_of_key)
        return own if parent is None else derived(parent, moves) @ own

    result = np.zeros((len(points), 3))
    for vertex, bone, weight in weights:
        offset = derived(int(bone), keys) @ np.linalg.inv(derived(int(bone), {}))
        result[int(vertex)] += weight * (offset @ [*points[int(vertex)], 1])[:3]
    return result


def skinned_files(path, time):
    """The same for a written mesh and its skeleton, as OGRE reads them, at one of their keys."""
    mesh = as_ogre_reads(path)
    name = mesh.find("skeletonlink").get("name") + ".xml" * (path.suffix == ".xml")
    skeleton = as_ogre_reads(path.with_name(name))

    def pose(element, move, turn):
        scales = table(element, "scale", "xyz")
        return (
            table(element, move, "xyz")[0],
            table(element, f"{turn}/axis", "xyz")[0],
            float(element.find(turn).get("angle")),
            scales[0] if len(scales) else 1,
        )

    numbers = {bone.get("name"): int(bone.get("id")) for bone in skeleton.iter("bone")}
    parents = {p.get("bone"): numbers[p.get("parent")] for p in skeleton.iter("boneparent")}
    bones = {
        int(bone.get("id")): ("", parents.get(bone.get("name")), pose(bone, "position", "rotation"))
        for bone in skeleton.iter("bone")
    }
    keys = {
        numbers[track.get("bone")]: pose(key, "translate", "rotate")
        for track in skeleton.iter("track")
        for key in track.iter("keyframe")
        if abs(float(key.get("time")) - time) < 1e-4
    }
    assert keys
    weights = table(mesh, ".//vertexboneassignment", ("vertexindex", "boneindex", "weight"))
    return skinned(table(mesh, ".//vertex/position", "xyz"), weights, bones, keys)


def arm_at_its_last_key():
    return skinned(POINTS, WEIGHTS, BONES, {bone: keys[1] for bone, keys in KEYS.items()})
