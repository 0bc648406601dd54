"""Animation paths, sampled as OpenSceneGraph 3.6 samples them."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from .logic.actions import Repeat
from .space import transforms as tf
from .space.transforms import Array, Quat, Vec3


@dataclass(frozen=True, slots=True)
class AnimationPath:
    """At least one point, with strictly rising times."""

    times: tuple[float, ...]
    positions: tuple[Vec3, ...]
    rotations: tuple[Quat, ...]

    @classmethod
    def of(cls, times: Array, positions: Array, rotations: Array) -> "AnimationPath":
        """From points in any order. Of two at one time, the later counts."""
        kept = len(times) - 1 - np.unique(times[::-1], return_index=True)[1]
        return cls(
            tuple(times[kept].tolist()),
            tuple(map(tuple, positions[kept].tolist())),
            tuple(map(tuple, rotations[kept].tolist())),
        )

    @classmethod
    def along(cls, points: Array, seconds: float, lens: bool, rotation: Quat) -> "AnimationPath":
        """At an even speed, facing the way. A curve of no length leaves `rotation` as it is."""
        points = without_repeats(points)
        if len(points) == 1:
            return cls((0.0,), (tf.vec3(points[0]),), (rotation,))
        lengths = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
        times = lengths / lengths[-1] * max(seconds, 1e-9)
        rotations = tuple(_facing(tangent, lens) for tangent in np.gradient(points, axis=0))
        return cls(tuple(times.tolist()), tuple(map(tf.vec3, points)), rotations)

    def sample(self, time: float, repeat: Repeat) -> tuple[Vec3, Quat]:
        """The pose at `time`. As in OpenSceneGraph, the rotation is not normalised."""
        first, period = self.times[0], self.times[-1] - self.times[0]
        if period and repeat is not Repeat.ONCE:
            cycles = (time - first) / (period * 2 if repeat is Repeat.SWING else period)
            part = cycles % 1 if math.isfinite(cycles) else 0.0
            time = first + period * (2 * min(part, 1 - part) if repeat is Repeat.SWING else part)
        after = bisect_left(self.times, time)
        if after in (0, len(self.times)):
            end = 0 if after == 0 else -1
            return self.positions[end], self.rotations[end]
        before = after - 1
        fraction = (time - self.times[before]) / (self.times[after] - self.times[before])
        step = tf.subtract(self.positions[after], self.positions[before])
        return (
            tf.add(self.positions[before], tf.scaled(step, fraction)),
            tf.slerp(self.rotations[before], self.rotations[after], fraction),
        )


def without_repeats(points: Array) -> Array:
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return np.compress(np.r_[True, steps > 1e-9], points, axis=0)


def _facing(tangent: Array, lens: bool) -> Quat:
    """Upright, with the node's front, or a camera's view, along the tangent."""
    x, y, z = tangent.tolist()
    heading, climb = math.degrees(math.atan2(-x, y)), math.degrees(math.atan2(z, math.hypot(x, y)))
    if lens:
        return tf.multiply(tf.turn((0, 0, 1), heading), tf.turn((1, 0, 0), 90 + climb))
    return tf.multiply(tf.turn((0, 0, 1), heading + 180), tf.turn((1, 0, 0), -climb))
