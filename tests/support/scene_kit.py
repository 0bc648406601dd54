"""Short ways to add meshes, materials, lights, cameras and worlds, for scenes that are rendered."""

from pathlib import Path

import bpy
from mathutils import Vector


def add(kind, at, scale=1, material=None, smooth=False, turn=(0, 0, 0), **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=at, rotation=turn, **options)
    obj = bpy.context.object
    obj.scale = scale if isinstance(scale, tuple) else (scale,) * 3
    if smooth:
        obj.data.shade_smooth()
    if material:
        obj.data.materials.append(material)
    return obj


def with_nodes(blocks):
    block = blocks.new("Block")
    if bpy.app.version < (5, 0):
        block.use_nodes = True
    return block


def paint(color=(0.8, 0.8, 0.8), roughness=0.5, **inputs):
    material = with_nodes(bpy.data.materials)
    for name, value in {"Base_Color": (*color, 1), "Roughness": roughness, **inputs}.items():
        shader(material).inputs[name.replace("_", " ")].default_value = value
    return material


def shader(material):
    return material.node_tree.nodes["Principled BSDF"]


def node(block, kind, *targets, output=0, **inputs):
    made = block.node_tree.nodes.new(f"ShaderNode{kind}")
    for name, value in inputs.items():
        made.inputs[name].default_value = value
    for target in targets:
        block.node_tree.links.new(made.outputs[output], target)
    return made


def patterned(kind, dark, light, roughness=0.6, **inputs):
    material = paint(roughness=roughness)
    ramp = node(material, "ValToRGB", shader(material).inputs["Base Color"])
    for stop, color, place in zip(ramp.color_ramp.elements, (dark, light), (0.3, 0.7), strict=True):
        stop.color, stop.position = (*color, 1), place
    node(material, kind, ramp.inputs[0], **inputs)
    return material


def aimed(obj, target):
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()
    return obj.data


def lamp(kind, at, energy, target=(0, 0, 0), **settings):
    bpy.ops.object.light_add(type=kind, location=at)
    light = aimed(bpy.context.object, target)
    for name, value in {"energy": energy, **settings}.items():
        setattr(light, name, value)
    return light


def camera(at, target, **settings):
    bpy.ops.object.camera_add(location=at)
    bpy.context.scene.camera = bpy.context.object
    lens = aimed(bpy.context.object, target)
    for name, value in settings.items():
        setattr(lens, name, value)


def world(color=(0.05, 0.05, 0.05), strength=1):
    bpy.context.scene.world = made = with_nodes(bpy.data.worlds)
    background = made.node_tree.nodes["Background"]
    background.inputs[0].default_value = (*color, 1)
    background.inputs[1].default_value = strength
    return made, background.inputs[0]


def hdri(name):
    made, color = world()
    path = Path(bpy.utils.system_resource("DATAFILES"), "studiolights", "world", f"{name}.exr")
    node(made, "TexEnvironment", color).image = bpy.data.images.load(str(path))


def mapped(material, name, pixels, is_color=True):
    """Feeds one of its inputs, or the socket given, with an image of rows of RGBA."""
    image = bpy.data.images.new("Map", *pixels.shape[:2], alpha=True, is_data=not is_color)
    image.pixels = pixels.ravel()
    image.pack()
    target = shader(material).inputs[name] if isinstance(name, str) else name
    texture = node(material, "TexImage", target)
    texture.image = image
    return texture
