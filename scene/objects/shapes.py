"""What one object is, and what colour it has."""

from typing import Any

import bpy
from bpy.types import Object, Scene

from ...world.diagnostics import Location, Report
from ...world.space.shapes import Shape, Start
from ...world.space.transforms import Vec3
from ..blender.floats import tidy3
from ..meshes.materials import is_plain, principled
from ..stored.access import stored
from . import lights_and_cameras
from .fields_and_emitters import read_emitters, read_field
from .primitives import read_primitive


def read_plain_shape(obj: Object, scene: Scene, report: Report) -> Shape | None:
    """The object's shape, where it is one that takes no evaluating: no mesh and no curve."""
    data, node = obj.data, stored(obj).node
    if isinstance(data, bpy.types.Mesh):
        if obj.modifiers:
            bare = not data.polygons and len(obj.modifiers) == len(obj.particle_systems)
            return next(iter(read_emitters(obj, scene)), None) if bare else None
        if data.shape_keys or data.is_editmode or node.mesh_file:
            return None
        return read_primitive(data, node.is_endless)
    if isinstance(data, bpy.types.Light):
        return lights_and_cameras.read_light(data, report, Location(obj.name))
    if isinstance(data, bpy.types.Camera):
        return lights_and_cameras.read_camera(data, scene, report, Location(obj.name))
    if data is None:
        return Start() if node.is_start else read_field(obj, scene, report)
    return None


def read_color(obj: Object) -> Vec3 | None:
    """The colour of a light, or of a primitive's one material."""
    if isinstance(obj.data, bpy.types.Light):
        return tidy3(obj.data.color[:])
    material = obj.active_material
    if material is None:
        return None
    shader: Any = principled(material)
    if shader is not None:
        return tidy3(shader.inputs["Base Color"].default_value[:3])
    return tidy3(material.diffuse_color[:3])


def is_plain_colored(obj: Object) -> bool:
    """Whether one colour says all that there is to see on the object."""
    if len(obj.material_slots) > 1:
        return False
    material = obj.active_material
    return (
        not getattr(obj.data, "color_attributes", None) if material is None else is_plain(material)
    )
