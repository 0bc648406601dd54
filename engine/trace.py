"""What a run reports of itself."""

import json
from dataclasses import dataclass

from ..world.inputs import TICKS_PER_SECOND
from ..world.logic.triggers import Event, NotVisible


@dataclass(frozen=True, slots=True)
class TraceEntry:
    """An event, or else a control that a rule issued."""

    tick: int
    name: str
    event: str | None = None
    control: str | None = None
    rule: int | None = None

    @classmethod
    def of(cls, tick: int, event: Event) -> "TraceEntry":
        kind = "Not Visible" if isinstance(event, NotVisible) else type(event).__name__
        return cls(tick, event.trace_name, kind)

    @property
    def time(self) -> float:
        return self.tick / TICKS_PER_SECOND

    def to_json(self) -> str:
        line: dict[str, object] = {"tick": self.tick, "time": self.time}
        if self.event is not None:
            line |= {"event": self.event, "name": self.name}
        else:
            line |= {"control": self.control, "name": self.name, "rule": self.rule}
        return json.dumps(line)
