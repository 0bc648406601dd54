"""The runs of actions that move, turn and scale."""

import numpy as np

from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import actions as act
from ...world.logic.triggers import Resized
from ...world.space import transforms as tf
from ...world.space.shapes import own_up
from ...world.space.surface_joints import joint_frame, surface_frame
from ...world.space.transforms import Array, Vec3
from ..limits import LARGEST, too_large
from ..space.graph import Graph
from ..space.pose import Pose
from .runs import Progressing, Run, T, runs

_SMALLEST = 1e-6  # a factor of zero could not be taken back


class Motion(Progressing[T]):
    """Remembers how far it has moved its node's origin."""

    displaces = True
    shifted: Vec3 = tf.ZERO

    def shift(self, pose: Pose, x: float, y: float, z: float) -> None:
        px, py, pz = pose.position
        px, py, pz = pose.position = (px + x, py + y, pz + z)
        if not abs(px) + abs(py) + abs(pz) < LARGEST:  # `check_range`, without the cost of a call
            raise too_large("position", self.graph.nodes[self.node].name)
        px, py, pz = self.shifted
        self.shifted = (px + x, py + y, pz + z)

    def take_back(self) -> None:
        self.shift(self.graph.pose(self.node), *tf.scaled(self.shifted, -1))

    def jump(self) -> None:
        self.graph.jump(self.node)


def own_joint(graph: Graph, node: int) -> Vec3:
    """The point by which a node stands on its parent, in its own axes."""
    joint, shape = graph.nodes[node].placement.to_joint, graph.nodes[node].shape
    if joint is None:
        return tf.ZERO
    return tf.vec3(
        joint_frame(joint, shape, own_up(shape, "z"), tf.vec3(graph.stretch[node]))[:3, 3]
    )


def footing(graph: Graph, node: int) -> Array:
    """The frame of the parent's joint that a node stands on, as it is now."""
    joint, parent = graph.nodes[node].placement.from_joint, int(graph.parents[node])
    if joint is None or parent < 0 or parent != graph.declared_parents[node]:
        return np.eye(4)
    shape, toward = graph.nodes[parent].shape, graph.joints.get(node, joint.direction)
    stretch = tf.vec3(graph.stretch[parent])
    return surface_frame(toward, joint.inward, shape, own_up(shape, "z"), stretch)


@runs(act.Move)
class MoveRun(Motion[act.Move]):
    def advance(self, step: float, progress: float) -> None:
        pose = self.graph.pose(self.node)
        x, y, z = tf.rotate(pose.rotation, self.term.by) if self.term.local else self.term.by
        self.shift(pose, x * step, y * step, z * step)


@runs(act.Launch)
class LaunchRun(Motion[act.Launch]):
    time = 0.0

    def seek(self) -> None:
        term, pose, now = self.term, self.graph.pose(self.node), self.elapsed / TICKS_PER_SECOND
        mean_velocity = tf.add(term.velocity, tf.scaled(term.acceleration, (now + self.time) / 2))
        step = tf.scaled(mean_velocity, now - self.time)
        self.shift(pose, *(tf.rotate(pose.rotation, step) if term.local else step))
        self.time = now


@runs(act.MoveTo)
class MoveToRun(Motion[act.MoveTo]):
    def begin(self) -> None:
        self.start = self.graph.pose(self.node).position
        self.way = tf.ZERO

    def advance(self, step: float, progress: float) -> None:
        graph = self.graph
        other = graph.index[self.term.other]
        # Going back, or toward something that it carries along, it keeps the way that it had.
        if not any(self.way) or (step > 0 and self.node not in graph.lineage(other)):
            goal = tf.invert(graph.frame(self.node)) @ graph.matrix(other)[:, 3]
            self.way = tf.subtract(tf.vec3(goal), self.start)
        self.shift(graph.pose(self.node), *tf.subtract(tf.scaled(self.way, progress), self.shifted))


