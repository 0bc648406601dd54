"""`Paint` and `Change` on materials as artists make them, as Cycles renders the outcome."""

import bpy
import numpy as np
import pytest
from artists import collect
from pytest import approx
from staging import box, write_logic
from whole_file import changes_since, whole_file

from worldcue.scene.editing.inventory import inventory
from worldcue.scene.play.session import Session
from worldcue.world.diagnostics import Report

TEXTURE = np.array([0.8, 0.4, 0.2])


def texture(tree):
    node = tree.nodes.new("ShaderNodeTexChecker")
    node.inputs["Color1"].default_value = node.inputs["Color2"].default_value = (*TEXTURE, 1)
    return node.outputs["Color"]


def principled(tree):
    node = tree.nodes.new("ShaderNodeBsdfPrincipled")
    node.inputs["Specular IOR Level"].default_value = 0
    tree.links.new(texture(tree), node.inputs["Base Color"])
    opaque = tree.nodes.new("ShaderNodeValue").outputs[0]
    opaque.default_value = 1
    tree.links.new(opaque, node.inputs["Alpha"])
    return node.outputs[0]


def diffuse(tree):
    node = tree.nodes.new("ShaderNodeBsdfDiffuse")
    tree.links.new(texture(tree), node.inputs["Color"])
    return node.outputs[0]


def grouped(tree, inside=principled):
    group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    group.links.new(inside(group), group.nodes.new("NodeGroupOutput").inputs[0])
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    return node.outputs[0]


def nested(tree):
    return grouped(tree, grouped)


def make_material(surface):
    material = bpy.data.materials.new("Textured")
    material.use_nodes = True
    tree = material.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    tree.links.new(surface(tree), tree.nodes["Material Output"].inputs["Surface"])
    return material


def stage(material):
    """Two tiles under a white sky, where a matt surface shows its own colour."""
    scene = bpy.context.scene
    for name, x in (("Tile", -1), ("Twin", 1)):
        bpy.ops.mesh.primitive_plane_add(location=(x, 0, 0))
        bpy.context.object.name = name
        bpy.context.object.data.materials.append(material)
    bpy.ops.object.camera_add(location=(0, 0, 5))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 3
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.render.engine, scene.render.image_settings.file_format = "CYCLES", "OPEN_EXR"
    scene.render.resolution_x, scene.render.resolution_y = 16, 8
    scene.cycles.samples, scene.cycles.use_denoising = 16, False


def render(folder):
    """The colours of the tile and its twin."""
    bpy.context.scene.render.filepath = file = str(folder / "render.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(file)
    pixels = np.reshape(image.pixels[:], (8, 16, 4))[..., :3]
    for block in bpy.data.images[:]:
        bpy.data.images.remove(block)
    return pixels[:, :6].mean(axis=(0, 1)), pixels[:, 10:].mean(axis=(0, 1))


def check(folder, action, expected):
    write_logic(f"When Startup play ({action} For 0.2 sec)")
    before, wanted = whole_file(), (approx(expected, abs=0.04), approx(TEXTURE, abs=0.04))
    with Session(bpy.context, Report()) as session:
        engine = session.start()
        for _ in range(14):
            engine.step()
            session.show()
        assert render(folder) == wanted
    assert changes_since(before) == {}
    for _ in range(2):
        bpy.ops.worldcue.bake(seconds=0.25)
    bpy.context.scene.frame_set(9)
    assert render(folder) == wanted
    bpy.context.scene.frame_set(1)
    bpy.ops.worldcue.remove_bake()
    assert changes_since(before) == {}


@pytest.mark.parametrize("surface", [principled, diffuse, nested, texture])
@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("Paint Tile color 0.5 1 0", TEXTURE * (0.5, 1, 0)),
        ("Change opacity of Tile to 0.5", (TEXTURE + 1) / 2),
        ("Change glow of Tile to 2", TEXTURE + 2),
    ],
)
def test_a_textured_material_is_tinted_faded_and_lit(blender, tmp_path, surface, action, expected):
    stage(make_material(surface))
    check(tmp_path, action, expected)


def set_by_nodes(obj, material, how):
    """Both tiles get the one node group."""
    if (tree := bpy.data.node_groups.get("Moss")) is None:
        tree = bpy.data.node_groups.new("Moss", "GeometryNodeTree")
        for way in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        tree.interface.new_socket("Material", socket_type="NodeSocketMaterial")
        first, last = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
        setter = tree.nodes.new("GeometryNodeSetMaterial")
        tree.links.new(first.outputs[0], setter.inputs[0])
        tree.links.new(setter.outputs[0], last.inputs[0])
        if how == "by the modifier":
            tree.links.new(first.outputs["Material"], setter.inputs["Material"])
        else:
            setter.inputs["Material"].default_value = material
        if how == "on instances":
            grid = tree.nodes.new("GeometryNodeMeshGrid")
            grid.inputs[0].default_value = grid.inputs[1].default_value = 2
            instancer = tree.nodes.new("GeometryNodeGeometryToInstance")
            tree.links.new(grid.outputs[0], instancer.inputs[0])
            tree.links.new(instancer.outputs[0], setter.inputs[0])
    modifier = obj.modifiers.new("Moss", "NODES")
    modifier.node_group, name = tree, tree.interface.items_tree["Material"].identifier
    if how == "by the modifier" and bpy.app.version < (5, 2):
        modifier[name] = material
    elif how == "by the modifier":
        getattr(modifier.properties.inputs, name).value = material


