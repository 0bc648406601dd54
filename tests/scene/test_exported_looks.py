"""Materials and poses reach an export, or are warned of."""

import numpy as np
import pytest
from artists import add, drawn, exported, keys, numbers, published, shader_of
from pytest import approx
from staging import box, differences, snapshot


@pytest.mark.parametrize("kind", ["cube", "uv_sphere", "cone"])
def test_a_primitive_keeps_its_alpha_and_glow(blender, tmp_path, kind):
    inputs = shader_of(add(kind, "Pane")).inputs
    inputs["Alpha"].default_value = 0.2
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (
        (1, 0, 0, 1),
        1,
    )
    material = next(published(tmp_path)[0].iter("Material"))
    assert float(material.get("transparency")) == approx(0.8)
    assert numbers(material, "Material", "emissiveColor")[0] == approx((1, 0, 0))


def test_a_primitive_with_only_a_colour_stays_a_primitive(blender, tmp_path):
    shader_of(box("Brick")).inputs["Base Color"].default_value = (1, 0, 0, 1)
    exported(tmp_path / "brick.stedel")
    assert "Box { size 1 1 1 color 1 0 0 }" in (tmp_path / "brick.stedel").read_text()


@pytest.mark.parametrize("kind", ["cube", "plane"])
def test_glass_is_see_through_and_warned_of(blender, tmp_path, kind):
    shader_of(add(kind, "Window"), "Glazing").inputs["Transmission Weight"].default_value = 1
    root, warnings = published(tmp_path)
    assert float(next(root.iter("Material")).get("transparency")) > 0.5
    assert "material 'Glazing': warning: its Transmission" in warnings


def test_a_mix_of_shaders_is_warned_of(blender, tmp_path):
    shader = shader_of(box("Veil"), "Gauze")
    tree = shader.id_data
    mix = tree.nodes.new("ShaderNodeMixShader")
    tree.links.new(shader.outputs[0], mix.inputs[1])
    tree.links.new(tree.nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[2])
    tree.links.new(mix.outputs[0], tree.nodes["Material Output"].inputs[0])
    assert "material 'Gauze': warning: it mixes shaders" in published(tmp_path)[1]


def test_each_material_takes_the_colour_attribute_that_it_names(blender, tmp_path):
    sign = add("grid", "Sign", x_subdivisions=2, y_subdivisions=1)
    layers = {"Mask": (1, 0, 0, 1), "Left": (0, 1, 0, 1), "Right": (0, 0, 1, 1)}
    for (name, color), domain in zip(layers.items(), ("POINT", "CORNER", "POINT"), strict=True):
        for entry in sign.data.color_attributes.new(name, "FLOAT_COLOR", domain).data:
            entry.color = color
    for name, kind in (("Left", "VertexColor"), ("Right", "Attribute")):
        shader = shader_of(sign, name)
        node = shader.id_data.nodes.new(f"ShaderNode{kind}")
        setattr(node, "layer_name" if name == "Left" else "attribute_name", name)
        shader.id_data.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    sign.data.polygons[1].material_index = 1
    for shape, name in zip(drawn(published(tmp_path)[0]), ("Left", "Right"), strict=True):
        corners = numbers(shape, "IndexedFaceSet", "coordIndex", 4)[:, :3].astype(int).ravel()
        assert numbers(shape, "Color", "color")[corners] == approx(
            np.tile(layers[name][:3], (6, 1))
        )


@pytest.mark.parametrize(
    ("kind", "low", "high"), [("POINT", 1, 3), ("VECTOR", 0, 2), ("TEXTURE", -0.5, 0)]
)
def test_each_type_of_mapping_node(blender, tmp_path, kind, low, high):
    """From the manual: a Vector is not moved, and a Texture is the inverse of a Point."""
    shader = shader_of(add("plane", "Poster"))
    nodes, links = shader.id_data.nodes, shader.id_data.links
    image, mapping = nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeMapping")
    image.image = blender.data.images.new("Print", 4, 4)
    mapping.inputs["Location"].default_value, mapping.inputs["Scale"].default_value = (
        (1, 1, 0),
        (2, 2, 1),
    )
    mapping.vector_type = kind
    links.new(image.outputs[0], shader.inputs["Base Color"])
    links.new(mapping.outputs[0], image.inputs[0])
    places = numbers(published(tmp_path)[0], "TextureCoordinate", "point", 2)
    assert (places.min(), places.max()) == approx((low, high))


def figure(bpy):
    """A box on a bone that is bent by a quarter turn, with a hat on that bone."""
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    body = add("cube", "Body", size=1)
    body.data.transform(np.diag((0.2, 0.2, 1, 1)).tolist())
    for vertex in body.data.vertices:
        vertex.co.z += 0.5
    body.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    body.modifiers.new("Rig", "ARMATURE").object = rig
    hat = box("Hat", size=(0.1, 0.1, 0.1))
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Bone"
    rig.pose.bones[0].rotation_quaternion = (0.5**0.5, 0.5**0.5, 0, 0)
    return rig, body


def bounds(bpy):
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [obj.evaluated_get(graph) for obj in bpy.context.scene.objects if obj.type == "MESH"]
    points = np.array([obj.matrix_world @ v.co for obj in meshes for v in obj.data.vertices])
    return np.array([points.min(axis=0), points.max(axis=0)])


@pytest.mark.parametrize("name", ["figure.mesh", "figure.stedel", "figure.model.xml"])
@pytest.mark.parametrize("has_action", [False, True])
def test_a_rigged_figure_stays_in_one_piece(blender, tmp_path, name, has_action):
    rig, _ = figure(blender)
    if has_action:
        keys(
            rig.pose.bones[0],
            "rotation_quaternion",
            (1, (0.5**0.5, 0.5**0.5, 0, 0)),
            (9, (1, 0, 0, 0)),
        )
        rig.data.pose_position = "REST"
    expected = bounds(blender)
    rig.data.pose_position = "POSE"
    before = snapshot()
    assert ("written at rest" in exported(tmp_path / name)) == has_action
    assert rig.data.pose_position == "POSE" and not differences(before)
    blender.ops.wm.read_homefile(use_empty=True)
    kind = {"mesh": "ogre", "stedel": "stedel", "xml": "model"}[name.rpartition(".")[2]]
    getattr(blender.ops.worldcue, f"import_{kind}")(filepath=str(tmp_path / name))
    assert bounds(blender) == approx(expected, abs=1e-4)


def test_a_pose_and_a_shape_key_are_published_as_they_look(blender, tmp_path):
    _, body = figure(blender)
    body.shape_key_add(name="Basis")
    key = body.shape_key_add(name="Tall")
    for point in key.data:
        point.co.z *= 3
    key.value = 0.5
    points = numbers(published(tmp_path)[0], "Coordinate", "point")
    assert np.ptp(points, axis=0) == approx((0.2, 0.2, 2), abs=1e-4)  # y is up, and it lies along z
