"""What happened in a run, as lines for people to read."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from ...world.inputs import TICKS_PER_SECOND

if TYPE_CHECKING:
    from ...engine.trace import TraceEntry

MOST_LINES = 20_000
_LOOK_BACK = 6  # lines among which a repeat is looked for


@dataclass(slots=True)
class LogLine:
    tick: int
    last_tick: int
    what: str  # such as "Touch Bell" or "play Open"
    rule: int | None = None  # that gave this control, or that this event set off
    is_control: bool = False
    count: int = 1

    @property
    def time(self) -> float:
        return self.tick / TICKS_PER_SECOND

    @property
    def text(self) -> str:
        said = f"rule {self.rule}: {self.what}" if self.is_control else self.what
        return f"{said} ({self.count})" if self.count > 1 else said


class Log(deque[LogLine]):
    def __init__(self) -> None:
        super().__init__(maxlen=MOST_LINES)
        self._latest = LogLine(-1, -1, "")

    def add(self, entry: "TraceEntry") -> None:
        """What comes on every tick is counted on its line, so that the rest stays in sight."""
        what = f"{entry.control or entry.event} {entry.name}".strip()
        if self._latest.rule is None and self._latest.last_tick == entry.tick:
            self._latest.rule = entry.rule  # a rule's controls come straight after its event
        for line in islice(reversed(self), _LOOK_BACK):
            is_same = line.what == what and entry.rule in (None, line.rule)
            if is_same and entry.tick - line.last_tick <= 1:
                line.count, line.last_tick = line.count + 1, entry.tick
                break
        else:
            line = LogLine(entry.tick, entry.tick, what, entry.rule, entry.control is not None)
            self.append(line)
        self._latest = line

    def forget_after(self, tick: int) -> None:
        while self and self[-1].tick > tick:
            self.pop()
        for line in self:
            if line.last_tick > tick:
                part = (tick - line.tick + 1) / (line.last_tick - line.tick + 1)
                line.count, line.last_tick = round(line.count * part), tick

    def around(self, tick: int, count: int) -> list[LogLine]:
        """The lines that lead up to a moment, and a few of those after it."""
        past = bisect_right(self, tick, key=lambda line: line.tick)
        first = max(min(past + count // 3, len(self)) - count, 0)
        return [self[index] for index in range(first, min(first + count, len(self)))]
