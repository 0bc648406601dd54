"""The runs of actions that move, turn and scale."""

import math as plain
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

import numpy as np

from ....world.inputs import TICKS_PER_SECOND
from ....world.logic import actions as act
from ....world.logic.effects import Effect
from ....world.space import transforms as tf
from ....world.space.shapes import own_up
from ....world.space.surface_joints import joint_frame
from ..choice.kinds import moved_by, pivot_of
from ..graph.flows import Block, Flow, Routine, point, put, put_all, when
from ..graph.values import Value, math, rotated, select, value, vector
from ..scenery.axes import TURN_TO_Y
from ..scenery.tree import lineage
from .runs import Gliding, Progressing, T, runs
from .space import longest_glide, transformed

_SMALLEST = 1e-6  # a factor of zero could not be taken back
# How fast each law goes. They are cubic at most, so a Bezier curve has any stretch of them.
_SLOPES: dict[act.Law, Callable[[Value], Value]] = {
    act.Law.SMOOTH: lambda u: u * (value(1) - u) * 6,
    act.Law.ACCELERATE: lambda u: u * 2,
    act.Law.DECELERATE: lambda u: (value(1) - u) * 2,
}


class Motion(Gliding[T]):
    part: ClassVar[Effect] = Effect.POSITION

    def prepare(self) -> None:
        self.pose, self.shifted = self.stage.space.poses[self.node], self.playback.memory(tf.ZERO)
        self.longest = longest_glide(self.stage.plan, self.playback.action)
        self.position, self.rotation, self.scale = self.pose.parts
        is_held = self.part is not Effect.POSITION and not self.pose.is_hinged
        pivot = pivot_of(self.stage.program, self.playback.entry) if is_held else tf.ZERO
        self.pivot = value(self.pose.axes @ pivot)
        if getattr(self.term, "about", None) is None:  # its joint moves with its shape
            self.pivot *= self.stage.space.stretch(self.node)

    def begin(self) -> Block:
        return [super().begin(), put(self.shifted, tf.ZERO)]

    def in_frame(self, name: str) -> Value:
        """One of its vectors, in the axes that the node moves in."""
        if getattr(self.term, "local", False):
            return rotated(transformed(self.pose.axes, self.field(name)), self.rotation)
        return transformed(TURN_TO_Y, self.field(name))

    def shift(self, by: Value) -> Block:
        moved = (self.position, self.shifted)
        return put_all(moved, [found + by for found in moved])

    def holding_pivot(self, rotation: Value, scale: Value) -> Block:
        """Before the node is given this rotation and scale."""
        if self.pivot.is_always(0):
            return ()
        before = rotated(self.pivot * self.scale, self.rotation)
        return self.shift(before - rotated(self.pivot * scale, rotation))

    def take_back(self) -> Block:
        is_shifted = self.part is Effect.POSITION or not self.pivot.is_always(0)
        return self.shift(-self.shifted) if is_shifted else ()

    @cached_property
    def update(self) -> Block:
        parts = self.part if self.pivot.is_always(0) else self.part | Effect.POSITION
        return () if self.longest else Routine(self.pose.show(parts))

    def hold(self) -> Block:
        return self.pose.show(self.part)

    def ahead(self, before: Value, after: Value) -> Value:
        """Its part of the pose at a later progress."""
        raise NotImplementedError

    def glide(self, first: Value, last: Value, ticks: Value) -> Block:
        start, end, pointer = self.eased(first), self.eased(last), self.pose.pointer(self.part)
        handles = [value(1 / 3)] * 2
        if self.law in _SLOPES:
            handles = [
                _SLOPES[self.law](u) * ((last - first) / (end - start) / 3) for u in (first, last)
            ]
        goal = self.ahead(start if self.is_one_stretch else self.progress, end)
        inputs = {"value": goal, "duration": ticks / TICKS_PER_SECOND}
        inputs |= {"p1": vector(1 / 3, handles[0]), "p2": vector(2 / 3, value(1) - handles[1])}
        return [
            () if self.is_one_stretch else point(pointer, self.ahead(self.progress, start)),
            Flow("pointer/interpolate", inputs, {"pointer": pointer, "type": goal.type}),
        ]


@runs(act.Move)
class MoveRunner(Motion[act.Move]):
    def advance(self, step: Value, progress: Value) -> Block:
        return self.shift(self.in_frame("by") * step)

    def ahead(self, before: Value, after: Value) -> Value:
        return self.position + self.in_frame("by") * (after - before)


@runs(act.Launch)
class LaunchRunner(Motion[act.Launch]):
    """Its progress is the time that it has reached."""

    def seek(self) -> Block:
        then, now = self.progress, self.playback.elapsed / TICKS_PER_SECOND
        mean = self.in_frame("velocity") + self.in_frame("acceleration") * ((now + then) / 2)
        return [self.shift(mean * (now - then)), put(then, now), self.update]


