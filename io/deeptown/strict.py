"""Reduces a model to the tags that Deeptown's own documentation shows.

Those give a body no place and a mesh no offset, so places are worked into the boxes and meshes.
"""

from dataclasses import replace

import numpy as np

from ...world.model import World
from ...world.nodes import Node, Role, walk
from ...world.passes.rigid_shapes import baked, color_material, primitive_mesh, split
from ...world.space import shapes
from ...world.space import transforms as tf
from ...world.space.bodies import Body, Physics
from ...world.space.shapes import Box, Geometry, MeshShape
from ...world.space.transforms import Array
from .layout import Losses, ModelLayout, PlacedGroup, PlacedNode, title
from .media import RUNNABLE
from .spelling import Tag
from .vocabulary import BXD, FORMAT

_LEFT_OUT = "Deeptown's documentation shows no tag for this, so it is left out"
_IDENTITY = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
_SHOWN: dict[str, tuple[str, ...]] = {
    "model": ("bxd",),
    "material_script": ("node",),
    "body": ("name",),
    "mass_data": (),
    "mass": ("value",),
    "geometry": (),
    "geom": ("type", "width", "height", "depth"),
    "position": ("x", "y", "z"),
    "rotation": ("qw", "qx", "qy", "qz"),
    "surfaces": (),
    "mesh": ("name", "node"),
    "externals": (),
    "event_receiver": ("url",),
}


def reduced(world: World, layout: ModelLayout, losses: Losses) -> ModelLayout:
    """The layout with boxes and meshes alone, in bodies at the origin."""
    for foreign in (*world.foreign, *(f for node, _ in walk(world.nodes) for f in node.foreign)):
        if foreign.format == FORMAT and foreign.label:
            losses.add(_LEFT_OUT, foreign.label)
    if world.physics is Physics.BLENDER:
        losses.add(_LEFT_OUT, "the rule that friction and bounce multiply")
    for item in (*layout.loose, *layout.joints):
        losses.add(_LEFT_OUT, title(item.node))
    for receiver in layout.receivers:
        if receiver.scheme in RUNNABLE:
            losses.add("Deeptown cannot run this receiver, so it is left out", receiver.url)
    return ModelLayout(
        groups=[_group(group, losses) for group in layout.groups],
        receivers=[replace(r, node="") for r in layout.receivers if r.scheme not in RUNNABLE],
    )


def _group(group: PlacedGroup, losses: Losses) -> PlacedGroup:
    node = group.node
    body = node.body or Body()
    if body.mass is not None:
        if body.inertia != _IDENTITY:
            losses.add("this body's inertia becomes the identity matrix", title(node))
        if (group.pose @ (*body.center, 1))[:3].round(9).any():
            losses.add("this body's centre of mass becomes the model's origin", title(node))
    if replace(body, mass=None, inertia=None, center=tf.ZERO) != Body():
        losses.add("this body loses its friction, bounce and damping", title(node))
    items = []
    for item in group.items:
        shape, matrix = item.node.shape, group.pose @ item.matrix
        if not isinstance(shape, Geometry):
            losses.add(_LEFT_OUT, title(item.node))
            continue
        if item.node.role is not Role.SURFACE:
            items += _box(item.node, shape, matrix, losses)
        if item.node.role is not Role.COLLIDER:
            items.append(_surface(item.node, shape, matrix, losses))
    return PlacedGroup(replace(node, body=body), np.eye(4), None, items)


def _box(node: Node, shape: Geometry, matrix: Array, losses: Losses) -> list[PlacedNode]:
    if isinstance(shape, MeshShape) and shape.mesh is None:
        losses.add(_LEFT_OUT, title(node))
        return []
    position, rotation, linear = split(matrix)
    shape = shape if linear is None else baked(shape, linear, "y")
    if not isinstance(shape, Box):
        losses.add("this collides as the box around it", title(node))
    matrix = tf.compose(position, rotation) @ tf.compose(shapes.center(shape))
    return [PlacedNode(Node(shape=Box(shapes.extent(shape, "y")), role=Role.COLLIDER), matrix)]


def _surface(node: Node, shape: Geometry, matrix: Array, losses: Losses) -> PlacedNode:
    if not isinstance(shape, MeshShape):
        shape = MeshShape(primitive_mesh(shape, "y", node.color and color_material(node.color)))
    if not np.allclose(matrix, np.eye(4), atol=1e-9):
        if shape.mesh is None:
            losses.add("its mesh is missing, so it cannot be scaled or moved", title(node))
        else:
            shape = MeshShape(shape.mesh.transformed(matrix))
    name = node.name or (shape.mesh.name if shape.mesh else "mesh")
    return PlacedNode(Node(name, shape=shape, role=Role.SURFACE), np.eye(4))


def pruned(tag: Tag) -> Tag:
    """The tag without kept XML, and without the tags and attributes that are Worldcue's own."""
    values = {name: value for name, value in tag.values.items() if name in _SHOWN[tag.name]}
    children = [pruned(child) for child in tag.children if child.name in _SHOWN]
    return Tag(tag.name, {"bxd": BXD} if tag.name == "model" else values, children, None, tag.where)
