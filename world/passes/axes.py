"""The one place that converts between y-up and z-up.

Every node's own axes turn along with the world's, so an upright thing has no rotation in either,
and there and back is exact. Cameras and lights are the exception: they look along their own -z in
every format, so their own axes stay and their rotation takes up the difference.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..logic.behaviours import VectorSetting
from ..logic.rules import Declaration
from ..logic.terms import Form, Slot, Term, axes_node, rewrite
from ..model import Definition, Fitting, Statement, World
from ..nodes import Node, Placement, Track, walk
from ..space import transforms as tf
from ..space.bodies import Body
from ..space.meshes import Mesh
from ..space.shapes import Box, Camera, Curve, Light, MeshShape, Shape
from ..space.transforms import Array, Up, Vec3

_Y_TO_Z: Array = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])
_SAME: Array = np.eye(4)


def change_of_axes(source: Up, target: Up) -> Array:
    """The 4 x 4 matrix that takes a point from one convention to the other."""
    if source == target:
        return _SAME
    return _Y_TO_Z if target == "z" else _Y_TO_Z.T


def own_change(shape: Shape | None, change: Array) -> Array:
    """What happens to a node's own axes when the world's undergo `change`."""
    return _SAME if isinstance(shape, Camera | Light) else change


def turn_vector(vector: Vec3, change: Array) -> Vec3:
    return tf.vec3(change[:3, :3] @ vector + 0.0)  # adding zero leaves no negative zeros


def turned(world: World, up: Up) -> World:
    """The same world with `up` upward. Flatten it first if its logic reaches into placed models."""
    if world.up == up:
        return world
    change = change_of_axes(world.up, up)
    gravity = None if world.gravity is None else turn_vector(world.gravity, change)
    statements = _Turner(change, {}).statements(world.statements)
    return replace(world, statements=statements, up=up, gravity=gravity)


class _Turner:
    def __init__(self, change: Array, meshes: dict[Mesh, Mesh]) -> None:
        self.change = change
        self.meshes = meshes  # so that a shared mesh stays shared
        self.own: dict[str, Array] = {}
        self.parent: dict[str, Array] = {}

    def statements(self, statements: tuple[Statement, ...]) -> tuple[Statement, ...]:
        for node, _ in walk(found for found in statements if isinstance(found, Node)):
            own = self.own[node.name] = own_change(node.shape, self.change)
            self.parent.update((child.name, own) for child in node.children)
        return tuple(map(self.statement, statements))

    def statement(self, statement: Statement) -> Statement:
        match statement:
            case Node():
                return self.node(statement, self.change)
            case Definition():
                inner = _Turner(self.change, self.meshes).statements(statement.statements)
                return replace(statement, statements=inner)
            case Fitting():
                own = self.own.get(statement.node, self.change)
                sensors = tuple(self.declaration(sensor, own) for sensor in statement.sensors)
                return replace(statement, sensors=sensors)
            case Declaration():
                return self.declaration(statement, self.change)

    def declaration(self, declaration: Declaration, carrier: Array) -> Declaration:
        def convert(term: Term, slot: Slot, value: Any) -> Any:
            if slot.form not in (Form.VECTOR, Form.SIZE) or isinstance(term, VectorSetting):
                return value
            name = axes_node(term, slot)
            own = self.own.get(name, self.change) if name else carrier
            if slot.form is Form.SIZE:
                return turn_vector(value, np.abs(own))
            in_parent = slot.axes == "parent" and not getattr(term, "local", False)
            return turn_vector(value, self.parent.get(name, self.change) if in_parent else own)

        return replace(declaration, term=rewrite(declaration.term, convert))

    def node(self, node: Node, outer: Array) -> Node:
        own = own_change(node.shape, self.change)
        joint, track = node.body_joint, node.track
        return replace(
            node,
            placement=_placement(node.placement, outer, own),
            shape=self.shape(node.shape),
            body=node.body and _body(node.body, own),
            body_joint=joint and replace(joint, axis=turn_vector(joint.axis, own)),
            track=track and Track(track.first_frame, outer @ track.matrices @ own.T),
            sensors=tuple(self.declaration(sensor, own) for sensor in node.sensors),
            children=tuple([self.node(child, own) for child in node.children]),
        )

    def shape(self, shape: Shape | None) -> Shape | None:
        match shape:
            case Box(size):
                return Box(turn_vector(size, np.abs(self.change)))
            case Curve(points):
                return Curve(tuple(turn_vector(point, self.change) for point in points))
            case MeshShape(mesh) if mesh is not None:
                if mesh not in self.meshes:
                    self.meshes[mesh] = mesh.turned(self.change[:3, :3])
                return replace(shape, mesh=self.meshes[mesh])
        return shape


def _placement(place: Placement, outer: Array, own: Array) -> Placement:
    axis, angle = turn_vector(place.axis, outer) if place.angle else place.axis, place.angle
    if own is not outer:
        rotation = outer @ tf.compose(rotation=tf.turn(place.axis, place.angle)) @ own.T
        axis, angle = tf.axis_angle(tf.decompose(rotation)[1])
    base = place.base and tuple((outer @ place.base_matrix() @ outer.T)[:3].ravel().tolist())
    return replace(
        place,
        translation=turn_vector(place.translation, outer),
        axis=axis,
        angle=angle,
        scale=turn_vector(place.scale, np.abs(own)),
        base=base,
    )


def _body(body: Body, own: Array) -> Body:
    inertia = body.inertia
    if inertia is not None:
        x, y, z = map(tf.vec3, own[:3, :3] @ np.array(inertia) @ own[:3, :3].T + 0.0)
        inertia = (x, y, z)
    return replace(body, inertia=inertia, center=turn_vector(body.center, own))
