"""The runs of actions that follow a path, as OpenSceneGraph's AnimationPathCallback does."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from ...world.inputs import TICKS_PER_SECOND, ticks
from ...world.logic import actions as act
from ...world.passes.axes import change_of_axes, own_change
from ...world.paths import AnimationPath
from ...world.space import transforms as tf
from ...world.space.shapes import Camera, Curve, Light
from ...world.space.transforms import Quat, Vec3
from ..space.pose import follow
from ..state import Run
from .runs import Runner, runs

_Follow: TypeAlias = act.Follow | act.FollowCurve | act.FollowLine


class _Course(NamedTuple):
    position: Vec3  # that the node followed before, like the next
    rotation: Quat
    path: AnimationPath | None  # None where it is a file's


@runs(act.Follow, act.FollowCurve, act.FollowLine)
class FollowRunner(Runner[_Follow, _Course]):
    def period(self) -> int | None:
        term = self.term
        times = self._file().times if isinstance(term, act.Follow) else (0.0, term.seconds)
        if not term.speed:
            return None
        if term.repeat is not act.Repeat.ONCE:
            return ticks((times[-1] - times[0]) / abs(term.speed))
        return ticks(times[-1 if term.speed > 0 else 0] / term.speed + term.offset)

    def _file(self) -> AnimationPath:
        assert isinstance(self.term, act.Follow)
        path = self.program.world.resources[self.term.file].path
        assert path is not None
        return path

    def begin(self, run: Run[_Course]) -> None:
        pose, term, path = self.graph.pose(self.node), self.term, None
        if isinstance(term, act.FollowLine):
            times = (0.0, max(term.seconds, 1e-9))
            path = AnimationPath(times, (term.start, term.end), (pose.anchor, pose.anchor))
        elif isinstance(term, act.FollowCurve):
            path = self._along_curve(term, pose.anchor)
        run.memory, run.lap = _Course(pose.followed, pose.anchor, path), None

    def _along_curve(self, term: act.FollowCurve, rotation: Quat) -> AnimationPath:
        graph, other = self.graph, self.program.node_numbers[term.other]
        curve = graph.shape(other)
        assert isinstance(curve, Curve)
        into_parent = tf.invert(graph.frame(self.node)) @ graph.matrix(other)
        points = tf.transform_points(into_parent, np.array(curve.points))
        lens = isinstance(graph.shape(self.node), Camera | Light)
        return AnimationPath.along(points, term.seconds, lens, rotation)

    def seek(self, run: Run[_Course]) -> None:
        term, path = self.term, run.memory.path or self._file()
        first, last = path.times[0], path.times[-1]
        time = (run.elapsed / TICKS_PER_SECOND - term.offset) * term.speed
        if run.elapsed == run.duration:  # whole ticks may fall a little short of the end
            time = math.copysign(math.inf, term.speed)
        position, rotation = path.sample(time, term.repeat)
        matrix = tf.compose(position, tf.normalized(rotation))
        if term.inverse:
            matrix = tf.invert(matrix)
        if isinstance(term, act.Follow) and term.up is act.UpAxis.Y:
            change = change_of_axes("y", "z")
            matrix = change @ matrix @ own_change(self.graph.shape(self.node), change).T
        pose = self.graph.pose(self.node)
        position, rotation, _ = tf.decompose(matrix)
        pivot = tf.rotate(rotation, tf.times(term.pivot, pose.scale))
        follow(pose, tf.subtract(position, pivot), rotation)
        laps = term.repeat is act.Repeat.LOOP and last > first
        lap = math.floor((time - first) / (last - first)) if laps else 0
        if lap != run.lap:
            self.graph.jump(self.node)
        run.lap = lap

    def undo(self, run: Run[_Course]) -> None:
        follow(self.graph.pose(self.node), run.memory.position, run.memory.rotation)
        self.graph.jump(self.node)
