"""Proximity and visibility sensors: boxes that watch the avatar's eye and the view."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...world.logic.sensors import VisibilitySensor
from ...world.logic.triggers import Enter, Exit, NotVisible, Visible
from ...world.space import transforms as tf
from ...world.space.tessellation import BOX_FACES, CORNERS
from ...world.space.transforms import Array
from ..stage import Stage

# The view's shape is fixed, so that a run does not depend on the size of a window.
VIEW_ASPECT = 16 / 9


class Zones:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        zones = self.zones = stage.program.zones
        self._nodes = np.array([zone.node for zone in zones], np.intp)
        self._sees = np.array([isinstance(zone.term, VisibilitySensor) for zone in zones], bool)
        self._centers = np.array([zone.term.center for zone in zones]).reshape(-1, 3)
        self._sizes = np.array([zone.term.size for zone in zones]).reshape(-1, 3)
        self._checked: object = None  # what the last check depended on

    def check(self) -> None:
        if not self.zones:
            return
        graph = self.stage.graph
        graph.refresh()
        state = self.stage.state
        if self._checked == (now := (graph.version, state.viewpoint, state.standing)):
            return
        self._checked = now
        inside = np.zeros(len(self.zones), bool)
        if self.stage.has_avatar and not self._sees.all():
            inside[~self._sees] = self._around_eye(~self._sees)
        if self._sees.any() and (view := self.stage.view()) is not None:
            inside[self._sees] = self._in_view(self._sees, view)
        inside &= graph.shown[self._nodes]
        for number in np.flatnonzero(inside != self.stage.state.inside).tolist():
            zone = self.zones[number]
            kinds = (NotVisible, Visible) if self._sees[number] else (Exit, Enter)
            self.stage.raise_event(kinds[int(inside[number])](zone.name), zone.order)
        self.stage.state.inside[:] = inside

    def _around_eye(self, which: NDArray[np.bool_]) -> Array:
        graph = self.stage.graph
        eyes = tf.invert(graph.world[self._nodes[which]]) @ graph.world[graph.program.avatar, :, 3]
        offsets = np.abs(eyes[:, :3] - self._centers[which])
        return np.asarray((offsets <= self._sizes[which] / 2 + 1e-9).all(axis=1))

    def _in_view(self, which: NDArray[np.bool_], view: Array) -> list[bool]:
        tall = math.tan(math.radians(self.stage.lens().angle) / 2)
        wide = tall * VIEW_ASPECT
        # The inward normals of the four planes through the eye that bound the view.
        planes = np.array([[1, 0, -wide], [-1, 0, -wide], [0, 1, -tall], [0, -1, -tall]])
        matrices = tf.invert(view) @ self.stage.graph.world[self._nodes[which]]
        corners = self._centers[which, None] + CORNERS * self._sizes[which, None]
        seen = corners @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        depths = seen @ planes.T  # boxes x corners x planes
        certain = (depths >= 0).all(axis=2).any(axis=1)
        possible = (depths >= 0).any(axis=1).all(axis=1)
        return [
            bool(sure or (maybe and any(_survives(box[list(face)]) for face in BOX_FACES)))
            for box, sure, maybe in zip(depths, certain, possible, strict=True)
        ]


def _survives(polygon: Array) -> bool:
    """Whether anything is left of a face, given as its corners' depths, once each plane cut it."""
    points = list(polygon)
    for plane in range(polygon.shape[1]):
        kept = []
        for a, b in pairwise([*points, *points[:1]]):
            if a[plane] >= 0:
                kept.append(a)
            if (a[plane] >= 0) != (b[plane] >= 0):
                kept.append(a + (b - a) * a[plane] / (a[plane] - b[plane]))
        points = kept
    return bool(points)
