"""The runs of actions that follow a path, as OpenSceneGraph's AnimationPathCallback does."""

import math

import numpy as np

from ...world.inputs import TICKS_PER_SECOND, ticks
from ...world.logic import actions as act
from ...world.passes.axes import change_of_axes, own_change
from ...world.paths import AnimationPath
from ...world.space import transforms as tf
from ...world.space.shapes import Camera, Curve, Light
from ...world.space.transforms import Array, Quat
from ..stage import Stage
from .runs import Run, runs

_Follow = act.Follow | act.FollowCurve | act.FollowLine


def _times(term: _Follow, stage: Stage) -> tuple[float, float]:
    if isinstance(term, act.Follow):
        path = stage.world.resources[term.file].path
        assert path is not None
        return path.times[0], path.times[-1]
    return 0.0, term.seconds


@runs(act.Follow, act.FollowCurve, act.FollowLine)
class FollowRun(Run[_Follow]):
    @classmethod
    def period_of(cls, term: _Follow, stage: Stage) -> int | None:
        first, last = _times(term, stage)
        if not term.speed:
            return None
        if term.repeat is not act.Repeat.ONCE:
            return ticks((last - first) / abs(term.speed))
        return ticks((last if term.speed > 0 else first) / term.speed + term.offset)

    def begin(self) -> None:
        pose, term = self.graph.pose(self.node), self.term
        self.before = (pose.followed, pose.anchor)
        self.change: Array | None = None
        self.lap: int | None = None
        if isinstance(term, act.Follow):
            path = self.stage.world.resources[term.file].path
            assert path is not None
            self.path = path
            self.change = change_of_axes("y", "z") if term.up is act.UpAxis.Y else None
        elif isinstance(term, act.FollowLine):
            times = (0.0, max(term.seconds, 1e-9))
            self.path = AnimationPath(times, (term.start, term.end), (pose.anchor, pose.anchor))
        else:
            self.path = self.along_curve(term)

    def along_curve(self, term: act.FollowCurve) -> AnimationPath:
        graph, other = self.graph, self.graph.index[term.other]
        curve = graph.shapes[other]
        assert isinstance(curve, Curve)
        into_parent = tf.invert(graph.frame(self.node)) @ graph.matrix(other)
        points = tf.transform_points(into_parent, np.array(curve.points))
        points = points[np.r_[True, np.linalg.norm(np.diff(points, axis=0), axis=1) > 1e-9]]
        if len(points) == 1:
            return AnimationPath((0.0,), (tf.vec3(points[0]),), (self.before[1],))
        lengths = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
        times = lengths / lengths[-1] * max(term.seconds, 1e-9)
        lens = isinstance(graph.shapes[self.node], Camera | Light)
        rotations = tuple(_facing(tangent, lens) for tangent in np.gradient(points, axis=0))
        return AnimationPath(tuple(times.tolist()), tuple(map(tf.vec3, points)), rotations)

    def seek(self) -> None:
        term, (first, last) = self.term, (self.path.times[0], self.path.times[-1])
        time = (self.elapsed / TICKS_PER_SECOND - term.offset) * term.speed
        if self.elapsed == self.duration:  # whole ticks may fall a little short of the end
            time = math.copysign(math.inf, term.speed)
        position, rotation = self.path.sample(time, term.repeat)
        matrix = tf.compose(position, tf.normalized(rotation))
        if term.inverse:
            matrix = tf.invert(matrix)
        if self.change is not None:
            matrix = self.change @ matrix @ own_change(self.graph.shapes[self.node], self.change).T
        pose = self.graph.pose(self.node)
        position, rotation, _ = tf.decompose(matrix)
        pivot = tf.rotate(rotation, tf.times(term.pivot, pose.scale))
        pose.follow(tf.subtract(position, pivot), rotation)
        laps = term.repeat is act.Repeat.LOOP and last > first
        lap = math.floor((time - first) / (last - first)) if laps else 0
        if lap != self.lap:
            self.graph.jump(self.node)
        self.lap = lap

    def undo(self) -> None:
        self.graph.pose(self.node).follow(*self.before)
        self.graph.jump(self.node)


def _facing(tangent: Array, lens: bool) -> Quat:
    """Upright, with the node's front, or a camera's view, along the tangent."""
    x, y, z = tangent.tolist()
    heading, climb = math.degrees(math.atan2(-x, y)), math.degrees(math.atan2(z, math.hypot(x, y)))
    if lens:
        return tf.multiply(tf.turn((0, 0, 1), heading), tf.turn((1, 0, 0), 90 + climb))
    return tf.multiply(tf.turn((0, 0, 1), heading + 180), tf.turn((1, 0, 0), -climb))
