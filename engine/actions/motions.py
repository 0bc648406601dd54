"""The runs of actions that move, turn and scale."""

import numpy as np

from ...world.inputs import TICKS_PER_SECOND
from ...world.logic import actions as act
from ...world.logic.triggers import Resized
from ...world.space import transforms as tf
from ...world.space.shapes import own_up
from ...world.space.surface_joints import joint_frame, surface_frame
from ...world.space.transforms import Array, Vec3
from ..space.graph import Graph
from ..space.pose import NO_RUN, basis_of, forget_turns, offset_of, pose_of, turn
from ..state import Memory, Pose, Run
from .runs import Progressing, Runner, T, runs

_SMALLEST = 1e-6  # a factor of zero could not be taken back


class Shifting(Progressing[T, Memory]):
    displaces = True

    def shift(self, run: Run[Memory], pose: Pose, x: float, y: float, z: float) -> None:
        px, py, pz = pose.position
        pose.position = (px + x, py + y, pz + z)
        self.check_range("position", pose.position)
        px, py, pz = run.shifted
        run.shifted = (px + x, py + y, pz + z)

    def take_back(self, run: Run[Memory]) -> None:
        self.shift(run, self.graph.pose(self.node), *tf.scaled(run.shifted, -1))

    def jump(self) -> None:
        self.graph.jump(self.node)


def _own_joint(graph: Graph, node: int) -> Vec3:
    """The point by which a node stands on its parent, in its own axes."""
    joint, shape = graph.nodes[node].placement.to_joint, graph.nodes[node].shape
    if joint is None:
        return tf.ZERO
    stretch = tf.vec3(graph.state.stretch[node])
    return tf.vec3(joint_frame(joint, shape, own_up(shape, "z"), stretch)[:3, 3])


def _footing(graph: Graph, node: int) -> Array:
    """The frame of the parent's joint that a node stands on, as it is now."""
    joint, parent = graph.nodes[node].placement.from_joint, int(graph.parents[node])
    if joint is None or parent < 0 or parent != graph.program.parents[node]:
        return np.eye(4)
    shape, toward = graph.nodes[parent].shape, graph.state.joints.get(node, joint.direction)
    stretch = tf.vec3(graph.state.stretch[parent])
    return surface_frame(toward, joint.inward, shape, own_up(shape, "z"), stretch)


@runs(act.Move)
class MoveRunner(Shifting[act.Move, None]):
    def advance(self, run: Run[None], step: float, progress: float) -> None:
        pose = self.graph.pose(self.node)
        x, y, z = tf.rotate(pose.rotation, self.term.by) if self.term.local else self.term.by
        self.shift(run, pose, x * step, y * step, z * step)


@runs(act.Launch)
class LaunchRunner(Shifting[act.Launch, float]):
    """Remembers the time that it has reached."""

    def begin(self, run: Run[float]) -> None:
        run.memory = 0.0

    def seek(self, run: Run[float]) -> None:
        term, pose = self.term, self.graph.pose(self.node)
        then, now = run.memory, run.elapsed / TICKS_PER_SECOND
        mean_velocity = tf.add(term.velocity, tf.scaled(term.acceleration, (now + then) / 2))
        step = tf.scaled(mean_velocity, now - then)
        self.shift(run, pose, *(tf.rotate(pose.rotation, step) if term.local else step))
        run.memory = now


@runs(act.MoveTo)
class MoveToRunner(Shifting[act.MoveTo, tuple[Vec3, Vec3]]):
    """Remembers where it began, and the whole way from there."""

    def begin(self, run: Run[tuple[Vec3, Vec3]]) -> None:
        run.memory = (self.graph.pose(self.node).position, tf.ZERO)

    def advance(self, run: Run[tuple[Vec3, Vec3]], step: float, progress: float) -> None:
        graph, (start, way) = self.graph, run.memory
        other = self.program.node_numbers[self.term.other]
        # Going back, or toward something that it carries along, it keeps the way that it had.
        if not any(way) or (step > 0 and self.node not in graph.lineage(other)):
            goal = tf.invert(graph.frame(self.node)) @ graph.matrix(other)[:, 3]
            way = tf.subtract(tf.vec3(goal), start)
            run.memory = (start, way)
        self.shift(run, graph.pose(self.node), *tf.subtract(tf.scaled(way, progress), run.shifted))


