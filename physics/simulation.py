"""Rigid bodies and their joints. The caller numbers its bodies and their parts."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import rapier3d as rapier

from ..world.inputs import TICKS_PER_SECOND
from ..world.space import transforms as tf
from ..world.space.bodies import Body, BodyJoint, JointKind, Physics
from ..world.space.transforms import Array, Vec3
from .solids import CollisionShape, Isometry, between, isometry, relative
from .substeps import Bulk, count_substeps, is_fast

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
_COMBINE: Any = rapier.CoefficientCombineRule
_FRICTION_AND_BOUNCE = {
    Physics.PLAIN: (_COMBINE.AVERAGE, _COMBINE.MAX),
    Physics.BLENDER: (_COMBINE.MULTIPLY, _COMBINE.MULTIPLY),
}
_NO_SPEED_LIMIT = 1e18  # Rapier squares it in 32 bits
_BREAKING_SPEED = 400  # metres a second, above which only a stiffer wall stops a body
_HERTZ_PER_SPEED = 1.2  # at which it then sinks in by less than a centimetre
_STILL = 1e-3  # metres a second; Rapier's own 5 cm would stop a ball that is rolling slowly
# A contact is a spring that is tuned to the lighter body, so a much heavier one squashes it.
_MUCH_HEAVIER = 20
_STIFF_HERTZ = 240
_STIFF_ITERATIONS = 28


@dataclass(frozen=True, slots=True)
class Part:
    form: CollisionShape
    pose: Isometry  # in its body
    version: Hashable  # equal where the form is the same, as a snapshot cannot keep the form


@dataclass(slots=True)
class _Entry:
    handle: Any
    body: Any
    settings: Body
    parts: dict[int, tuple[Hashable, Isometry]] = field(default_factory=dict)  # version and pose
    led: bool = False  # it goes where `lead` says, whatever is in the way
    bulk: Bulk = field(default_factory=Bulk)


class SimulationSnapshot(NamedTuple):
    """Plain data. A handle is its index and its generation."""

    rapier: bytes
    entries: tuple[tuple[Any, ...], ...]
    colliders: tuple[tuple[int, int, int], ...]
    awake: frozenset[int]
    goals: tuple[tuple[int, Isometry], ...]
    pressed: frozenset[frozenset[int]]


class Simulation:
    def __init__(self, gravity: Vec3, physics: Physics = Physics.PLAIN) -> None:
        self.physics = physics
        self._world: Any = rapier.PhysicsWorld(gravity)
        self._world.set_num_threads(1)  # Blender's own threads need the cores more
        self._world.integration_parameters.dt = 1 / TICKS_PER_SECOND
        self._world.integration_parameters.normalized_max_linear_velocity = _NO_SPEED_LIMIT
        self._entries: dict[int, _Entry] = {}
        self._by_handle: dict[Any, int] = {}
        self.colliders: dict[int, Any] = {}  # handles, by part
        self._contacts = self._world.narrow_phase
        self._awake: set[int] = set()
        self._goals: dict[int, Isometry] = {}  # of the bodies that are led in the next step
        self._pressed: set[frozenset[int]] = set()  # parts, in the last step's earlier substeps
        self.add_body(GROUND, (tf.ZERO, tf.NO_TURN), Body())

    def snapshot(self) -> SimulationSnapshot:
        return SimulationSnapshot(
            self._world.snapshot(),
            tuple(
                (
                    key,
                    e.handle.index,
                    e.handle.generation,
                    e.settings,
                    (*e.parts.items(),),
                    e.led,
                    e.bulk,
                )
                for key, e in self._entries.items()
            ),
            tuple(
                (part, handle.index, handle.generation) for part, handle in self.colliders.items()
            ),
            frozenset(self._awake),
            tuple(self._goals.items()),
            frozenset(self._pressed),
        )

    def restore(self, snapshot: SimulationSnapshot) -> None:
        self._world = rapier.PhysicsWorld.restore(snapshot.rapier)
        self._world.set_num_threads(1)
        self._contacts, self._entries = self._world.narrow_phase, {}
        for key, index, generation, settings, parts, led, bulk in snapshot.entries:
            handle = rapier.RigidBodyHandle.from_raw_parts(index, generation)
            body = self._world.rigid_bodies.get(handle)
            self._entries[key] = _Entry(handle, body, settings, dict(parts), led, bulk)
        self._by_handle = {entry.handle: key for key, entry in self._entries.items()}
        as_handle = rapier.ColliderHandle.from_raw_parts
        self.colliders = {part: as_handle(*raw) for part, *raw in snapshot.colliders}
        self._awake, self._pressed = set(snapshot.awake), set(snapshot.pressed)
        self._goals = dict(snapshot.goals)

    def finish_building(self) -> None:
        """Once all bodies and joints are added."""
        self._support_heavy_bodies()
        self._world.update_query_pipeline()

    def __contains__(self, key: int) -> bool:
        return key in self._entries

    def add_body(self, key: int, pose: Isometry, settings: Body) -> None:
        builder = rapier.RigidBody.fixed()
        if settings.mass is not None:
            builder = (
                rapier.RigidBody.dynamic()
                # This sweep against moving bodies holds a ball back inside the bat that drives it.
                .ccd_enabled(self.physics is Physics.PLAIN)
                .gyroscopic_forces(True)
                .allow_fast_rotation(True)
                .linear_damping(settings.linear_damping)
                .angular_damping(settings.angular_damping)
            )
        handle = self._world.add_body(builder.position(isometry(pose)), [])
        self._entries[key] = _Entry(handle, self._world.rigid_bodies.get(handle), settings)
        self._by_handle[handle] = key
        if self.physics is Physics.BLENDER:
            activation = rapier.RigidBodyActivation.active()
            activation.linear_threshold = _STILL
            self._entries[key].body.activation = activation

    def set_parts(self, key: int, parts: Mapping[int, Part]) -> None:
        entry = self._entries[key]
        old, entry.parts = entry.parts, {n: (part.version, part.pose) for n, part in parts.items()}
        if self.physics is Physics.BLENDER and entry.parts != old:
            entry.bulk = Bulk.of((part.form, part.pose) for part in parts.values())
        if old and {n: p[0] for n, p in old.items()} == {n: p.version for n, p in parts.items()}:
            for number, part in parts.items():
                if part.pose != old[number][1]:
                    collider = self._world.colliders.get(self.colliders[number])
                    collider.position_wrt_parent = isometry(part.pose)
            return
        for handle in entry.body.colliders:
            self._world.remove_collider(handle)
        density = self._weigh(entry, parts.values())
        friction_rule, bounce_rule = _FRICTION_AND_BOUNCE[self.physics]
        for number, part in parts.items():
            builder = (
                rapier.Collider.new(part.form.shape)
                .position(isometry(part.pose))
                .friction(entry.settings.friction)
                .friction_combine_rule(friction_rule)
                .restitution(entry.settings.bounce)
                .restitution_combine_rule(bounce_rule)
                .density(0.0)
                .user_data(number)
            )
            if density and not part.form.is_plane:
                builder = builder.mass_properties(part.form.filled.mass_properties(density))
            self.colliders[number] = self._world.add_collider(builder, entry.handle)
        entry.body.recompute_mass_properties_from_colliders(self._world.colliders)

    def _weigh(self, entry: _Entry, parts: Iterable[Part]) -> float:
        """The density at which the parts have the body's mass, or 0 if the body has its own."""
        settings = entry.settings
        if settings.mass is None:
            return 0.0
        solid = [part.form for part in parts if not part.form.is_plane]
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

    def _support_heavy_bodies(self) -> None:
        """Let a heavy one rest on a light one without sinking in."""
        masses = {k: e.settings.mass for k, e in self._entries.items() if e.settings.mass}
        if self.physics is Physics.PLAIN or not masses:
            return
        least, most = min(masses.values()), max(masses.values())
        heavy = [key for key, mass in masses.items() if mass > least * _MUCH_HEAVIER]
        light = [key for key, mass in masses.items() if mass * _MUCH_HEAVIER < most]
        if not heavy:
            return
        parameters = self._world.integration_parameters
        damping = parameters.contact_softness.damping_ratio
        parameters.contact_softness = rapier.SpringCoefficients(_STIFF_HERTZ, damping)
        parameters.static_contact_softness = rapier.SpringCoefficients(2 * _STIFF_HERTZ, damping)
        # All that touches such a body gets its iterations too, so the smaller group will do.
        for key in min(heavy, light, key=len):
            self._entries[key].body.additional_solver_iterations = _STIFF_ITERATIONS

    def pose(self, key: int) -> Isometry:
        body = self._entries[key].body
        x, y, z, w = body.rotation.to_tuple()
        return body.translation.to_tuple(), (w, x, y, z)

    def join(self, first: int, second: int, at: Isometry, joint: BodyJoint) -> None:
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
            self._world.integration_parameters.num_internal_pgs_iterations = 8
            for key in (first, second) if joint.motor.speed else ():
                self._entries[key].body.activation = rapier.RigidBodyActivation.cannot_sleep()
        handles = (self._entries[key].handle for key in (first, second))
        self._world.impulse_joints.insert(*handles, builder.build(), True)

    def put(self, key: int, pose: Isometry) -> None:
        """Put a body somewhere at once, at rest."""
        body = self._entries[key].body
        body.position = isometry(pose)
        body.linvel = body.angvel = tf.ZERO
        body.wake_up(True)

    def lead(self, key: int, pose: Isometry) -> None:
        """Move a body there during the next step. It pushes what is in its way."""
        entry = self._entries[key]
        if not entry.led:
            entry.led, entry.body.body_type = True, _TYPES.KINEMATIC_POSITION_BASED
        entry.body.set_next_kinematic_position(isometry(pose))
        self._goals[key] = pose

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
        entries, parameters = self._entries, self._world.integration_parameters
        free = [e for e in entries.values() if e.settings.mass and not e.led and e.parts]
        top_speed = max([entry.body.linvel.norm() for entry in free], default=0.0)
        usual = parameters.static_contact_softness
        if top_speed > _BREAKING_SPEED:
            hertz = max(top_speed * _HERTZ_PER_SPEED, usual.natural_frequency)
            stiff = rapier.SpringCoefficients(hertz, usual.damping_ratio)
            parameters.static_contact_softness = stiff
        self._advance(self._substeps(free, top_speed))
        parameters.static_contact_softness = usual
        awake = {self._by_handle[handle] for handle in self._world.active_bodies()}
        keys = sorted(
            key
            for key in awake | self._awake  # a body moves once more in the step that it dozes off
            if entries[key].settings.mass is not None and not entries[key].led
        )
        self._awake = awake
        bodies: Iterable[Any] = (entries[key].body for key in keys)
        rows = np.array([b.translation.to_tuple() + b.rotation.to_tuple() for b in bodies])
        return keys, rows.reshape(-1, 7)[:, [0, 1, 2, 6, 3, 4, 5]]

    def _advance(self, substeps: int) -> None:
        """One tick, in so many steps. What is led goes an equal part of its way in each."""
        ways = [(k, self.pose(k), goal) for k, goal in self._goals.items()] if substeps > 1 else []
        self._goals.clear()
        self._pressed.clear()
        self._world.integration_parameters.dt = 1 / TICKS_PER_SECOND / substeps
        for done in range(1, substeps + 1):
            for key, start, goal in ways:
                pose = between(start, goal, done / substeps)
                self._entries[key].body.set_next_kinematic_position(isometry(pose))
            self._world.step()
            if done < substeps:
                self._note_pressed()

    def _note_pressed(self) -> None:
        parts = {handle: number for number, handle in self.colliders.items()}
        self._pressed.update(
            frozenset((parts[pair.collider1], parts[pair.collider2]))
            for pair in self._contacts.contact_pairs()
            if pair.total_impulse_magnitude() > 0
        )

    def _substeps(self, free: list[_Entry], top_speed: float) -> int:
        if self.physics is Physics.PLAIN or not free:
            return 1
        led = [self._led_row(key, e.bulk) for key, e in self._entries.items() if e.led and e.parts]
        swings = [e.bulk.arm and e.bulk.arm * e.body.angvel.norm() for e in free]
        fastest = max([top_speed + max(swings), *(math.hypot(*row[3:6]) + row[6] for row in led)])
        # Reading whole vectors from Rapier is slow, and most ticks need only the speeds.
        if not is_fast(fastest, min([e.bulk.stride for e in free] + [row[8] for row in led])):
            return 1
        rows = [
            (*e.body.translation.to_tuple(), *e.body.linvel.to_tuple(), swing, *e.bulk[:2])
            for e, swing in zip(free, swings, strict=True)
        ]
        return count_substeps(np.array(rows + led), len(free))

    def _led_row(self, key: int, bulk: Bulk) -> tuple[float, ...]:
        """What `count_substeps` asks of a body that is led."""
        start = self.pose(key)
        goal = self._goals.get(key, start)
        velocity = tf.scaled(tf.subtract(goal[0], start[0]), TICKS_PER_SECOND)
        degrees = tf.axis_angle(tf.multiply(goal[1], tf.inverse(start[1])))[1]
        swing = math.radians(degrees) * TICKS_PER_SECOND * bulk.reach
        return (*start[0], *velocity, swing, bulk.reach, bulk.stride)

    def pressed(self, part: int, other: int) -> bool:
        """Whether two parts pushed each other in the last step, even if they have bounced apart."""
        if part not in self.colliders or other not in self.colliders:
            return False
        if self._pressed and frozenset((part, other)) in self._pressed:
            return True
        pair = self._contacts.contact_pair(self.colliders[part], self.colliders[other])
        return pair is not None and bool(pair.total_impulse_magnitude() > 0)
