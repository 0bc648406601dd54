"""Scenes made in Blender, and imported meshes that are then edited."""

import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from ogre_reference import (
    CORPUS,
    PIXEL,
    POINTS,
    Y_UP,
    as_ogre_reads,
    corners,
    measures,
    mesh_in,
    said,
    save,
    table,
    write_arm,
    xyz,
)

from worldcue.io import ogre
from worldcue.scene.exchange.reading import read_scene
from worldcue.scene.meshes.materials import build_material, principled, read_material
from worldcue.scene.meshes.objects import MeshBuilder, MeshReader
from worldcue.scene.objects.reading import Purpose
from worldcue.world.diagnostics import Report
from worldcue.world.model import World
from worldcue.world.nodes import Node, Placement, Role
from worldcue.world.space.materials import Material, Texture, TextureUse, Wrap
from worldcue.world.space.shapes import Box, Cone, Light, Sphere


def export(blender, path, **options):
    assert blender.ops.worldcue.export_ogre(filepath=str(path), **options) == {"FINISHED"}
    return as_ogre_reads(path)


def all_corners(root, *attribute):
    return np.concatenate(list(corners(root, *attribute)))


def add_monkey(blender):
    blender.ops.mesh.primitive_monkey_add()
    return blender.context.object


def test_a_scene_is_joined_with_its_modifiers_mirrors_and_y_up(blender, tmp_path):
    blender.ops.mesh.primitive_cube_add(size=1, location=(0, 0, 5))
    blender.context.object.scale = (-1, 2, 3)
    blender.context.object.modifiers.new("Array", "ARRAY").relative_offset_displace = (2, 0, 0)
    blender.ops.mesh.primitive_cube_add(size=1, location=(0, 10, 0))
    blender.ops.mesh.primitive_cube_add(size=100)
    blender.context.object.hide_set(True)
    root = export(blender, tmp_path / "scene.mesh")
    triangles = all_corners(root)
    assert len(root.findall(".//submesh")) == 1
    assert triangles.min(axis=(0, 1)).tolist() == [-2.5, -0.5, -10.5]
    assert triangles.max(axis=(0, 1)).tolist() == [0.5, 6.5, 1]
    assert measures(triangles) == pytest.approx((2 * 22 + 6, 2 * 6 + 1))
    facing = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    assert all_corners(root, "normal")[:, 0] == pytest.approx(np.sign(facing.round(5)))


