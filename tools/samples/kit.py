"""What the sample scenes are made of. Lengths are metres, angles degrees, and colours linear."""

import math

import bpy
import numpy as np
from mathutils import Vector


def material(name, color, roughness=0.5, **inputs):
    made = bpy.data.materials.new(name)
    made.use_nodes, made.diffuse_color = True, (*color, 1)
    for socket, value in {"Base_Color": (*color, 1), "Roughness": roughness, **inputs}.items():
        _shader(made).inputs[socket.replace("_", " ")].default_value = value
    return made


def glowing(name, color, strength):
    return material(name, (0, 0, 0), Emission_Color=(*color, 1), Emission_Strength=strength)


def _shader(made):
    return made.node_tree.nodes["Principled BSDF"]


def _node(made, kind, target, output=0, **inputs):
    """A new node to the left of the one that it feeds."""
    node = made.node_tree.nodes.new(f"ShaderNode{kind}")
    node.location = target.node.location - Vector((300, 0))
    made.node_tree.links.new(node.outputs[output], target)
    for socket, value in inputs.items():
        node.inputs[socket.replace("_", " ")].default_value = value
    return node


def _in_metres(made, texture, scale=(1, 1, 1)):
    mapping = _node(made, "Mapping", texture.inputs["Vector"], Scale=scale)
    _node(made, "TexCoord", mapping.inputs["Vector"], output="Object")


def mottled(name, colors, roughness, scale, **inputs):
    """Noise between colours. A scale that is uneven makes it a grain."""
    made = material(name, colors[-1], roughness, **inputs)
    ramp = _node(made, "ValToRGB", _shader(made).inputs["Base Color"])
    stops = ramp.color_ramp.elements
    stops[0].position, stops[1].position = 0.35, 0.65
    for place in np.linspace(0.35, 0.65, len(colors))[1:-1]:
        stops.new(place)
    for stop, color in zip(stops, colors, strict=True):
        stop.color = (*color, 1)
    _in_metres(made, _node(made, "TexNoise", ramp.inputs[0], Scale=1, Detail=3), scale)
    return made


def tiled(name, colors, roughness, length, width, joint=0.004):
    """Planks or tiles, for a floor."""
    made = material(name, colors[0], roughness)
    one, other = ((*color, 1) for color in colors)
    bricks = _node(
        made,
        "TexBrick",
        _shader(made).inputs["Base Color"],
        Color1=one,
        Color2=other,
        Mortar=(*(part / 3 for part in colors[0]), 1),
        Scale=1,
        Mortar_Size=joint,
        Brick_Width=length,
        Row_Height=width,
    )
    _in_metres(made, bricks)
    return made


def _finish(name, at, turn, paint, parent, bevel=0.0):
    obj = bpy.context.object
    obj.name = obj.data.name = name
    obj.location, obj.rotation_euler, obj.parent = at, list(map(math.radians, turn)), parent
    obj.data.materials.append(paint)
    if bevel:
        edges = obj.modifiers.new("Bevel", "BEVEL")
        edges.width, edges.segments, edges.harden_normals = bevel, 3, True
        obj.data.shade_smooth()
    return obj


def _stretch(size):
    for vertex in bpy.context.object.data.vertices:
        vertex.co *= Vector(size)


def box(name, at, size, paint, parent=None, turn=(0, 0, 0), bevel=0.006):
    bpy.ops.mesh.primitive_cube_add(size=1)
    _stretch(size)
    return _finish(name, at, turn, paint, parent, min(bevel, min(size) / 2.1))


def rod(name, at, radius, length, paint, parent=None, turn=(0, 0, 0), tip=None):
    """Along its own z. `tip` is the radius at its lower end."""
    lower = radius if tip is None else tip
    bpy.ops.mesh.primitive_cone_add(vertices=24, radius1=lower, radius2=radius, depth=length)
    return _finish(name, at, turn, paint, parent, min(0.004, length / 3))


def ball(name, at, size, paint, parent=None):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12, radius=0.5)
    _stretch(size if isinstance(size, tuple) else (size,) * 3)
    bpy.context.object.data.shade_smooth()
    return _finish(name, at, (0, 0, 0), paint, parent)


def ring(name, at, radius, thickness, paint, parent=None, turn=(0, 0, 0)):
    bpy.ops.mesh.primitive_torus_add(major_radius=radius, minor_radius=thickness / 2)
    bpy.context.object.data.shade_smooth()
    return _finish(name, at, turn, paint, parent)


def sheet(name, at, width, height, paint, parent=None, facing=0):
    """Upright, and facing -y unless it is turned."""
    bpy.ops.mesh.primitive_plane_add(size=1)
    _stretch((width, height, 1))
    return _finish(name, at, (90, 0, facing), paint, parent)


def text(name, at, words, size, paint, parent=None, turn=(90, 0, 0)):
    bpy.ops.object.text_add()
    letters = bpy.context.object.data
    letters.body, letters.size, letters.resolution_u = words, size, 3
    letters.align_x = letters.align_y = "CENTER"
    return seen_only(_finish(name, at, turn, paint, parent))


def seen_only(obj):
    obj.worldcue.node.role = "SURFACE"
    return obj


def empty(name, at, parent=None, turn=(0, 0, 0)):
    bpy.ops.object.empty_add(location=at, rotation=list(map(math.radians, turn)), radius=0.2)
    bpy.context.object.name, bpy.context.object.parent = name, parent
    return bpy.context.object


def start(at, facing=0):
    empty("Entrance", at, turn=(0, 0, facing)).worldcue.node.is_start = True


def opening(wall, name, at, size):
    cutter = box(name, at, size, wall.active_material, bevel=0)
    cutter.hide_render, cutter.display_type = True, "BOUNDS"
    wall.modifiers.new(name, "BOOLEAN").object = cutter


def _aim(name, target):
    obj = bpy.context.object
    obj.name = name
    obj.rotation_euler = (Vector(target) - obj.location).to_track_quat("-Z", "Y").to_euler()
    return obj


def lamp(name, kind, at, energy, target=None, **settings):
    bpy.ops.object.light_add(type=kind, location=at)
    obj = _aim(name, target or (*at[:2], at[2] - 1))
    for setting, value in {"energy": energy, **settings}.items():
        setattr(obj.data, setting, value)
    return obj


def camera(name, at, target, lens=50):
    bpy.ops.object.camera_add(location=at)
    obj, scene = _aim(name, target), bpy.context.scene
    obj.data.lens, obj.data.clip_start = lens, 0.05
    scene.camera = scene.camera or obj
    return obj


def sky(color, strength=1):
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    world.use_nodes = True
    background = world.node_tree.nodes["Background"]
    background.inputs[0].default_value, background.inputs[1].default_value = (*color, 1), strength


def picture(path, pixels):
    """Saves rows of linear red, green, blue and alpha, from the bottom up."""
    image = bpy.data.images.new(path.stem, *pixels.shape[1::-1], alpha=True)
    image.pixels = np.dstack([pixels[..., :3] ** (1 / 2.2), pixels[..., 3]]).ravel()
    image.file_format = "PNG"
    image.save(filepath=str(path))
    bpy.data.images.remove(image)


def icon(path, color, outline):
    """`outline` says which points, of x and y from -1 to 1, lie inside it."""
    side, fine = 64, 4
    x, y = np.meshgrid(*[np.linspace(-1, 1, side * fine)] * 2)
    cover = outline(x, y).reshape(side, fine, side, fine).mean(axis=(1, 3))
    picture(path, np.dstack([np.full((side, side, 3), color), cover]))