@runs(act.Rotate)
class RotateRun(Motion[act.Rotate]):
    displaces = False
    degrees = 0.0

    def advance(self, step: float, progress: float) -> None:
        term, pose = self.term, self.graph.pose(self.node)
        pivot = own_joint(self.graph, self.node) if term.about is None else term.about
        before = pose.offset_of(pivot) if any(pivot) else None
        pose.turn(self, term.axis, term.angle * step, term.local)
        self.degrees += term.angle * step
        if before is not None:
            self.shift(pose, *tf.subtract(before, pose.offset_of(pivot)))

    def take_back(self) -> None:
        super().take_back()
        pose = self.graph.pose(self.node)
        if abs(rest := self.degrees - pose.forget_turns(self)) > 1e-9:
            pose.turn(object(), self.term.axis, -rest, self.term.local)
        self.degrees = 0.0


def _ratio(factors: Vec3, before: float, after: float) -> Vec3:
    """What takes a size from one progress to another."""
    x, y, z = (
        (1 + (f - 1) * after or _SMALLEST) / (1 + (f - 1) * before or _SMALLEST) for f in factors
    )
    return (x, y, z)


@runs(act.Scale)
class ScaleRun(Motion[act.Scale]):
    def advance(self, step: float, progress: float) -> None:
        pose, pivot = self.graph.pose(self.node), own_joint(self.graph, self.node)
        before = pose.offset_of(pivot)
        pose.scale = tf.times(pose.scale, _ratio(self.term.factors, self.progress, progress))
        self.check_range("scale", pose.scale)
        self.shift(pose, *tf.subtract(before, pose.offset_of(pivot)))
        self.stage.announce(Resized(self.term.node))

    def take_back(self) -> None:
        self.advance(-self.progress, 0.0)
        super().take_back()


@runs(act.Resize)
class ResizeRun(Progressing[act.Resize]):
    displaces = True

    def advance(self, step: float, progress: float) -> None:
        graph, node = self.graph, self.node
        standing = [c for c in graph.children[node] if graph.nodes[c].placement.from_joint]
        before, joint = [footing(graph, child) for child in standing], own_joint(graph, node)
        graph.stretch[node] *= _ratio(self.term.factors, self.progress, progress)
        self.check_range("size", graph.stretch[node].tolist())
        graph.reshape(node)
        for child, frame in zip(standing, before, strict=True):
            _displace(graph.pose(child), tf.vec3((footing(graph, child) - frame)[:3, 3]))
        if any(joint):
            pose = graph.pose(node)
            _displace(pose, pose.offset_of(tf.subtract(joint, own_joint(graph, node))))
        self.stage.announce(Resized(self.term.node))


def _displace(pose: Pose, by: Vec3) -> None:
    pose.position, pose.followed = tf.add(pose.position, by), tf.add(pose.followed, by)


@runs(act.Slide)
class SlideRun(Motion[act.Slide]):
    def begin(self) -> None:
        joint = self.graph.nodes[self.node].placement.from_joint
        assert joint is not None
        self.start = self.graph.joints.get(self.node, joint.direction)
        first, last = (
            np.array(v) / np.linalg.norm(v) for v in (self.start, self.term.joint.direction)
        )
        axis = np.cross(first, last)
        if np.linalg.norm(axis) < 1e-9:  # to the opposite side: over the front, or else the top
            axis = np.cross(first, (0, 1, 0) if abs(first[2]) > 0.9 else (0, 0, 1))
        self.axis, self.degrees = tf.vec3(axis), np.degrees(np.arccos(np.clip(first @ last, -1, 1)))

    def advance(self, step: float, progress: float) -> None:
        graph, node = self.graph, self.node
        before = footing(graph, node)
        graph.joints[node] = tf.rotate(tf.turn(self.axis, self.degrees * progress), self.start)
        pose = graph.pose(node)
        moved = Pose.of(footing(graph, node) @ tf.invert(before) @ pose.matrix(), pose.base)
        graph.set_pose(node, moved)

    def take_back(self) -> None:
        self.advance(-self.progress, 0.0)


@runs(act.Push)
class PushRun(Run[act.Push]):
    displaces = True

    def seek(self) -> None:
        graph = self.graph
        axes = graph.matrix(self.node if self.term.local else graph.parents[self.node])
        self.stage.dynamics.push(self.node, tf.rotate(tf.decompose(axes)[1], self.term.impulse))
