"""Joints between bodies as Blender's rigid-body constraints, and back.

Blender counts a constraint's angles, and a motor's speeds, for the first object against the
second, but a slider's travel for the second against the first. What it calls a motor's greatest
impulse acts as a force or a torque.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, replace

import bpy
from bpy.types import Context, Object, RigidBodyConstraint
from mathutils import Vector

from ...world.diagnostics import Location, Report
from ...world.nodes import Node, Placement
from ...world.space import transforms as tf
from ...world.space.bodies import BodyJoint, JointKind, Motor
from ...world.space.transforms import Vec3
from ..blender.floats import degrees, tidy
from ..stored.access import stored
from ..stored.exact import Exact
from .bodies import add_constraint, add_part, is_part

_AXES: dict[str, Vec3] = {"x": (1.0, 0.0, 0.0), "y": (0.0, 1.0, 0.0), "z": (0.0, 0.0, 1.0)}
_OWN_AXIS = {JointKind.HINGE: _AXES["z"], JointKind.SLIDER: _AXES["x"]}
_PARALLEL = 0.999  # the cosine between a motor's axis and its joint's


def aligned(node: Node) -> Node:
    """The same joint, at a bare node that is turned so that its axis is the one Blender uses."""
    joint, place = node.body_joint, node.placement
    if joint is None:
        return node
    if node.shape or node.body or node.children or place.from_joint or place.to_joint:
        bare = aligned(Node(body_joint=joint))
        return replace(node, body_joint=None, children=(*node.children, bare))
    wanted = _OWN_AXIS.get(joint.kind, joint.axis)
    if joint.axis == wanted:
        return node
    if place.scale != tf.ONE or node.sensors:
        return replace(node, body_joint=None, children=(aligned(Node(body_joint=joint)),))
    rotation = tf.multiply(tf.turn(place.axis, place.angle), _shortest_turn(wanted, joint.axis))
    place = Placement(place.translation, *tf.axis_angle(rotation), base=place.base)
    return replace(node, placement=place, body_joint=replace(joint, axis=wanted))


def _shortest_turn(start: Vec3, end: Vec3) -> tf.Quat:
    """The shortest rotation from `start`, which is x or z, so half a turn can be about y."""
    (ax, ay, az), (bx, by, bz) = start, tf.scaled(end, 1 / (math.hypot(*end) or 1))
    w = 1 + ax * bx + ay * by + az * bz
    if w < 1e-12:
        return (0.0, 0.0, 1.0, 0.0)
    return tf.normalized((w, ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def holds_ground(joint: BodyJoint) -> bool:
    """Whether it joins a body to the world. Blender needs two, so its own object becomes one."""
    return not (joint.first and joint.second)


def build_joint(
    context: Context, obj: Object, joint: BodyJoint, first: Object | None, second: Object | None
) -> Object | None:
    """Make `obj` an `aligned` node's joint. Returns the new object of its motor, if it has one."""
    if holds_ground(joint):
        anchor = add_part(context, obj, "COMPOUND")
        anchor.type, obj.show_axis = "PASSIVE", True  # it has no vertices to be seen by
        anchor.collision_collections = [False] * 20
    constraint = _join(context, obj, joint, first or obj, second or obj)
    match joint.kind:
        case JointKind.FIXED:
            constraint.type = "FIXED"
        case JointKind.BALL:
            constraint.type = "POINT"
        case JointKind.HINGE:
            constraint.type = "HINGE"
            if joint.limits is not None:
                constraint.use_limit_ang_z = True
                constraint.limit_ang_z_lower = -math.radians(joint.limits[1])
                constraint.limit_ang_z_upper = -math.radians(joint.limits[0])
                Exact(obj).keep("limits", joint.limits, _limits(constraint, "ang_z"))
        case JointKind.SLIDER:
            constraint.type = "SLIDER"
            if joint.limits is not None:
                constraint.use_limit_lin_x = True
                constraint.limit_lin_x_lower, constraint.limit_lin_x_upper = joint.limits
                Exact(obj).keep("limits", joint.limits, _limits(constraint, "lin_x"))
    if joint.motor is None or joint.kind not in _OWN_AXIS:
        return None
    helper = bpy.data.objects.new(f"{obj.name} Motor", None)
    helper.parent = obj
    helper.empty_display_type, helper.empty_display_size = "CIRCLE", 0.1
    stored(helper).node.is_helper = True
    drive = _join(context, helper, joint, first or obj, second or obj)
    drive.type = "MOTOR"
    if joint.kind is JointKind.HINGE:
        helper.rotation_euler.y = -math.pi / 2  # a motor works about its x
        drive.use_motor_ang = True
        drive.motor_ang_target_velocity = -math.radians(joint.motor.speed)
        drive.motor_ang_max_impulse = joint.motor.strength
    else:
        drive.use_motor_lin = True
        drive.motor_lin_target_velocity = -joint.motor.speed
        drive.motor_lin_max_impulse = joint.motor.strength
    Exact(helper).keep("motor", astuple(joint.motor), _motor(drive, joint.kind))
    return helper


def _join(
    context: Context, obj: Object, joint: BodyJoint, first: Object, second: Object
) -> RigidBodyConstraint:
    constraint = add_constraint(context, obj)
    constraint.object1, constraint.object2 = first, second
    constraint.disable_collisions = not joint.collide
    return constraint