@runs(act.MoveTo)
class MoveToRunner(Motion[act.MoveTo]):
    """Remembers where it began, and the whole way from there."""

    def prepare(self) -> None:
        super().prepare()
        self.start, self.way = self.playback.memory(tf.ZERO), self.playback.memory(tf.ZERO)

    def begin(self) -> Block:
        return [super().begin(), put(self.start, self.position), put(self.way, tf.ZERO)]

    def advance(self, step: Value, progress: Value) -> Block:
        program, space = self.stage.program, self.stage.space
        other = program.node_numbers[self.term.other]
        goal = space.in_node(self.node, space.position(other), is_frame=True)
        # Going back, or toward something that it carries along, it keeps the way that it had.
        aims = self.way.equals(tf.ZERO) | ((step > 0) & (self.node not in lineage(program, other)))
        return [
            when(aims, put(self.way, goal - self.start)),
            self.shift(self.way * progress - self.shifted),
        ]


@runs(act.Rotate)
class RotateRunner(Motion[act.Rotate]):
    part = Effect.ROTATION

    def turned(self, rotation: Value, step: Value) -> Value:
        term = self.term
        if not any(term.axis) or step.is_always(0):
            return rotation
        axis = (self.pose.axes if term.local else TURN_TO_Y) @ term.axis / np.linalg.norm(term.axis)
        angle = step * (self.field("angle") * (plain.pi / 180))
        turn = Value("float4", "math/quatFromAxisAngle", {"axis": value(axis), "angle": angle})
        return math("quatMul", *((rotation, turn) if term.local else (turn, rotation)))

    @cached_property
    def _without(self) -> dict[Value, Value]:
        """For each rotation that has this run's turns, the one that has not, if that is kept."""
        own, rotations = self.playback.action, self.pose.rotations
        pairs = (
            (rotations.get(key - {own}), found) for key, found in rotations.items() if own in key
        )
        return {turned: found for turned, found in pairs if turned}

    def begin(self) -> Block:
        return [super().begin(), put_all(list(self._without.values()), list(self._without))]

    def _turn(self, step: Value) -> Block:
        own = [
            found for key, found in self.pose.rotations.items() if self.playback.action not in key
        ]
        return put_all(own, [self.turned(found, step) for found in own])

    def advance(self, step: Value, progress: Value) -> Block:
        return [self.holding_pivot(self.turned(self.rotation, step), self.scale), self._turn(step)]

    def take_back(self) -> Block:
        forget = put_all(list(self._without), list(self._without.values()))
        return [super().take_back(), forget if self._without else self._turn(-self.progress)]

    def ahead(self, before: Value, after: Value) -> Value:
        return self.turned(self.rotation, after - before)


def _ratio(runner: "ScaleRunner | ResizeRunner", before: Value, after: Value) -> Value:
    """What takes a size from one progress to another."""
    term, axes = runner.term, runner.stage.tree.own_axes(runner.node)[:3, :3]
    factors = transformed(np.abs(axes), runner.field("factors"))

    def size(progress: Value) -> Value:
        sizes = [(factors.part(axis) - 1) * progress + 1 for axis in range(3)]
        if term.formulas or term.law is act.Law.HARMONIC or not all(term.factors):
            sizes = [select(found.equals(0), _SMALLEST, found) for found in sizes]
        return vector(*sizes)

    return size(after) / size(before)


@runs(act.Scale)
class ScaleRunner(Motion[act.Scale]):
    part = Effect.SCALE

    def ahead(self, before: Value, after: Value) -> Value:
        return self.scale * _ratio(self, before, after)

    def advance(self, step: Value, progress: Value) -> Block:
        scale = self.ahead(self.progress, progress)
        return [self.holding_pivot(self.rotation, scale), put(self.scale, scale)]

    def take_back(self) -> Block:
        return [self.advance(-self.progress, value(0)), super().take_back()]


@runs(act.Resize)
class ResizeRunner(Progressing[act.Resize]):
    def advance(self, step: Value, progress: Value) -> Block:
        program, space = self.stage.program, self.stage.space
        stretch, axes = space.stretch(self.node), self.stage.tree.own_axes(self.node)[:3, :3]
        new, shape = stretch * _ratio(self, self.progress, progress), program.nodes[self.node].shape
        changes = {stretch: new}
        for node in moved_by(program, self.playback.entry):
            pose, placement = space.poses[node], program.nodes[node].placement
            joint = placement.to_joint if node == self.node else placement.from_joint
            way = (new - stretch) * (axes @ joint_frame(joint, shape, own_up(shape, "z"))[:3, 3])
            if node == self.node:
                way = -rotated(way * pose.parts.scale, pose.parts.rotation)
            else:
                way = transformed(TURN_TO_Y @ axes.T, way)
            changes |= {found: found + way for found in (pose.parts.position, pose.followed)}
        return put_all(list(changes), list(changes.values()))

    @cached_property
    def update(self) -> Block:
        space, moved = self.stage.space, moved_by(self.stage.program, self.playback.entry)
        poses = [space.poses[node].show(Effect.POSITION) for node in moved]
        return Routine([space.show_stretch(self.node), poses])
