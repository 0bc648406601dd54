"""Bodies as Blender's own rigid bodies, and back."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Literal, TypeAlias

import bpy
from bpy.types import Collection, Context, Object, RigidBodyConstraint, RigidBodyObject

from ...world.space.bodies import Body
from ...world.space.shapes import Box, Capsule, Cone, Cylinder, MeshShape, Primitive, Shape, Sphere
from ..blender.floats import shortest, tidy, tidy3
from ..stored.access import stored
from ..stored.exact import Exact

ShapeName: TypeAlias = Literal[
    "BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH", "COMPOUND"
]

PRIMITIVES: dict[ShapeName, type[Primitive]] = {
    "BOX": Box,
    "SPHERE": Sphere,
    "CAPSULE": Capsule,
    "CYLINDER": Cylinder,
    "CONE": Cone,
}
_SHAPE_NAMES: dict[type, ShapeName] = {kind: name for name, kind in PRIMITIVES.items()}
_MOST_DAMPING = 1 - 1e-7


def add_rigid_body(context: Context, obj: Object) -> RigidBodyObject:
    """The mesh object's rigid body. Joining the physics world's collection makes one."""
    _join(_members(context, "collection", "RigidBodyWorld"), obj)
    assert obj.rigid_body is not None
    return obj.rigid_body


def add_constraint(context: Context, obj: Object) -> RigidBodyConstraint:
    _join(_members(context, "constraints", "RigidBodyConstraints"), obj)
    assert obj.rigid_body_constraint is not None
    return obj.rigid_body_constraint


def _join(members: Collection, obj: Object) -> None:
    try:
        members.objects.link(obj)
    except RuntimeError:  # asking first would search the collection once for every object
        if obj.name not in members.objects:
            raise


def _members(context: Context, attribute: str, name: str) -> Collection:
    assert context.scene is not None
    if context.scene.rigidbody_world is None:
        bpy.ops.rigidbody.world_add()
    world = context.scene.rigidbody_world
    if getattr(world, attribute) is None:
        setattr(world, attribute, bpy.data.collections.new(name))
    members: Collection = getattr(world, attribute)
    return members


def collision_shape(obj: Object, shape: Shape | None) -> ShapeName:
    """Blender would fit a true sphere around a squashed one, so that is given as its hull."""
    if isinstance(shape, Sphere | Capsule | Cylinder | Cone) and _is_squashed(obj):
        return "CONVEX_HULL"
    if isinstance(shape, MeshShape) and shape.convex:
        return "CONVEX_HULL"
    return _SHAPE_NAMES.get(type(shape), "MESH")


def _is_squashed(obj: Object | None) -> bool:
    while obj is not None and len({abs(factor) for factor in obj.scale[:]}) == 1:
        obj = obj.parent
    return obj is not None


def add_part(context: Context, obj: Object, shape: ShapeName) -> RigidBodyObject:
    """Make a mesh object collide as `shape`, with no margin to make it larger than it looks."""
    rigid = add_rigid_body(context, obj)
    rigid.collision_shape = shape
    if shape in ("MESH", "CONE", "COMPOUND"):  # the others keep their margin inside
        rigid.use_margin, rigid.collision_margin = True, 0.0
    return rigid


def is_part(obj: Object) -> bool:
    """Whether the object's rigid body is only one of the shapes of its parent's."""
    whole = obj.parent.rigid_body if obj.parent and obj.rigid_body else None
    return bool(whole and whole.collision_shape == "COMPOUND" and not stored(obj).node.is_body)


def build_body(context: Context, obj: Object, body: Body, shape: ShapeName) -> None:
    rigid = add_part(context, obj, shape)
    if body.mass is None:
        rigid.type = "PASSIVE"
    else:
        rigid.mass = body.mass
    rigid.friction, rigid.restitution = body.friction, body.bounce
    rigid.linear_damping = _share_lost(body.linear_damping)
    rigid.angular_damping = _share_lost(body.angular_damping)
    node = stored(obj).node
    node.center, node.is_body = body.center, is_part(obj)
    if body.inertia is not None:
        node.has_inertia = True
        node.inertia = [number for row in body.inertia for number in row]
    exact = Exact(obj)
    exact.keep_fields(replace(body, plain=None), read_body(obj, rigid))
    # The plain values count only until either of the converted ones is edited.
    contact = (body.friction, body.bounce)
    exact.keep("contact", (contact, body.plain), (contact, None))


def read_body(obj: Object, rigid: RigidBodyObject) -> Body:
    node = stored(obj).node
    moves = rigid.type == "ACTIVE" and rigid.enabled and not rigid.kinematic
    inertia = None
    if node.has_inertia:
        # The matrix is symmetric, and the panel edits its upper half.
        xx, xy, xz, _, yy, yz, _, _, zz = map(tidy, node.inertia[:])
        inertia = ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))
    body = Body(
        mass=tidy(rigid.mass) if moves else None,
        inertia=inertia,
        center=tidy3(node.center),
        friction=tidy(rigid.friction),
        bounce=tidy(rigid.restitution),
        linear_damping=_rate(rigid.linear_damping),
        angular_damping=_rate(rigid.angular_damping),
    )
    exact = Exact(obj)
    body = exact.recall_fields(body)
    contact = (body.friction, body.bounce)
    is_unconverted = node.order and not node.has_blender_physics
    _, plain = exact.recall("contact", (contact, contact if is_unconverted else None))
    return replace(body, plain=plain)


def _share_lost(rate: float) -> float:
    """Blender's damping is the share of the speed that is lost in a second."""
    return -math.expm1(-rate)


@lru_cache(maxsize=256)
def _rate(share_lost: float) -> float:
    return shortest(-math.log1p(-min(share_lost, _MOST_DAMPING)), _share_lost)