def is_ground(obj: Object) -> bool:
    """Whether the object's rigid body is only there for its own joint to hold on to."""
    constraint = obj.rigid_body_constraint
    return (
        constraint is not None
        and obj in (constraint.object1, constraint.object2)
        and isinstance(obj.data, bpy.types.Mesh)
        and not obj.data.vertices
    )


def read_joints(objects: Iterable[Object], report: Report) -> dict[Object, BodyJoint]:
    """The joints among `objects`, with Blender's names. A motor becomes part of its joint."""
    present = dict.fromkeys(objects)
    joints: dict[Object, BodyJoint] = {}
    between: defaultdict[frozenset[str], list[Object]] = defaultdict(list)
    motors: list[tuple[Object, RigidBodyConstraint, str, str]] = []
    for obj in present:
        constraint = obj.rigid_body_constraint
        if constraint is None or not constraint.enabled:
            continue
        where = Location(obj.name)
        ends = [_whole(end) for end in (constraint.object1, constraint.object2)]
        if any(end and (end not in present or end.rigid_body is None) for end in ends):
            report.warn("this joint is left out: one of its rigid bodies is missing", where)
            continue
        first, second = ("" if end is None or is_ground(end) else end.name for end in ends)
        if first == second:
            report.warn("this joint is left out: it does not join two bodies", where)
        elif constraint.type == "MOTOR":
            motors.append((obj, constraint, first, second))
        else:
            joints[obj] = _read_joint(obj, constraint, first, second, report)
            between[frozenset((first, second))].append(obj)
    # Two bodies may have several joints, so a motor that is a joint's child goes to that one.
    for obj, constraint, first, second in sorted(motors, key=lambda m: m[0].parent not in joints):
        candidates = sorted(between[frozenset((first, second))], key=lambda o: o != obj.parent)
        if not any(_drive(joints, found, obj, constraint, first) for found in candidates):
            message = "this motor is left out: no hinge or slider of its two bodies has its axis"
            report.warn(message, Location(obj.name))
    return joints


def _whole(obj: Object | None) -> Object | None:
    while obj is not None and is_part(obj):
        obj = obj.parent
    return obj


def _read_joint(
    obj: Object, constraint: RigidBodyConstraint, first: str, second: str, report: Report
) -> BodyJoint:
    where = Location(obj.name)
    if constraint.use_breaking:
        report.warn("this joint will not break: breakable joints are not supported", where)
    if constraint.type == "GENERIC_SPRING":
        report.warn("this joint has no springs here: they are not supported", where)
    free = _freedoms(constraint)
    joint = BodyJoint(JointKind.FIXED, first, second, collide=not constraint.disable_collisions)
    if not free:
        return joint
    if free == ["ang_x", "ang_y", "ang_z"]:
        if constraint.type != "POINT" and any(_limits(constraint, way) for way in free):
            report.warn("this joint is taken as a ball joint, which has no limits", where)
        return replace(joint, kind=JointKind.BALL)
    way = free[0]
    kind = JointKind.HINGE if way.startswith("ang") else JointKind.SLIDER
    if len(free) > 1:
        report.warn(f"this joint moves in several ways; it is taken as a {kind}", where)
    limits = Exact(obj).recall("limits", _limits(constraint, way))
    return replace(joint, kind=kind, axis=_AXES[way[-1]], limits=limits)


def _freedoms(constraint: RigidBodyConstraint) -> list[str]:
    """The ways in which the constraint lets its bodies move, by the names of their limits."""
    match constraint.type:
        case "FIXED":
            return []
        case "POINT":
            return ["ang_x", "ang_y", "ang_z"]
        case "HINGE":
            return ["ang_z"]
        case "SLIDER":
            return ["lin_x"]
        case "PISTON":
            return ["lin_x", "ang_x"]
    ways = [f"{motion}_{axis}" for motion in ("lin", "ang") for axis in _AXES]
    return [way for way in ways if _limits(constraint, way) != (0, 0)]


def _limits(constraint: RigidBodyConstraint, way: str) -> tuple[float, float] | None:
    lower, upper = (getattr(constraint, f"limit_{way}_{end}") for end in ("lower", "upper"))
    if not getattr(constraint, f"use_limit_{way}") or lower > upper:
        return None
    if way.startswith("ang"):
        return (degrees(-upper), degrees(-lower))
    return (tidy(lower), tidy(upper))


def _motor(drive: RigidBodyConstraint, kind: JointKind) -> tuple[float, float] | None:
    if kind is JointKind.HINGE and drive.use_motor_ang:
        return (degrees(-drive.motor_ang_target_velocity), tidy(drive.motor_ang_max_impulse))
    if kind is JointKind.SLIDER and drive.use_motor_lin:
        return (tidy(-drive.motor_lin_target_velocity), tidy(drive.motor_lin_max_impulse))
    return None


def _drive(
    joints: dict[Object, BodyJoint],
    obj: Object,
    motor: Object,
    drive: RigidBodyConstraint,
    first: str,
) -> bool:
    """Give the joint of `obj` this motor, if it fits."""
    joint = joints[obj]
    numbers = Exact(motor).recall("motor", _motor(drive, joint.kind))
    cosine = _direction(obj, joint.axis).dot(_direction(motor, _AXES["x"]))
    if numbers is None or joint.motor is not None or abs(cosine) < _PARALLEL:
        return False
    speed, strength = numbers
    backward = (cosine < 0) != (first != joint.first)
    joints[obj] = replace(joint, motor=Motor(-speed if backward else speed, strength))
    return True


def _direction(obj: Object, axis: Vec3) -> Vector:
    return (obj.matrix_world.to_3x3() @ Vector(axis)).normalized()