def test_instances_and_an_unfinished_edit_are_exported(blender, tmp_path):
    blender.ops.mesh.primitive_plane_add(size=10)
    tree = blender.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints")
    points, cube, scatter = map(tree.nodes.new, kinds)
    tree.links.new(points.outputs[0], scatter.inputs["Points"])
    tree.links.new(cube.outputs[0], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    blender.context.object.modifiers.new("Scatter", "NODES").node_group = tree
    blender.ops.mesh.primitive_cube_add(size=2, enter_editmode=True)
    blender.ops.transform.resize(value=(2, 1, 1))
    assert measures(all_corners(export(blender, tmp_path / "a.mesh")))[1] == pytest.approx(4 + 16)


def test_primitives_are_written_and_the_rest_is_named(tmp_path):
    nodes = (
        Node("Crate", shape=Box((1, 2, 3)), color=(1, 0, 0)),
        Node("Hat", Placement((0, 10, 0)), Cone(1, 2), (0, 0, 1)),
        Node("Ball", shape=Sphere(2), color=(0, 1, 0)),
        Node("Lamp", shape=Light()),
        Node("Bumper", shape=Sphere(50), role=Role.COLLIDER),
    )
    warnings = save(World(nodes), tmp_path / "a.mesh")
    assert "no light: 'Lamp'" in warnings and "no collision shape: 'Bumper'" in warnings
    root = as_ogre_reads(tmp_path / "a.mesh")
    crate, hat, ball = corners(root)
    assert crate.max(axis=(0, 1)).tolist() == [0.5, 1, 1.5]
    assert [0, 11, 0] in hat.reshape(-1, 3).tolist()
    assert measures(ball)[1] == pytest.approx(4 / 3 * math.pi * 8, rel=0.03)
    assert list(corners(root, "normal"))[2] == pytest.approx(ball / 2, abs=0.05)
    colors = [material.color for material in mesh_in(tmp_path / "a.mesh").materials]
    assert colors == [(1, 0, 0), (0, 0, 1), (0, 1, 0)]


def test_sharp_edges_seams_and_painted_corners_split_vertices(blender, tmp_path):
    data = add_monkey(blender).data
    for face in data.polygons:
        face.use_smooth = face.center.x > 0
    paint = data.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER").data
    for index, corner in enumerate(paint):
        corner.color = (index % 2, 0.2, 0, 1)
    loops = [loop for triangle in data.loop_triangles for loop in triangle.loops]
    normals = np.array([data.corner_normals[loop].vector for loop in loops]) @ Y_UP
    uvs = np.array([data.uv_layers[0].uv[loop].vector for loop in loops]) * (1, -1) + (0, 1)
    root = export(blender, tmp_path / "a.mesh")
    assert all_corners(root, "normal").reshape(-1, 3) == pytest.approx(normals, abs=1e-5)
    assert all_corners(root, "texcoord", "uv").reshape(-1, 2) == pytest.approx(uvs, abs=1e-5)
    [part] = mesh_in(tmp_path / "a.mesh").submeshes
    assert part.vertices.colors[part.triangles.ravel(), 0].tolist() == [loop % 2 for loop in loops]
    assert len(part.vertices.positions) < len(data.loops)


@pytest.mark.parametrize("kind", ["generated", "painted", "packed", "file"])
def test_an_image_of_any_source_is_written_beside_the_script(blender, kind, tmp_path):
    if kind == "generated":
        image = blender.data.images.new("Red/paint", 2, 2)
        image.generated_color = (1, 0, 0, 1)
    elif kind == "painted":
        image = blender.data.images.new("Canvas", 1, 1)
        image.save(filepath=str(tmp_path / "black.png"))
        image = blender.data.images.load(str(tmp_path / "black.png"))
        image.pixels = (1, 0, 0, 1)
    else:
        (tmp_path / "red.png").write_bytes(PIXEL)
        image = blender.data.images.load(str(tmp_path / "red.png"))
    if kind == "packed":
        image.pack()
        (tmp_path / "red.png").unlink()
    before = image.source, image.filepath, len(blender.data.images)
    material = build_material(Material("Paint"))
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    material.node_tree.links.new(node.outputs[0], principled(material).inputs["Base Color"])
    add_monkey(blender).data.materials.append(material)
    export(blender, tmp_path / "out" / "a.mesh")
    assert (image.source, image.filepath, len(blender.data.images)) == before
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.worldcue.import_ogre(filepath=str(tmp_path / "out" / "a.mesh"))
    [link] = principled(blender.data.materials["Paint"]).inputs["Base Color"].links
    assert link.from_node.image.pixels[:4] == (1, 0, 0, 1)


def test_every_part_of_a_material_survives_its_nodes(blender):
    textures = (
        Texture("a.png", data=PIXEL, uv_set=1, wrap=Wrap.CLIP, scale=(2, 4), offset=(0.5, 0)),
        Texture("glow.png", TextureUse.GLOW, data=PIXEL),
        Texture("bumps.png", TextureUse.NORMAL, data=PIXEL),
        Texture("lost.png", TextureUse.OTHER, reference="maps/lost.png"),
    )
    made = Material("long " * 80, (0.5, 0.25, 1), 0.5, (2, 0, 1), 0.25, 0.75, textures, True, True)
    made = replace(made, cutoff=0.25, culled=True, script="kept")
    block = build_material(made)
    assert read_material(block) == made
    block.name = "Renamed"
    assert read_material(block).name == "Renamed"


def test_nodes_that_cannot_be_carried_are_named(blender):
    material, report = build_material(Material("Marble")), Report()
    noise = material.node_tree.nodes.new("ShaderNodeTexNoise")
    material.node_tree.links.new(noise.outputs[1], principled(material).inputs["Base Color"])
    read_material(material, report)
    assert "material 'Marble': warning: the nodes that feed Base Color" in said(report)
    turned = build_material(Material("Tiles", textures=(Texture("a.png", scale=(2, 2)),)))
    turned.node_tree.nodes["Mapping"].inputs["Rotation"].default_value.z = 1
    read_material(turned, report)
    assert "feed the Vector of Image Texture" in said(report)


def test_one_image_can_give_both_colour_and_glow(blender):
    material = build_material(Material("Sign", glow=(1, 1, 1), textures=(Texture("a.png"),)))
    tree = material.node_tree
    tree.links.new(tree.nodes.active.outputs[0], principled(material).inputs["Emission Color"])
    assert [texture.use for texture in read_material(material).textures] == [
        TextureUse.COLOR,
        TextureUse.GLOW,
    ]


def test_a_normal_map_gets_tangents_along_u(blender, tmp_path):
    blender.ops.mesh.primitive_plane_add(rotation=(0, 0, math.pi / 2))
    bumpy = Material("Bumpy", textures=(Texture("n.png", TextureUse.NORMAL, data=PIXEL),))
    blender.context.object.data.materials.append(build_material(bumpy))
    tangents = table(export(blender, tmp_path / "a.mesh"), ".//tangent", "xyzw")
    assert tangents == pytest.approx(np.tile([0, 0, -1, 1], (4, 1)), abs=1e-5)


def test_editing_the_geometry_drops_stale_levels_of_detail_by_name(blender, shared, tmp_path):
    blender.ops.worldcue.import_ogre(filepath=str(CORPUS / "derived/cornell_lod_v1_41.mesh"))
    blender.data.meshes[0].vertices[0].co.x += 1
    warnings = save(
        read_scene(blender.context, Report(), purpose=Purpose.EXPORT_MESHES), tmp_path / "a.mesh"
    )
    assert "the geometry has changed, so these are left out: levels of detail" in warnings
    assert as_ogre_reads(tmp_path / "a.mesh").find("levelofdetail") is None


def test_an_edited_normal_is_not_replaced_by_the_imported_one(blender, tmp_path):
    blender.ops.worldcue.import_ogre(filepath=str(write_arm(tmp_path)))
    data = blender.data.meshes[0]
    normals = [(0, -0.6, 0.8), *((0.8 * x, -0.8 * z, 0.6) for x, _, z in POINTS[1:])]
    data.normals_split_custom_set_from_vertices(normals)
    found = table(export(blender, tmp_path / "a.mesh"), ".//normal", "xyz")
    assert found[:12] == pytest.approx(np.array(normals) @ Y_UP, abs=1e-3)


def test_lines_are_kept_though_not_shown(blender, tmp_path):
    path = write_arm(tmp_path)
    lines = """<submesh material="Wire" usesharedvertices="false" operationtype="line_strip">
        <faces><face v1="0" v2="1"/><face v1="2"/></faces><geometry><vertexbuffer>
        {}</vertexbuffer></geometry></submesh></submeshes>"""
    points = "".join(f"<vertex>{xyz('position', point)}</vertex>" for point in POINTS[:3])
    path.write_text(path.read_text().replace("</submeshes>", lines.format(points)))
    blender.ops.worldcue.import_ogre(filepath=str(path))
    blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "out.mesh.xml"))
    wire = ElementTree.parse(tmp_path / "out.mesh.xml").findall(".//submesh")[1]
    assert wire.get("operationtype") == "line_strip"
    assert [face.attrib for face in wire.iter("face")] == [{"v1": "0", "v2": "1"}, {"v1": "2"}]
    assert table(wire, ".//position", "xyz").tolist() == [list(point) for point in POINTS[:3]]


