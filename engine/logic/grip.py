"""Works out how far a pointer has dragged a thing. Its result goes into the run as input."""

from itertools import pairwise

import numpy as np

from ...world.space import transforms as tf
from ...world.space.transforms import Array, Vec3
from ..stage import Stage
from .expressions import Interpreter

_STEPS = 64
_LOOKED_AT = _STEPS // 4  # on each side of where it is, so that a valve does not skip a turn
_STRAIGHT = 0.5  # metres to the right, for an action that does not move the point


class Grip:
    """The way that a grabbed point would go, from the action's start to its end."""

    def __init__(self, stage: Stage, sensor: str, node: int, point: Vec3, right: Vec3) -> None:
        """`point` is on `node`, in the world's axes, and `right` is the view's."""
        action = stage.program.pointer_sensors[sensor].action
        trial = Stage(stage.program)
        trial.state.load(stage.state.frozen())
        trial.graph.note_restored()
        player, own = Interpreter(trial).player, tf.invert(stage.graph.matrix(node)) @ (*point, 1)
        self.fraction = 0.0 if action is None else player.fraction(action)
        points = []
        for step in range(_STEPS + 1):
            if action is not None:
                player.scrub(action, step / _STEPS)
            points.append((trial.graph.matrix(node) @ own)[:3])
        self._way: Array = np.array(points)
        if np.ptp(self._way, axis=0).max() < 1e-3:
            offsets = np.linspace(0, 1, _STEPS + 1) - self.fraction
            self._way = point + np.outer(offsets, right) * _STRAIGHT

    def follow(self, origin: Vec3, direction: Vec3) -> float:
        """The fraction at which the point is nearest to a ray, rounded as input files hold it."""
        along = np.array(direction) / np.linalg.norm(direction)
        offsets = self._way - origin
        across = offsets - np.outer(offsets @ along, along)
        now, found = self.fraction * _STEPS, []
        for step, (start, end) in enumerate(pairwise(across)):
            if abs(step + 0.5 - now) <= _LOOKED_AT:
                way = end - start
                part = min(max(-(start @ way) / max(way @ way, 1e-18), 0.0), 1.0)
                gap = round(float(np.linalg.norm(start + part * way)), 6)
                found.append((gap, abs(step + part - now), step + part))
        self.fraction = round(float(min(found)[2]) / _STEPS, 4)
        return self.fraction
