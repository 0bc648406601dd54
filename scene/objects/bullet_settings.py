"""Tells the user of the rigid-body settings that a run does not follow."""

import math
from collections.abc import Iterator

from bpy.types import Object, RigidBodyObject, Scene

from ...world.diagnostics import Location, Report
from ..blender.compat import action_curves
from ..blender.keyframes import POSE_PATHS
from .bodies import is_part
from .joints import is_ground

_FIRST_COLLECTION = (True, *[False] * 19)  # where Blender puts a new body
_NAMED = 5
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
    if falling := [obj.name for obj in bodies if _falls(obj)]:
        _warn_of_simulation(scene, falling, report)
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


def has_only_pose_keys(obj: Object) -> bool:
    """Whether its Actions do nothing but move it, so that a falling body can do without them."""
    paths, animation = set(_animated_paths(obj)), obj.animation_data
    return bool(animation and paths and paths <= POSE_PATHS and not animation.drivers)


def _falls(obj: Object) -> bool:
    body = obj.rigid_body
    return body is not None and body.type == "ACTIVE" and body.enabled and not body.kinematic


def _warn_of_simulation(scene: Scene, falling: list[str], report: Report) -> None:
    if scene.rigidbody_world is None:
        return
    cache, where = scene.rigidbody_world.point_cache, Location(scene.name)
    names = ", ".join(f"'{name}'" for name in falling[:_NAMED])
    names += f" and {len(falling) - _NAMED:,} more" if falling[_NAMED:] else ""
    if not scene.rigidbody_world.enabled:
        report.warn(f"the rigid body world is switched off, but a run simulates {names}", where)
        return
    if cache.is_baked:
        report.warn(f"the baked rigid body cache is not used: a run simulates {names} anew", where)
    if abs(scene.frame_current - cache.frame_start) > 1:
        message = (
            f"Blender's simulation starts at frame {cache.frame_start}, but a run lets go of "
            f"{names} at its own start, frame {scene.frame_current}"
        )
        report.warn(message, where)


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
    paths = set(_animated_paths(obj))
    if _falls(obj) and paths & POSE_PATHS and not has_only_pose_keys(obj):
        yield "the keys or drivers on its transform add to its fall, where Blender ignores them"
    if any(path.startswith(_PHYSICS_PATHS) for path in paths):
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
