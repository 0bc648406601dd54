"""The many ways in which a scene holds shapes and colours, each in a square beside Cycles'."""

import math

import numpy as np

SIDE, APART, ACROSS = 32, 4, 6  # of a square in pixels and in metres; squares in a row
RED, BLUE = (0.8, 0.02, 0.02), (0.02, 0.02, 0.8)


def plate(kit, material=None):
    return kit.add("plane", (0, 0, 0), 1.5, material or kit.paint(RED, 1))


def photo(kit, material, socket="Base Color"):
    x, y = np.meshgrid(*[np.linspace(0, 1, 16)] * 2)
    return kit.mapped(material, socket, np.dstack([x > 0.5, y > 0.3, x * 0, x * 0 + 1]))


def collection_instance(bpy, kit):
    from artists import instance

    return instance("Kit", (0, 0, 0), kit.add("monkey", (0.5, 0, 0), 1, kit.paint(RED, 1)))


def geometry_nodes(bpy, kit):
    obj = kit.add("plane", (0, 0, 0), 1)
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = obj.modifiers[0].node_group
    kinds = ("MeshCube", "SetMaterial", "InstanceOnPoints")
    cube, color, scatter = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    color.inputs["Material"].default_value = kit.paint(BLUE, 1)
    tree.links.new(cube.outputs[0], color.inputs[0])
    tree.links.new(color.outputs[0], scatter.inputs["Instance"])
    tree.links.new(tree.nodes["Group Input"].outputs[0], scatter.inputs["Points"])
    tree.links.new(scatter.outputs[0], tree.nodes["Group Output"].inputs[0])
    return obj


def mirrored_and_sheared(bpy, kit):
    from artists import empty

    parent, child = (
        empty("Parent"),
        kit.add("cone", (0.4, 0, 0), 1, kit.paint(RED, 1), turn=(1.5, 0, 0.7)),
    )
    child.parent, parent.scale = parent, (-1.5, 0.8, 1)
    return parent


def curve(bpy, kit):
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.data.bevel_depth = 0.4
    bpy.context.object.data.materials.append(kit.paint(BLUE, 1))
    return bpy.context.object


def only_in_renders(bpy, kit):
    obj = kit.add("cube", (0, 0, 0), (0.5, 1, 0.1), kit.paint(RED, 1))
    obj.modifiers.new("More", "ARRAY").show_viewport = False
    return obj


def metaball(bpy, kit):
    bpy.ops.object.metaball_add(radius=2.5)
    bpy.context.object.data.materials.append(kit.paint(RED, 1))
    return bpy.context.object


def turned_image(bpy, kit):
    material = (obj := plate(kit)).active_material
    mapping = kit.node(
        material,
        "Mapping",
        photo(kit, material).inputs[0],
        Rotation=(0, 0, 0.6),
        Scale=(1, 2, 1),
        Location=(0.2, 0, 0),
    )
    kit.node(material, "TexCoord", mapping.inputs[0], output="UV")
    return obj


def adjusted_image(bpy, kit):
    material = (obj := plate(kit)).active_material
    hue = kit.node(material, "HueSaturation", kit.shader(material).inputs[0], Hue=0.1)
    photo(kit, material, hue.inputs["Color"])
    return obj


def projected_image(bpy, kit):
    material = (obj := plate(kit)).active_material
    kit.node(material, "TexCoord", photo(kit, material).inputs[0], output="Object")
    return obj


def two_procedural_slots(bpy, kit):
    obj = kit.add(
        "grid",
        (0, 0, 0),
        1.5,
        kit.patterned("TexChecker", RED, BLUE, Scale=2),
        x_subdivisions=2,
        y_subdivisions=1,
        calc_uvs=False,
    )
    obj.data.materials.append(kit.patterned("TexGradient", (0, 0.5, 0), BLUE))
    obj.data.polygons[1].material_index = 1
    return obj


