"""Where the time bar and the log lie in a paused view. Both drawing and clicks go by this."""

from typing import Any

import bpy

from .log import Log, LogLine
from .screen.marks import Rectangle
from .viewport import Viewport

_LINES = 9
_LOG_WIDTH, _LINE_HEIGHT, _MARGIN = 250, 19, 20  # pixels at scale 1, like all sizes here


class TimeBar:
    """`now` and `end` are ticks."""

    def __init__(self, viewport: Viewport, log: Log, now: int, end: int) -> None:
        preferences: Any = bpy.context.preferences
        self.scale = scale = float(preferences.system.ui_scale)
        self._region, self._end = viewport.region, max(end, 1)
        left, right = viewport.uncovered()
        left, right = left + _MARGIN * scale, right - _MARGIN * scale
        self.bar = Rectangle(left, 42 * scale, max(right, left + 1), 72 * scale)
        top, height = viewport.region.height - 70 * scale, _LINE_HEIGHT * scale
        left = max(right - _LOG_WIDTH * scale, left)
        self.lines = [
            (Rectangle(left, top - (row + 1) * height, right, top - row * height), line)
            for row, line in enumerate(log.around(now, _LINES))
        ]

    def x_of(self, tick: int) -> float:
        return self.bar.left + (self.bar.right - self.bar.left) * tick / self._end

    def tick_at(self, x: int) -> int:
        """Like the next two, this takes the window's pixels."""
        part = (x - self._region.x - self.bar.left) / (self.bar.right - self.bar.left)
        return round(min(max(part, 0), 1) * self._end)

    def holds(self, x: int, y: int) -> bool:
        slack = _MARGIN * self.scale  # so that the very ends are easy to hit
        wider = self.bar._replace(left=self.bar.left - slack, right=self.bar.right + slack)
        return wider.holds(x - self._region.x, y - self._region.y)

    def line_at(self, x: int, y: int) -> LogLine | None:
        place = (x - self._region.x, y - self._region.y)
        return next((line for box, line in self.lines if box.holds(*place)), None)
