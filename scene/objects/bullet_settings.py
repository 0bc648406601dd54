"""Tells the user of the rigid-body settings that a run does not follow."""

import math
from collections.abc import Iterator

from bpy.types import Object, RigidBodyObject, Scene

from ...world.diagnostics import Location, Report
from ..blender.compat import action_curves
from .bodies import is_part
from .joints import is_ground

_FIRST_COLLECTION = (True, *[False] * 19)  # where Blender puts a new body
_PHYSICS_PATHS = ("rigid_body.", "rigid_body_constraint.")


def warn_of_bullet_settings(scene: Scene, report: Report) -> None:
    if scene.rigidbody_world is not None and scene.rigidbody_world.time_scale != 1:
        report.warn("the rigid body world's Speed is not used in a run", Location(scene.name))
    objects = [obj for obj in scene.objects if obj.rigid_body or obj.rigid_body_constraint]
    bodies = {
        obj: obj.rigid_body
        for obj in objects
        if obj.rigid_body and not is_ground(obj) and not is_part(obj)
    }
    memberships = {obj: body.collision_collections[:] for obj, body in bodies.items()}
    are_together = len(set(memberships.values())) == 1
    for obj, member_of in memberships.items():
        if member_of != _FIRST_COLLECTION and not (are_together and any(member_of)):
            message = "collision collections are not used in a run: this collides with all bodies"
            report.warn(message, Location(obj.name))
    # Sleep and margins matter only where something falls or is pushed.
    has_active = any(body.type == "ACTIVE" for body in bodies.values())
    for obj in objects:
        messages = list(_of_object(obj))
        if obj in bodies and has_active:
            messages += _of_body(bodies[obj])
        for message in messages:
            report.warn(message, Location(obj.name))


def _of_body(body: RigidBodyObject) -> Iterator[str]:
    if body.type == "ACTIVE" and body.use_deactivation:
        if body.use_start_deactivated:
            yield "Start Deactivated is not used in a run"
        else:
            yield "Deactivation is not used in a run: this stops only when it comes to rest"
    # The other shapes keep their margin inside.
    shape = body.collision_shape
    is_outside = shape in ("MESH", "CONE") or (shape == "CONVEX_HULL" and body.use_margin)
    if is_outside and body.collision_margin > 0:
        yield (
            "the collision margin is not used in a run: bodies touch this where Blender keeps"
            f" them {body.collision_margin:.3g} away"
        )


def _of_object(obj: Object) -> Iterator[str]:
    if any(path.startswith(_PHYSICS_PATHS) for path in _animated_paths(obj)):
        yield "keys on its rigid body, such as on Animated, are not used in a run"
    joint = obj.rigid_body_constraint
    if joint is not None and joint.enabled and joint.type == "HINGE" and joint.use_limit_ang_z:
        span = math.degrees(joint.limit_ang_z_upper - joint.limit_ang_z_lower)
        if round(span, 3) >= 360:
            yield "limits that are 360° or more apart do not stop a hinge, here as in Blender"


def _animated_paths(obj: Object) -> Iterator[str]:
    animation = obj.animation_data
    if animation is None:
        return
    strips = (strip for track in animation.nla_tracks if not track.mute for strip in track.strips)
    for action in filter(None, (animation.action, *(strip.action for strip in strips))):
        yield from (curve.data_path for curve in action_curves(action, obj))
    yield from (driver.data_path for driver in animation.drivers)
