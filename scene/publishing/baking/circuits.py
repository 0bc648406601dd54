"""Groups the lamps that stay in place but are switched, dimmed or coloured during a visit.

Each group's bounced light is baked by itself, and the page scales it by what the group gives now.
"""

from typing import Any, NamedTuple

import numpy as np

from ....world.space.transforms import Array
from ..reading.drawables import Drawable
from ..scratch.scene import ScratchScene
from ..shading.lights import emitted

MOST_CIRCUITS = 3  # scenery/shaders/ambient.js has the same
_USUAL_WATTS, _USUAL_SUN = 100, 1  # for a lamp that is dark at first


class Circuit(NamedTuple):
    lamps: list[Drawable]
    lights: list[Any]  # for each lamp, a white copy of its light that is on

    def emitted(self, unit: float) -> Array:
        """By all of its lights together."""
        pairs = zip(self.lights, self.lamps, strict=True)
        return np.asarray(sum(emitted(light, unit) * len(lamp.matrices) for light, lamp in pairs))


def as_circuits(scratch: ScratchScene, lamps: list[Drawable]) -> list[Circuit]:
    """A lamp has one to itself if it can. Else the nearest ones share."""
    groups = [[lamp] for lamp in lamps]
    while len(groups) > MOST_CIRCUITS:
        middles = np.array([np.mean([m.in_world[0, :3, 3] for m in g], axis=0) for g in groups])
        apart = np.linalg.norm(middles - middles[:, None], axis=2)
        np.fill_diagonal(apart, np.inf)
        first, second = sorted(divmod(int(apart.argmin()), len(groups)))
        groups[first] += groups.pop(second)
    return [Circuit(group, [_white(scratch, m.content.data) for m in group]) for group in groups]


def _white(scratch: ScratchScene, light: Any) -> Any:
    copy = scratch.copy(light)
    copy.color = (1, 1, 1)
    if copy.energy <= 0:
        copy.energy = _USUAL_SUN if copy.type == "SUN" else _USUAL_WATTS
    return copy
