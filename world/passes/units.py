"""Changes a flat world's unit of length."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..logic.actions import Change, Quality
from ..logic.rules import Declaration
from ..logic.terms import Slot, Term, rewrite
from ..model import World, with_each
from ..nodes import Node, Placement, Track, walk
from ..space import transforms as tf
from ..space.bodies import BodyJoint, JointKind, Motor
from ..space.meshes import Mesh
from ..space.shapes import (
    Box,
    Camera,
    Capsule,
    Cone,
    Curve,
    Cylinder,
    Emitter,
    ForceField,
    Light,
    LightKind,
    MeshShape,
    Plane,
    Shape,
    Sphere,
)

T = TypeVar("T", bound=Term)

# The fields of each shape that have a length in them.
_LENGTHS: dict[type, tuple[str, ...]] = {
    Box: ("size",),
    Sphere: ("radius",),
    Cylinder: ("radius", "height"),
    Cone: ("radius", "height"),
    Capsule: ("radius", "height"),
    Plane: ("width",),
    Curve: ("points",),
    Camera: ("near", "far"),
    ForceField: ("strength", "radius"),
    Emitter: ("speed", "scatter", "size"),
}


def rescaled(world: World, factor: float) -> World:
    """The same world with every length `factor` times as long. Its lights stay as they are."""
    if factor == 1:
        return world
    meshes: dict[Mesh, Mesh] = {}  # so that a shared mesh stays shared

    def node(old: Node) -> Node:
        track = old.track
        if track is not None:
            track = Track(track.first_frame, track.matrices.copy())
            track.matrices[:, :3, 3] *= factor
        return replace(
            old,
            placement=_placement(old.placement, factor),
            shape=_shape(old.shape, factor, meshes),
            body=old.body and replace(old.body, center=_times(old.body.center, factor)),
            body_joint=old.body_joint and _joint(old.body_joint, factor),
            track=track,
        )

    world = with_each(world, node, lambda found: rescaled_declaration(found, factor))
    return replace(world, gravity=_times(world.gravity, factor))


def rescaled_declaration(declaration: Declaration, factor: float) -> Declaration:
    return replace(declaration, term=rescaled_term(declaration.term, factor))


def rescaled_term(term: T, factor: float) -> T:
    if factor == 1:
        return term
    return rewrite(term, lambda _, slot, value: _times(value, factor) if slot.unit else value)


def relit(world: World, factor: float) -> World:
    """Scale the lamps' power, so that a world `factor` times the size is lit as brightly."""
    if factor == 1:
        return world
    lamps = {node.name for node, _ in walk(world.nodes) if _is_lamp(node.shape)}

    def node(old: Node) -> Node:
        if not (isinstance(old.shape, Light) and _is_lamp(old.shape)):
            return old
        return replace(old, shape=replace(old.shape, power=_times(old.shape.power, factor**2)))

    def power(term: Term, slot: Slot, value: Any) -> Any:
        dims = isinstance(term, Change) and term.quality is Quality.POWER and term.node in lamps
        return _times(value, factor**2) if dims and slot is Change.declared["amount"] else value

    return with_each(world, node, lambda found: replace(found, term=rewrite(found.term, power)))


def _is_lamp(shape: Shape | None) -> bool:
    return isinstance(shape, Light) and shape.kind is not LightKind.SUN


def _times(value: Any, factor: float) -> Any:
    """A number, or nested tuples of them, times `factor`, rounded to drop the product's noise."""
    if isinstance(value, tuple):
        return tuple(_times(part, factor) for part in value)
    return None if value is None else float(f"{value * factor:.12g}")


def _placement(place: Placement, factor: float) -> Placement:
    base = place.base and tuple(
        (np.reshape(place.base, (3, 4)) * (1, 1, 1, factor)).ravel().tolist()
    )
    return replace(place, translation=_times(place.translation, factor), base=base)


def _shape(shape: Shape | None, factor: float, meshes: dict[Mesh, Mesh]) -> Shape | None:
    if isinstance(shape, MeshShape) and shape.mesh is not None:
        if shape.mesh not in meshes:
            meshes[shape.mesh] = shape.mesh.transformed(tf.compose(scale=tf.scaled(tf.ONE, factor)))
        return replace(shape, mesh=meshes[shape.mesh])
    lengths = {name: _times(getattr(shape, name), factor) for name in _LENGTHS.get(type(shape), ())}
    return shape and replace(shape, **lengths)


def _joint(joint: BodyJoint, factor: float) -> BodyJoint:
    motor = joint.motor
    if joint.kind is JointKind.SLIDER:
        motor = motor and Motor(motor.speed * factor, motor.strength * factor)
        return replace(joint, limits=_times(joint.limits, factor), motor=motor)
    return replace(joint, motor=motor and Motor(motor.speed, motor.strength * factor**2))
