"""What one object is, what colour it has, and what it collides as."""

import math
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..world import transforms as tf
from ..world.diagnostics import Location, Report
from ..world.nodes import Node, Placement, Role
from ..world.shapes import Box, Cone, Cylinder, Geometry, MeshShape, Primitive, Shape, Start, extent
from ..world.transforms import Vec3
from . import optics
from .bodies import PRIMITIVES
from .effects import read_emitters, read_field
from .exact import tidy3
from .materials import principled
from .primitives import fitted, read_primitive
from .stored import stored

_EVEN = 1e-5  # scales that differ by less are one scale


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
        return optics.read_light(data, report, Location(obj.name))
    if isinstance(data, bpy.types.Camera):
        return optics.read_camera(data, scene, report, Location(obj.name))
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
    if len(obj.material_slots) > 1 or getattr(obj.data, "color_attributes", None):
        return False
    tree = obj.active_material and obj.active_material.node_tree
    return not tree or all(
        getattr(link.to_node, "type", "") == "OUTPUT_MATERIAL" for link in tree.links
    )


def solid_form(obj: Object, seen: Geometry, ideal: Primitive | None) -> Node | None:
    """What the object collides as, as a node in the object's axes. None for a compound.

    `ideal` is the primitive that its mesh is, if it is one.
    """
    rigid = obj.rigid_body
    wanted = rigid.collision_shape if rigid else "MESH"
    if wanted == "COMPOUND":
        return None
    own = ideal or seen
    kind = PRIMITIVES.get(wanted)
    if kind is None:
        if isinstance(own, MeshShape) and rigid is not None:
            own = replace(own, convex=wanted == "CONVEX_HULL")
        return Node(shape=own, role=Role.COLLIDER)
    # As in Blender, the primitive is fitted to the scaled bounds and centred on the origin.
    scale = tidy3(abs(round(factor, 6)) or 1.0 for factor in obj.matrix_world.to_scale()[:])
    x, y, z = scale
    is_round = math.isclose(x, y, rel_tol=_EVEN)
    if kind is Box or (
        is_round and (kind in (Cylinder, Cone) or math.isclose(x, z, rel_tol=_EVEN))
    ):
        shape = own if isinstance(own, kind) else fitted(kind, tidy3(extent(own, "z")))
        return Node(shape=shape, role=Role.COLLIDER)
    shape = fitted(kind, tidy3(tf.times(extent(own, "z"), scale)))
    return Node(placement=Placement(scale=(1 / x, 1 / y, 1 / z)), shape=shape, role=Role.COLLIDER)
