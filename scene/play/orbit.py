"""Lets the visitor go round what a `View` orbits, and flies on from there.

Like the user's own view in Orbit mode, this is only a way of looking: the run does not hear of it.
"""

import math
from collections.abc import Hashable

from mathutils import Matrix, Quaternion, Vector

from ...engine.view import RunView

_STEEPEST, _CLOSEST = 89.0, 0.05  # degrees and metres


class Orbiter:
    """Its matrices are cameras', in metres."""

    def __init__(self, view: RunView) -> None:
        self.view = view
        self._around, self._rise, self._zoom = 0.0, 0.0, 1.0
        self._flight: Hashable = None
        self._given: Matrix | None = None  # the run's own last view
        self._departure: tuple[Matrix, Matrix | None] | None = None  # the seen and the run's

    def turn(self, left: float, up: float) -> None:
        """In degrees, as the mouse would turn a walker."""
        if self.view.orbit() is not None:
            self._around, self._rise = self._around + left, self._rise - up

    def zoom(self, factor: float) -> None:
        if self.view.orbit() is not None:
            self._zoom *= factor

    def eye(self, seen: Matrix) -> Matrix | None:
        """Where to look from now, after `seen`. None leaves the view to the user."""
        view, (_, _, progress, action) = self.view, self.view.viewpoint
        given = None if (eye := view.eye()) is None else Matrix(eye.tolist())
        now = None if action is None else view.progress(action)
        is_waiting = now and now.period and not now.elapsed  # a flight first moves in the next tick
        if (flight := now and (action, now.run, now.backward)) != self._flight and not is_waiting:
            self._flight, self._departure = flight, (seen, self._given)
            self._around, self._rise, self._zoom = 0.0, 0.0, 1.0
        self._given = given
        if given is None or now is None or self._departure is None:
            return given
        if view.orbit() is not None and not now.backward:
            return self._orbited(given)
        start, own = self._departure
        left = min(max(progress if now.backward else 1 - progress, 0.0), 1.0)
        if own is None:
            return given.lerp(start, left)
        turn = Quaternion().slerp(start.to_quaternion() @ own.to_quaternion().inverted(), left)
        place = given.translation + (start.translation - own.translation) * left
        return Matrix.LocRotScale(place, turn @ given.to_quaternion(), None)

    def _orbited(self, given: Matrix) -> Matrix:
        """A camera that stands beyond the limits stays there, and may only come nearer to them."""
        term = self.view.orbit()
        assert term is not None
        center = Vector(self.view.position(self.view.program.node_numbers[term.other]))
        out = given.translation - center
        distance, level = out.length, math.hypot(out.x, out.y)
        if distance < 1e-6:
            return given
        tilt = math.degrees(math.atan2(out.z, level))
        lowest, highest = max(term.lowest, -_STEEPEST), min(term.highest, _STEEPEST)
        self._rise = min(max(self._rise, min(lowest - tilt, 0)), max(highest - tilt, 0))
        nearest, farthest = max(term.nearest, _CLOSEST), term.farthest or math.inf
        self._zoom = min(max(self._zoom, min(nearest / distance, 1)), max(farthest / distance, 1))
        hinge = Vector((out.y, -out.x, 0)) if level > 1e-6 else -given.col[0].to_3d()
        turn = Quaternion((0, 0, 1), math.radians(self._around))
        turn @= Quaternion(hinge, math.radians(self._rise))
        place = center + turn @ out * self._zoom
        return Matrix.LocRotScale(place, turn @ given.to_quaternion(), None)