@pytest.mark.parametrize("in_slot", [False, True])
@pytest.mark.parametrize("how", ["by a node", "by the modifier", "on instances"])
def test_a_material_that_geometry_nodes_set_is_tinted(blender, tmp_path, how, in_slot):
    stage(material := make_material(principled))
    for obj in (bpy.data.objects["Tile"], bpy.data.objects["Twin"]):
        set_by_nodes(obj, material, how)
        if not in_slot:
            obj.data.materials.clear()
    check(tmp_path, "Paint Tile color 0.5 1 0", TEXTURE * (0.5, 1, 0))


def test_geometry_nodes_that_were_edited_after_a_bake_stay(blender):
    set_by_nodes(tile := box("Tile"), make_material(principled), "by a node")
    write_logic("When Startup play (Paint Tile color 0 1 0)")
    bpy.ops.worldcue.bake(seconds=0.1)
    own = set(bpy.data.node_groups["Moss"].nodes.keys())
    added = tile.modifiers[0].node_group.nodes.new("GeometryNodeTransform").name
    bpy.ops.worldcue.remove_bake()
    tree = tile.modifiers[0].node_group
    assert set(tree.nodes.keys()) == {*own, added}
    assert tree.nodes["Group Output"].inputs[0].links[0].from_node.type == "SET_MATERIAL"


@pytest.mark.parametrize("flag", ["hide_render", "hide_viewport"])
def test_what_a_collection_hides_is_rendered_once_shown(blender, tmp_path, flag):
    stage(make_material(principled))
    setattr(collect("Later", bpy.data.objects["Tile"]).collection, flag, True)
    write_logic("When Time 0.1 sec play (Show Tile)")
    bpy.ops.worldcue.bake(seconds=0.25)
    assert render(tmp_path)[0] == approx((1, 1, 1), abs=0.04)
    bpy.context.scene.frame_set(9)
    assert render(tmp_path)[0] == approx(TEXTURE, abs=0.04)


def test_a_linked_material_is_tinted(blender, tmp_path):
    bpy.data.libraries.write(file := str(tmp_path / "library.blend"), {make_material(grouped)})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(file, link=True) as (_, wanted):
        wanted.materials = ["Textured"]
    stage(wanted.materials[0])
    check(tmp_path, "Paint Tile color 0 1 1", TEXTURE * (0, 1, 1))


@pytest.mark.parametrize("overridden", [False, True])
def test_a_linked_object_is_painted_only_through_an_override(blender, tmp_path, overridden):
    bpy.data.libraries.write(file := str(tmp_path / "library.blend"), {box("Tile")})
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=f"{file}/Object/", filename="Tile")
    tile = bpy.data.objects["Tile"]
    if overridden:
        tile = tile.override_create(remap_local_usages=True)
    write_logic("When Startup play (Paint Tile color 1 0 0), play (Resize Tile by 2 1 1)")
    bpy.ops.worldcue.bake(seconds=0.1)
    colors = [slot.material.diffuse_color[:3] for slot in tile.material_slots]
    assert (colors, tile.dimensions.x) == ([approx((1, 0, 0), abs=1e-6)] * overridden, approx(2))
    bpy.ops.worldcue.remove_bake()
    assert (bpy.data.materials[:], bpy.data.actions[:], tile.dimensions.x) == ([], [], 1)


@pytest.mark.parametrize("name", ["Roughness", "Metallic"])
def test_a_linked_number_is_multiplied(blender, name):
    material = make_material(principled)
    tree = material.node_tree
    tree.links.new(texture(tree), tree.nodes["Principled BSDF"].inputs[name])
    (tile := box("Tile")).data.materials.append(material)
    write_logic(f"When Startup play (Change {name.lower()} of Tile to 0.25)")
    bpy.ops.worldcue.bake(seconds=0.1)
    [link] = tile.active_material.node_tree.nodes["Principled BSDF"].inputs[name].links
    factor = link.from_node
    assert (factor.operation, factor.inputs[1].default_value) == ("MULTIPLY", 0.25)
    assert factor.inputs[0].links[0].from_node.type == "TEX_CHECKER"


def test_what_would_show_nothing_is_warned_of_by_object(blender):
    for add, name in (
        (bpy.ops.object.empty_add, "Empty"),
        (bpy.ops.object.camera_add, "Camera"),
        (bpy.ops.object.light_add, "Lamp"),
        (bpy.ops.object.empty_add, "Tree"),
    ):
        add()
        bpy.context.object.name = name
    tree = bpy.context.object
    tree.instance_type, tree.instance_collection = "COLLECTION", bpy.data.collections.new("Tree")
    box("Matt").data.materials.append(make_material(diffuse))
    box("Bare")
    write_logic("""When Startup play (Paint Empty color 1 0 0), play (Paint Camera color 1 0 0),
        play (Change glow of Tree to 1), play (Change metallic of Matt to 1),
        play (Paint Lamp color 1 0 0), play (Paint Bare color 1 0 0), play (Paint Matt color 1 0 0)""")
    in_panel = [p for found in inventory(bpy.context.scene).problems.values() for p in found]
    with Session(bpy.context, report := Report()):
        for problems in (in_panel, report.warnings):
            named = [p.message.split("'")[1] for p in problems if "shows nothing" in p.message]
            assert named == ["Empty", "Camera", "Tree", "Matt"]