def node_group(bpy, kit):
    material = (obj := plate(kit)).active_material
    tree = bpy.data.node_groups.new("Finish", "ShaderNodeTree")
    tree.interface.new_socket("Color", socket_type="NodeSocketColor")
    tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    start, matte, end = map(
        tree.nodes.new, ("NodeGroupInput", "ShaderNodeBsdfDiffuse", "NodeGroupOutput")
    )
    tree.links.new(start.outputs[0], matte.inputs[0])
    tree.links.new(matte.outputs[0], end.inputs[0])
    group = kit.node(material, "Group")
    group.node_tree = tree
    material.node_tree.links.new(
        group.outputs[0], material.node_tree.nodes["Material Output"].inputs[0]
    )
    kit.node(material, "TexChecker", group.inputs[0], Scale=2, Color1=(*BLUE, 1))
    return obj


def object_color(bpy, kit):
    material = (obj := plate(kit)).active_material
    kit.node(material, "ObjectInfo", kit.shader(material).inputs[0], output="Color")
    obj.color = (*BLUE, 1)
    return obj


def vertex_colors(bpy, kit):
    material = (obj := plate(kit)).active_material
    obj.data.color_attributes.new("Unused", "BYTE_COLOR", "CORNER")
    colors = obj.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", (*RED, 1, *BLUE, 1) * 2)
    kit.node(material, "VertexColor", kit.shader(material).inputs[0]).layer_name = "Paint"
    return obj


def procedural_holes(bpy, kit):
    material = (obj := plate(kit)).active_material
    kit.node(material, "TexChecker", kit.shader(material).inputs["Alpha"], output=1, Scale=2)
    return obj


def procedural_glow(bpy, kit):
    material = (obj := plate(kit, kit.paint((0, 0, 0), 1, Emission_Strength=0.6))).active_material
    kit.node(
        material,
        "TexChecker",
        kit.shader(material).inputs["Emission Color"],
        Scale=2,
        Color1=(*RED, 1),
    )
    return obj


def linked_to_the_object(bpy, kit):
    slot = (obj := plate(kit)).material_slots[0]
    slot.link = "OBJECT"
    slot.material = kit.paint(BLUE, 1)
    return obj


def second_uv_map(bpy, kit):
    material = (obj := plate(kit)).active_material
    obj.data.uv_layers.new(name="Other").uv.foreach_set("vector", (1, 1, 0, 1, 0, 0, 1, 0))
    obj.data.uv_layers["Other"].active_render = True
    photo(kit, material)
    return obj


def seen_from_behind(bpy, kit):
    obj = plate(kit, kit.paint(BLUE, 1))
    obj.rotation_euler.x = math.pi
    return obj


CASES = [
    *(collection_instance, geometry_nodes, mirrored_and_sheared, curve, only_in_renders, metaball),
    *(
        turned_image,
        adjusted_image,
        projected_image,
        two_procedural_slots,
        node_group,
        object_color,
    ),
    *(
        vertex_colors,
        procedural_holes,
        procedural_glow,
        linked_to_the_object,
        second_uv_map,
        seen_from_behind,
    ),
]


def test_each_looks_as_in_cycles(blender, pictures):
    import scene_kit as kit

    scene, rows = blender.context.scene, len(CASES) // ACROSS
    scene.view_settings.view_transform, scene.unit_settings.scale_length = "Standard", 0.5
    kit.world((0.7, 0.7, 0.7))
    for number, case in enumerate(CASES):
        case(blender, kit).location = (number % ACROSS * APART, -(number // ACROSS) * APART, 0)
    middle = ((ACROSS - 1) * APART / 2, (1 - rows) * APART / 2)
    kit.camera((*middle, 10), (*middle, 0), type="ORTHO", ortho_scale=ACROSS * APART)
    size = (ACROSS * SIDE, rows * SIDE)
    difference = np.abs(pictures.by_cycles(size) - pictures.of_page(size, texture_limit="256"))
    errors = difference.reshape(rows, SIDE, ACROSS, SIDE, 3).mean(axis=(1, 3, 4)).ravel()
    assert {case.__name__: e for case, e in zip(CASES, errors, strict=True) if e > 8} == {}
