"""The values that a bake's keys give a property, to tell them from one that the user has set."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import FCurve

from ...world.space.transforms import Array
from ..blender import arrays

CLOSE = 1e-4


@dataclass(frozen=True, eq=False)
class KeyedValue:
    """One property. A bake keys all its curves at the same frames."""

    curves: list[FCurve]
    plays: bool  # False if its track is muted or the like

    @property
    def frames(self) -> list[float]:
        return [float(frame) for frame in _points(self.curves[0])[:, 0]]

    def at(self, frame: float, others: Any) -> Array:
        """The value at a frame. `others` has the numbers that have no curve."""
        value = np.array(others, np.float64, ndmin=1)
        for curve in self.curves:
            value[curve.array_index] = curve.evaluate(frame)
        return value

    def with_keyed_from(self, source: Any, others: Any) -> Any:
        if not isinstance(source, list):
            return source
        keyed = {curve.array_index for curve in self.curves}
        return [(source if index in keyed else others)[index] for index in range(len(source))]

    def gives(self, value: Any, frame: float) -> bool:
        return is_close(self.at(frame, value), value)

    def passes_through(self, value: Any) -> bool:
        """Whether the keys give this value at any time."""
        wanted = np.ravel(value).astype(np.float64)[[c.array_index for c in self.curves]]
        rows = np.column_stack([_points(curve)[:, 1] for curve in self.curves]).astype(np.float64)
        steps = np.diff(rows, axis=0, append=rows[-1:])
        along = ((wanted - rows) * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-30)
        nearest = rows + steps * along.clip(0, 1)[:, None]
        return is_close(nearest[np.abs(nearest - wanted).max(axis=1).argmin()], wanted)


def is_close(first: Any, second: Any) -> bool:
    return bool(np.allclose(first, second, rtol=CLOSE, atol=CLOSE))


def _points(curve: FCurve) -> Any:
    return arrays.floats(curve.keyframe_points, "co", 2)
