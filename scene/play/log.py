"""What happened in a run, as lines for people to read."""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...world.inputs import TICKS_PER_SECOND

if TYPE_CHECKING:
    from ...engine.trace import TraceEntry

MOST_LINES = 20_000


@dataclass(slots=True)
class LogLine:
    tick: int
    last_tick: int
    what: str  # such as "Touch Bell" or "play Open"
    rule: int | None = None  # that gave this control, or that this event set off
    is_control: bool = False
    count: int = 1
    rule_title: str = ""

    @property
    def time(self) -> float:
        return self.tick / TICKS_PER_SECOND

    def until(self, tick: int) -> tuple[int, int]:
        """How often it had come by a tick, and when last. Its repeats are evenly spaced."""
        if tick >= self.last_tick or self.count == 1:
            return self.count, self.last_tick
        step = (self.last_tick - self.tick) / (self.count - 1)
        repeats = int((tick - self.tick) / step + 1e-9) if step else self.count - 1
        return repeats + 1, self.tick + round(repeats * step)

    @property
    def text(self) -> str:
        title = self.rule_title or f"rule {self.rule}"
        said = f"{title}: {self.what}" if self.is_control else self.what
        return f"{said} ({self.count})" if self.count > 1 else said


class Log(deque[LogLine]):
    def __init__(self) -> None:
        super().__init__(maxlen=MOST_LINES)
        self.rule_titles: dict[int, str] = {}  # by the engine's number
        self._latest = LogLine(-1, -1, "")
        self._newest: dict[tuple[str, int | None], LogLine] = {}  # by what, and a control's rule
        self._beats: set[int] = set()  # when each `Every` of this tick last came

    def add(self, entry: "TraceEntry") -> None:
        """What comes on every tick, or with every `Every`, is counted on one line."""
        what = f"{entry.control or entry.event} {entry.name}".strip()
        if self._latest.last_tick != entry.tick:
            self._beats.clear()
        elif self._latest.rule is None:
            self._latest.rule = entry.rule  # a rule's controls come straight after its event
        line = self._newest.get((what, entry.rule))
        if line and entry.event == "Every":
            self._beats.add(line.last_tick)
        is_kept = line and line.tick >= self[0].tick
        if line and is_kept and (entry.tick - line.last_tick <= 1 or line.last_tick in self._beats):
            line.count, line.last_tick = line.count + 1, entry.tick
        else:
            line = LogLine(entry.tick, entry.tick, what, entry.rule, entry.control is not None)
            line.rule_title = self.rule_titles.get(entry.rule or 0, "")
            self.append(line)
        self._latest = self._newest[what, entry.rule] = line

    def forget_after(self, tick: int) -> None:
        while self and self[-1].tick > tick:
            self.pop()
        for line in self:
            if line.last_tick > tick:
                line.count, line.last_tick = line.until(tick)
        self._newest = {(line.what, line.rule if line.is_control else None): line for line in self}

    def around(self, tick: int, count: int) -> list[LogLine]:
        """The lines that lead up to a moment, and a few of those after it."""
        past = bisect_right(self, tick, key=lambda line: line.tick)
        first = max(min(past + count // 3, len(self)) - count, 0)
        return [self[index] for index in range(first, min(first + count, len(self)))]
