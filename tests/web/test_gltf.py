"""The GLB of a world without Blender, as Khronos's validator and a plain reader see it."""

import math
from pathlib import Path

import numpy as np
import pytest
from pages import gltf_faults, gltf_of
from playing import rotation
from pytest import approx
from visiting import world_of

import worldcue
from worldcue.io.gltf.writer import as_glb
from worldcue.world.diagnostics import Report
from worldcue.world.model import World
from worldcue.world.nodes import Node, Placement
from worldcue.world.passes.receivers import runnable
from worldcue.world.space.materials import Material, Texture, TextureUse, Wrap
from worldcue.world.space.meshes import Mesh, Submesh, Vertices
from worldcue.world.space.shapes import Box, MeshShape

ROOT = Path(__file__).resolve().parents[2]


def matrix_of(node):
    *axis, w = node["rotation"]
    matrix, sine = np.eye(4), np.linalg.norm(axis)
    turn = rotation(axis, math.degrees(2 * math.atan2(sine, w))) if sine else np.eye(3)
    matrix[:3, :3], matrix[:3, 3] = turn * node["scale"], node["translation"]
    return matrix


@pytest.mark.parametrize("path", sorted(ROOT.glob("samples/*/*.stedel")), ids=lambda p: p.stem)
def test_a_sample_is_valid(path):
    assert gltf_faults(as_glb(runnable(worldcue.load(path), Report()))) == []


def test_an_empty_world_is_valid():
    assert gltf_faults(as_glb(World())) == []


def test_nodes_lights_and_cameras_come_with_y_up_and_share_their_meshes():
    glb = as_glb(
        world_of("""Up z translation 1 2 3 SpatialGraph A Box { size 1 2 4 color 1 0 0 }
        hidden SpatialGraph B Box { size 1 2 4 color 1 0 0 } SpatialGraph C Box { size 1 2 4 color 0 2 0 }
        collider SpatialGraph Fence Capsule SpatialGraph Lamp Light { spot power 100 angle 60 }
        SpatialGraph Sun Light { sun power 3 } SpatialGraph Lens Camera { angle 45 }""")
    )
    assert gltf_faults(glb) == []
    gltf = gltf_of(glb)
    nodes = {node["extras"]["worldcue"]: node for node in gltf["nodes"]}
    assert nodes["A"]["translation"] == approx([1, 3, -2])
    assert [nodes[name].get("mesh") for name in ("A", "B", "C", "Fence")] == [0, 0, 1, None]
    [place] = {mesh["primitives"][0]["attributes"]["POSITION"] for mesh in gltf["meshes"]}
    assert gltf["accessors"][place]["max"] == approx([0.5, 2, 1])
    lamp, sun = gltf["extensions"]["KHR_lights_punctual"]["lights"]
    assert (lamp["intensity"], sun["intensity"]) == approx((100 / 4 / math.pi, 3))
    assert lamp["spot"]["outerConeAngle"] == approx(math.pi / 6)
    assert matrix_of(nodes["Sun"])[:3, 2] == approx([0, 1, 0])  # it shines down
    assert gltf["cameras"][0]["perspective"]["yfov"] == approx(math.pi / 4)


def test_shear_and_mirrors_survive_and_an_unnamed_node_is_marked_with_its_number():
    matrix = np.array([[-1, 0.5, 0, 1], [0, 2, 0.3, 2], [0, 0, 1, 3], [0, 0, 0, 1]])
    glb = as_glb(World((Node("First"), Node("", Placement.from_matrix(matrix), Box()))))
    assert gltf_faults(glb) == []
    _, outer, inner = gltf_of(glb)["nodes"]
    assert matrix_of(outer) @ matrix_of(inner) == approx(matrix)
    assert inner["extras"] == {"worldcue": 1}


def test_a_rough_mesh_with_every_kind_of_material_is_valid():
    image = ROOT / "docs/images/ogre-export.png"
    corners = np.eye(3, dtype=np.float32)
    vertices = Vertices(corners, corners * (2, 0, 1), (corners,), np.full((3, 4), 1.5, np.float32))
    textures = (
        Texture("a.png", file=image, wrap=Wrap.MIRROR, scale=(2, 0.25), offset=(0.1, 0.5)),
        Texture("b.png", TextureUse.GLOW, file=image),
    )
    materials = [
        Material("Sign", glow=(4, 2, 0), textures=textures, cutoff=0.4, vertex_colors=True),
        Material("Mist", opacity=0.5, roughness=2, textures=(Texture("missing.png"),)),
        Material("Far", textures=(Texture("a.png", file=image, uv_set=3),), culled=True),
    ]
    parts = [Submesh(vertices, np.array([[0, 1, 2]], np.uint32), found) for found in materials]
    parts.append(Submesh(vertices, np.zeros((0, 3), np.uint32)))
    glb = as_glb(World((Node("Thing", shape=MeshShape(Mesh("m", tuple(parts)))),)))
    assert gltf_faults(glb) == []
    gltf = gltf_of(glb)
    sign, mist, far = gltf["materials"]
    assert (sign["alphaMode"], mist["alphaMode"], far["doubleSided"]) == ("MASK", "BLEND", False)
    assert sign["emissiveFactor"] == [1, 0.5, 0]
    transform = sign["pbrMetallicRoughness"]["baseColorTexture"]["extensions"]
    # The top of the mesh is at v = 1 * 0.25 + 0.5 of the image, which is 0.25 from its top.
    assert transform["KHR_texture_transform"]["offset"] == [0.1, 0.25]
    assert len(gltf["images"]) == 1
    colored = ["COLOR_0" in part["attributes"] for part in gltf["meshes"][0]["primitives"]]
    assert colored == [True, False, False]
