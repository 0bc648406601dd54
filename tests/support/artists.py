"""Makes scenes with Blender's own operators, and gets results out of them, for tests."""

from xml.etree import ElementTree

import bpy
import numpy as np
from staging import box

from worldcue.io.formats import format_of, write_world
from worldcue.io.options import Options
from worldcue.scene.exchange.exporting import read_content
from worldcue.scene.play.baking import bake
from worldcue.world.diagnostics import Report
from worldcue.world.steps import finish


def add(kind, name, location=(0, 0, 0), scale=(1, 1, 1), **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(location=location, **options)
    obj = bpy.context.object
    obj.name, obj.scale = name, scale
    return obj


def empty(name, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, None)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def rigid(obj, kind="ACTIVE", shape="BOX", **settings):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.rigidbody.object_add(type=kind)
    for name, value in {"collision_shape": shape, **settings}.items():
        setattr(obj.rigid_body, name, value)
    return obj


def crate(location):
    """A falling half-metre cube. At rest its centre is 0.25 above what it lies on."""
    return rigid(box("Crate", location, (0.5, 0.5, 0.5)))


def keys(obj, path, *pairs):
    for frame, value in pairs:
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(1)


def collect(name, *members):
    """Moves objects into a new collection, and returns its place in the view layer."""
    scene, home = bpy.context.scene, bpy.data.collections.new(name)
    scene.collection.children.link(home)
    for obj in members:
        scene.collection.objects.unlink(obj)
        home.objects.link(obj)
    return bpy.context.view_layer.layer_collection.children[name]


def instance(name, location, *members):
    """An instance of the members, which go into an excluded collection."""
    home = collect(f"{name} Kit", *members)
    home.exclude, holder = True, empty(name, location)
    holder.instance_type, holder.instance_collection = "COLLECTION", home.collection
    return holder


def shader_of(obj, name="Finish"):
    """The Principled BSDF of a new material on the object."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    obj.data.materials.append(material)
    return material.node_tree.nodes["Principled BSDF"]


def place(obj, seconds, point=(0, 0, 0)):
    """Where a point of the object is after this long. Frames are stepped, so that Bullet runs."""
    for frame in range(1, round(24 * seconds) + 2):
        bpy.context.scene.frame_set(frame)
    found = np.array(obj.matrix_world) @ (*point, 1)
    bpy.context.scene.frame_set(1)
    return found[:3]


def said(report):
    return "\n".join(map(str, report.warnings))


def baked(seconds, inputs=""):
    """Bakes, and returns the warnings."""
    finish(bake(bpy.context, seconds, (inputs, "inputs"), report := Report()))
    return said(report)


def exported(path):
    """Exports, and returns the warnings."""
    world = finish(read_content(bpy.context, format_of(path).content, report := Report()))
    write_world(world, path, report, Options())
    return said(report)


def published(folder):
    """The root of the scene as X3D, and the warnings."""
    warnings = exported(folder / "scene.x3d")
    return ElementTree.parse(folder / "scene.x3d").getroot(), warnings


def drawn(element):
    """The X3D Shape nodes that are drawn at the start."""
    is_off = element.tag == "Switch" and element.get("whichChoice") == "-1"
    if is_off or element.get("containerField") == "proxy":
        return []
    return [element] if element.tag == "Shape" else [s for child in element for s in drawn(child)]


def numbers(element, tag, field, width=3):
    text = next(element.iter(tag)).get(field)
    return np.array(text.replace(",", " ").split(), float).reshape(-1, width)