def test_what_is_shared_is_built_and_read_once(blender, tmp_path):
    mesh, builder = ogre.read_mesh(write_arm(tmp_path), {}, Report()), MeshBuilder(Report())
    for name in "ab":
        obj = blender.data.objects.new(name, builder.data(mesh))
        blender.context.scene.collection.objects.link(obj)
        builder.finish(obj, mesh)
        assert obj.modifiers[0].object.parent == obj and len(obj.vertex_groups) == 3
    assert (
        len(blender.data.meshes) == len(blender.data.materials) == len(blender.data.armatures) == 1
    )
    first = add_monkey(blender)
    blender.ops.object.duplicate(linked=True)
    reader = MeshReader(blender.context.evaluated_depsgraph_get(), Report())
    assert reader.read(first) is reader.read(blender.context.object)


def test_a_surface_follows_its_deformation_and_text_has_one(blender):
    obj = add_monkey(blender)
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.data[0].co.z += 10
    blender.ops.object.text_add()
    reader = MeshReader(blender.context.evaluated_depsgraph_get(), Report())
    for value in (0, 0.5):
        key.value = value
        blender.context.view_layer.update()
        height = reader.surface(obj).surface[0][0, 2]
        assert height == pytest.approx(obj.data.vertices[0].co.z + 10 * value)
    text = blender.context.object
    assert len(reader.surface(text).surface[1]) == len(reader.read(text).surface[1]) > 100


def test_a_failure_changes_neither_the_scene_nor_the_disk(blender, tmp_path):
    write_arm(tmp_path)
    (tmp_path / "bad.mesh").write_bytes(b"not a mesh")
    files = [{"name": "arm.mesh.xml"}, {"name": "bad.mesh"}]
    with pytest.raises(RuntimeError, match=r"bad\.mesh: this is not an OGRE mesh"):
        blender.ops.worldcue.import_ogre(directory=str(tmp_path), files=files)
    data = blender.data
    assert not [*data.objects, *data.meshes, *data.armatures, *data.actions, *data.materials]
    with pytest.raises(RuntimeError, match="no visible geometry"):
        blender.ops.worldcue.export_ogre(filepath=str(tmp_path / "out" / "a.mesh"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("busy", ["editing", "hidden collection"])
def test_a_rig_is_imported_whatever_the_user_was_doing(blender, busy, tmp_path):
    monkey = add_monkey(blender)
    if busy == "editing":
        blender.ops.object.mode_set(mode="EDIT")
    else:
        collection = blender.data.collections.new("Hidden")
        blender.context.scene.collection.children.link(collection)
        layer = blender.context.view_layer
        layer.active_layer_collection = layer.layer_collection.children[0]
        collection.hide_viewport = True
    blender.ops.worldcue.import_ogre(filepath=str(write_arm(tmp_path)))
    assert len(blender.data.armatures[0].bones) == 3
    assert monkey.mode == "OBJECT" or blender.context.view_layer.objects.active == monkey