@runs(act.Rotate)
class RotateRunner(Shifting[act.Rotate, float]):
    """Remembers the degrees that it has turned."""

    displaces = False

    def begin(self, run: Run[float]) -> None:
        run.memory = 0.0

    def advance(self, run: Run[float], step: float, progress: float) -> None:
        term, pose = self.term, self.graph.pose(self.node)
        pivot = _own_joint(self.graph, self.node) if term.about is None else term.about
        before = offset_of(pose, pivot) if any(pivot) else None
        turn(pose, run.number, term.axis, term.angle * step, term.local)
        run.memory += term.angle * step
        if before is not None:
            self.shift(run, pose, *tf.subtract(before, offset_of(pose, pivot)))

    def take_back(self, run: Run[float]) -> None:
        super().take_back(run)
        pose = self.graph.pose(self.node)
        if abs(rest := run.memory - forget_turns(pose, run.number)) > 1e-9:
            turn(pose, NO_RUN, self.term.axis, -rest, self.term.local)
        run.memory = 0.0


def _ratio(factors: Vec3, before: float, after: float) -> Vec3:
    """What takes a size from one progress to another."""
    x, y, z = (
        (1 + (f - 1) * after or _SMALLEST) / (1 + (f - 1) * before or _SMALLEST) for f in factors
    )
    return (x, y, z)


@runs(act.Scale)
class ScaleRunner(Shifting[act.Scale, None]):
    def advance(self, run: Run[None], step: float, progress: float) -> None:
        pose, pivot = self.graph.pose(self.node), _own_joint(self.graph, self.node)
        before = offset_of(pose, pivot)
        pose.scale = tf.times(pose.scale, _ratio(self.term.factors, run.progress, progress))
        self.check_range("scale", pose.scale)
        self.shift(run, pose, *tf.subtract(before, offset_of(pose, pivot)))
        self.stage.announce(Resized(self.term.node))

    def take_back(self, run: Run[None]) -> None:
        self.advance(run, -run.progress, 0.0)
        super().take_back(run)


@runs(act.Resize)
class ResizeRunner(Progressing[act.Resize, None]):
    displaces = True

    def advance(self, run: Run[None], step: float, progress: float) -> None:
        graph, node = self.graph, self.node
        standing = [c for c in graph.children[node] if graph.nodes[c].placement.from_joint]
        before, joint = [_footing(graph, child) for child in standing], _own_joint(graph, node)
        self.state.stretch[node] *= _ratio(self.term.factors, run.progress, progress)
        self.check_range("size", self.state.stretch[node].tolist())
        graph.reshape(node)
        for child, frame in zip(standing, before, strict=True):
            _displace(graph.pose(child), tf.vec3((_footing(graph, child) - frame)[:3, 3]))
        if any(joint):
            pose = graph.pose(node)
            _displace(pose, offset_of(pose, tf.subtract(joint, _own_joint(graph, node))))
        self.stage.announce(Resized(self.term.node))


def _displace(pose: Pose, by: Vec3) -> None:
    pose.position, pose.followed = tf.add(pose.position, by), tf.add(pose.followed, by)


@runs(act.Slide)
class SlideRunner(Shifting[act.Slide, tuple[Vec3, Vec3, float]]):
    """Remembers the joint's direction, and the axis and angle that take it to the new one."""

    def begin(self, run: Run[tuple[Vec3, Vec3, float]]) -> None:
        joint = self.graph.nodes[self.node].placement.from_joint
        assert joint is not None
        start = self.state.joints.get(self.node, joint.direction)
        first, last = (np.array(v) / np.linalg.norm(v) for v in (start, self.term.joint.direction))
        axis = np.cross(first, last)
        if np.linalg.norm(axis) < 1e-9:  # to the opposite side: over the front, or else the top
            axis = np.cross(first, (0, 1, 0) if abs(first[2]) > 0.9 else (0, 0, 1))
        degrees = float(np.degrees(np.arccos(np.clip(first @ last, -1, 1))))
        run.memory = (start, tf.vec3(axis), degrees)

    def advance(self, run: Run[tuple[Vec3, Vec3, float]], step: float, progress: float) -> None:
        graph, node, (start, axis, degrees) = self.graph, self.node, run.memory
        before = _footing(graph, node)
        self.state.joints[node] = tf.rotate(tf.turn(axis, degrees * progress), start)
        pose = graph.pose(node)
        moved = _footing(graph, node) @ tf.invert(before) @ basis_of(pose)
        graph.set_pose(node, pose_of(moved, pose.base))

    def take_back(self, run: Run[tuple[Vec3, Vec3, float]]) -> None:
        self.advance(run, -run.progress, 0.0)


@runs(act.Push)
class PushRunner(Runner[act.Push, None]):
    displaces = True

    def seek(self, run: Run[None]) -> None:
        graph = self.graph
        axes = graph.matrix(self.node if self.term.local else graph.parents[self.node])
        self.stage.dynamics.push(self.node, tf.rotate(tf.decompose(axes)[1], self.term.impulse))
