"""Gives an object collision shapes of its own, and a body the mass that its shapes have."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Context, Object

from ...world.diagnostics import InputError, Location, Report
from ...world.nodes import Node, Role, local_matrix
from ...world.passes.rigid_shapes import split
from ...world.space import transforms as tf
from ...world.space.meshes import Mesh
from ...world.space.shapes import Geometry, MeshShape, Primitive
from ...world.space.transforms import Array, Vec3
from ...world.steps import finish
from ..meshes.objects import MeshBuilder, MeshReader
from ..stored.access import stored
from .bodies import add_part, collision_shape, is_part
from .placements import place
from .primitives import build_primitive
from .reading import NodeNames, NodeReader, Purpose


def is_collider(obj: Object) -> bool:
    return bool(stored(obj).node.role == Role.COLLIDER.name)


def body_of(obj: Object | None) -> Object | None:
    """The object whose rigid body this one is, or is a part of."""
    while obj is not None and (obj.rigid_body is None or is_part(obj)):
        obj = obj.parent
    return obj


def surface_of(context: Context, obj: Object, report: Report) -> Mesh:
    mesh = MeshReader(context.evaluated_depsgraph_get(), report).surface(obj)
    if not len(mesh.surface[1]):
        raise InputError("it has no faces to fit a shape to", Location(obj.name))
    if not np.isfinite(mesh.surface[0]).all():
        raise InputError("one of its vertices is at no finite place", Location(obj.name))
    return mesh


def replace_colliders(context: Context, obj: Object, parts: Sequence[Node], report: Report) -> None:
    """The object is then only seen, and collides as `parts`, which are in its own axes."""
    for old in obj.children:
        if is_collider(old) and not stored(old).logic and not old.children:
            data = old.data
            bpy.data.objects.remove(old)
            if isinstance(data, bpy.types.Mesh) and not data.users:
                bpy.data.meshes.remove(data)
    stored(obj).node.role = Role.SURFACE.name
    is_whole = obj.type == "MESH" and body_of(obj) in (None, obj)
    if is_whole:
        is_new = obj.rigid_body is None
        rigid = add_part(context, obj, "COMPOUND")
        rigid.type = "PASSIVE" if is_new else rigid.type
    shown = [home for home in obj.users_collection if not _is_physics(context, home)]
    for node in parts:
        child = _new_collider(obj, node, report)
        for home in shown:
            home.objects.link(child)
        if is_whole:
            add_part(context, child, collision_shape(child, node.shape))


def _is_physics(context: Context, home: bpy.types.Collection) -> bool:
    world = context.scene.rigidbody_world if context.scene else None
    if world is None or home not in (world.collection, world.constraints):
        return False
    return context.scene is not None and home not in context.scene.collection.children_recursive


def _new_collider(parent: Object, node: Node, report: Report) -> Object:
    if isinstance(node.shape, MeshShape) and node.shape.mesh is not None:
        name, data = f"{parent.name} Hull", MeshBuilder(report).data(node.shape.mesh)
    else:
        assert isinstance(node.shape, Primitive)
        name = f"{parent.name} {type(node.shape).__name__}"
        data = build_primitive(node.shape, name)
    child = bpy.data.objects.new(name, data)
    child.parent = parent
    place(child, node, None)
    stored(child).node.role = Role.COLLIDER.name
    stored(child).node.is_convex = isinstance(node.shape, MeshShape)
    return child


def solids_of(context: Context, body: Object, report: Report) -> Iterator[tuple[Geometry, Array]]:
    """The shapes that move with a body, in its own axes and with its scale in them."""
    reader = NodeReader(context, Report(), Purpose.PLAY)
    (root,) = finish(reader.read([body, *body.children_recursive], NodeNames({}, {})))
    matrix = np.eye(4)
    if (linear := split(np.array(body.matrix_world, np.float64))[2]) is not None:
        matrix[:3, :3] = linear
    pending = [(root, matrix)]
    for node, matrix in pending:
        if isinstance(node.shape, MeshShape) and node.shape.mesh is None:
            report.warn("its mesh is missing, so it weighs nothing", node.note.where)
        elif isinstance(node.shape, Geometry) and node.role is not Role.SURFACE:
            yield node.shape, matrix
        carried = (child for child in node.children if not (child.body and child.body.mass))
        pending += [(child, matrix @ local_matrix(child, node, "z")) for child in carried]


def set_mass(body: Object, mass: float, center: Vec3, inertia: Array) -> None:
    """`inertia` is that of one kilogram."""
    assert body.rigid_body is not None
    body.rigid_body.mass = mass
    node = stored(body).node
    noise = 1e-6 * np.abs(inertia).max()
    inertia = np.where(np.abs(inertia) < noise, 0.0, inertia) * body.rigid_body.mass
    node.has_inertia, node.inertia = True, inertia.ravel().tolist()
    node.center = tf.vec3(np.round(center, 6) + 0.0)
