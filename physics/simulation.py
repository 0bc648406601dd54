"""Rigid bodies and their joints. The caller numbers its bodies and their parts."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import rapier3d as rapier

from ..world import transforms as tf
from ..world.bodies import Body, BodyJoint, JointKind
from ..world.inputs import TICKS_PER_SECOND
from ..world.transforms import Array, Vec3
from .solids import Form, Pose, isometry, relative

GROUND = -1

_TYPES: Any = rapier.RigidBodyType
_MASKS: Any = rapier.JointAxesMask
_LOCKED = {
    JointKind.FIXED: _MASKS.LOCKED_FIXED_AXES,
    JointKind.BALL: _MASKS.LOCKED_SPHERICAL_AXES,
    JointKind.HINGE: _MASKS.LOCKED_REVOLUTE_AXES,
    JointKind.SLIDER: _MASKS.LOCKED_PRISMATIC_AXES,
}
_MOTOR_FIRMNESS = 1e4  # high enough that a motor's strength is its only limit


@dataclass(frozen=True, slots=True)
class Part:
    form: Form
    pose: Pose  # in its body


@dataclass(slots=True)
class _Entry:
    handle: Any
    body: Any
    settings: Body
    parts: dict[int, Part] = field(default_factory=dict)
    led: bool = False  # it goes where `lead` says, whatever is in the way


class Simulation:
    def __init__(self, gravity: Vec3) -> None:
        self.world: Any = rapier.PhysicsWorld(gravity)
        self.world.set_num_threads(1)  # Blender's own threads need the cores more
        self.world.integration_parameters.dt = 1 / TICKS_PER_SECOND
        self._entries: dict[int, _Entry] = {}
        self._by_handle: dict[Any, int] = {}
        self.colliders: dict[int, Any] = {}  # handles, by part
        self._contacts = self.world.narrow_phase
        self._awake: set[int] = set()
        self.add_body(GROUND, (tf.ZERO, tf.NO_TURN), Body())

    def __contains__(self, key: int) -> bool:
        return key in self._entries

    def add_body(self, key: int, pose: Pose, settings: Body) -> None:
        builder = rapier.RigidBody.fixed()
        if settings.mass is not None:
            builder = (
                rapier.RigidBody.dynamic()
                .ccd_enabled(True)
                .gyroscopic_forces(True)
                .allow_fast_rotation(True)
                .linear_damping(settings.linear_damping)
                .angular_damping(settings.angular_damping)
            )
        handle = self.world.add_body(builder.position(isometry(pose)), [])
        self._entries[key] = _Entry(handle, self.world.rigid_bodies.get(handle), settings)
        self._by_handle[handle] = key

    def set_parts(self, key: int, parts: Mapping[int, Part]) -> None:
        entry = self._entries[key]
        old, entry.parts = entry.parts, dict(parts)
        if old and {n: p.form for n, p in old.items()} == {n: p.form for n, p in parts.items()}:
            for number, part in parts.items():
                if part.pose != old[number].pose:
                    collider = self.world.colliders.get(self.colliders[number])
                    collider.position_wrt_parent = isometry(part.pose)
            return
        for handle in entry.body.colliders:
            self.world.remove_collider(handle)
        density = self._weigh(entry)
        for number, part in parts.items():
            builder = (
                rapier.Collider.new(part.form.shape)
                .position(isometry(part.pose))
                .friction(entry.settings.friction)
                .restitution(entry.settings.bounce)
                .restitution_combine_rule(rapier.CoefficientCombineRule.MAX)
                .density(0.0)
                .user_data(number)
            )
            if density and not part.form.is_plane:
                builder = builder.mass_properties(part.form.filled.mass_properties(density))
            self.colliders[number] = self.world.add_collider(builder, entry.handle)
        entry.body.recompute_mass_properties_from_colliders(self.world.colliders)

    def _weigh(self, entry: _Entry) -> float:
        """The density at which the parts have the body's mass, or 0 if the body has its own."""
        settings = entry.settings
        if settings.mass is None:
            return 0.0
        solid = [part.form for part in entry.parts.values() if not part.form.is_plane]
        volume = sum(form.filled.mass_properties(1.0).mass for form in solid)
        if settings.inertia is None and volume > 0:
            entry.body.set_additional_mass(0.0, True)
            return float(settings.mass / volume)
        inertia = np.eye(3) if settings.inertia is None else np.array(settings.inertia)
        moments, axes = np.linalg.eigh(inertia)
        frame = np.eye(4)
        frame[:3, :3] = axes * math.copysign(1, np.linalg.det(axes))
        turn = rapier.Rotation3(*tf.decompose(frame)[1])
        given = rapier.MassProperties(settings.center, settings.mass, tf.vec3(moments), turn)
        entry.body.set_additional_mass_properties(given, True)
        return 0.0

    def pose(self, key: int) -> Pose:
        body = self._entries[key].body
        x, y, z, w = body.rotation.to_tuple()
        return body.translation.to_tuple(), (w, x, y, z)

    def join(self, first: int, second: int, at: Pose, joint: BodyJoint) -> None:
        # Rapier's joints are free about or along their x.
        x, y, z = tf.scaled(joint.axis, 1 / (math.hypot(*joint.axis) or 1))
        aim = tf.normalized((1 + x, 0.0, -z, y)) if x > -1 + 1e-9 else (0.0, 0.0, 0.0, 1.0)
        frame = (at[0], tf.multiply(at[1], aim))
        builder = (
            rapier.GenericJoint.builder(_LOCKED[joint.kind])
            .local_frame1(isometry(relative(frame, self.pose(first))))
            .local_frame2(isometry(relative(frame, self.pose(second))))
            .contacts_enabled(joint.collide)
        )
        slides = joint.kind is JointKind.SLIDER
        axis, unit = (
            (rapier.JointAxis.LIN_X, 1.0) if slides else (rapier.JointAxis.ANG_X, math.pi / 180)
        )
        if joint.limits is not None:
            builder = builder.limits(axis, joint.limits[0] * unit, joint.limits[1] * unit)
        if joint.motor is not None:
            builder = builder.motor_velocity(axis, joint.motor.speed * unit, _MOTOR_FIRMNESS)
            builder = builder.motor_max_force(axis, joint.motor.strength)
            # A loaded motor needs more rounds, and one that starts slowly must not doze off.
            self.world.integration_parameters.num_internal_pgs_iterations = 8
            for key in (first, second) if joint.motor.speed else ():
                self._entries[key].body.activation = rapier.RigidBodyActivation.cannot_sleep()
        handles = (self._entries[key].handle for key in (first, second))
        self.world.impulse_joints.insert(*handles, builder.build(), True)

    def put(self, key: int, pose: Pose) -> None:
        """Put a body somewhere at once, at rest."""
        body = self._entries[key].body
        body.position = isometry(pose)
        body.linvel = body.angvel = tf.ZERO
        body.wake_up(True)

    def lead(self, key: int, pose: Pose) -> None:
        """Move a body there during the next step. It pushes what is in its way."""
        entry = self._entries[key]
        if not entry.led:
            entry.led, entry.body.body_type = True, _TYPES.KINEMATIC_POSITION_BASED
        entry.body.set_next_kinematic_position(isometry(pose))

    def release(self, key: int) -> None:
        """Hand a body that was led back to its dynamics, at rest."""
        entry = self._entries[key]
        entry.led, entry.body.body_type = False, _TYPES.DYNAMIC
        entry.body.linvel = entry.body.angvel = tf.ZERO
        entry.body.wake_up(True)

    def enable(self, key: int, enabled: bool) -> None:
        self._entries[key].body.is_enabled = enabled

    def push(self, key: int, impulse: Vec3) -> None:
        self._entries[key].body.apply_impulse(impulse, True)

    def set_force(self, key: int, force: Vec3) -> None:
        body = self._entries[key].body
        if any(force) or body.user_force.norm():
            body.reset_forces(False)
            body.add_force(force, True)

    def center_of_mass(self, key: int) -> Vec3:
        center: Vec3 = self._entries[key].body.center_of_mass.to_tuple()
        return center

    def step(self) -> tuple[list[int], Array]:
        """The bodies that their dynamics moved, and a row of position and rotation for each."""
        self.world.step()
        awake = {self._by_handle[handle] for handle in self.world.active_bodies()}
        entries = self._entries
        keys = sorted(
            key
            for key in awake | self._awake  # a body moves once more in the step that it dozes off
            if entries[key].settings.mass is not None and not entries[key].led
        )
        self._awake = awake
        bodies: Iterable[Any] = (entries[key].body for key in keys)
        rows = np.array([b.translation.to_tuple() + b.rotation.to_tuple() for b in bodies])
        return keys, rows.reshape(-1, 7)[:, [0, 1, 2, 6, 3, 4, 5]]

    def pressed(self, part: int, other: int) -> bool:
        """Whether two parts pushed each other in the last step, even if they have bounced apart."""
        if part not in self.colliders or other not in self.colliders:
            return False
        pair = self._contacts.contact_pair(self.colliders[part], self.colliders[other])
        return pair is not None and bool(pair.total_impulse_magnitude() > 0)
