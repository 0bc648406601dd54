"""Plays a run and keeps what rewinding and continuing need: its history, log and course."""

from collections.abc import Sequence
from dataclasses import replace

from ...engine.engine import Engine
from ...engine.trace import TraceEntry
from ...world.inputs import Click, Input
from ...world.logic.triggers import Started
from .course import Course, first_other_event, tell
from .current import Record
from .history import History


class Recorder:
    def __init__(self, engine: Engine, record: Record) -> None:
        self.engine, self.record, self.history = engine, record, History(engine)
        engine.listener = self._log

    def step(self, deeds: Sequence[Input]) -> None:
        engine, record = self.engine, self.record
        if self.history.is_rewound and record.course is not None:
            record.log.forget_after(engine.tick)
            record.course.forget_after(engine.tick)
        self.history.step(deeds)
        record.course = record.course or Course(engine.view)
        record.course.note(engine.tick, engine.view)

    def compare_with(self, old: Record) -> None:
        """Note in the record where this run has first differed from an earlier one."""
        record, end = self.record, self.engine.tick
        if old.course is not None and record.course is not None:
            record.course.note(end, self.engine.view, is_last=True)
            differences = [
                *self._first_lost_click(old),
                *record.course.first_difference(old.course),
                *first_other_event(record.log, old.events, end),
            ]
            record.differences = tell(differences, end)

    def _first_lost_click(self, old: Record) -> list[tuple[int, str]]:
        sensors = self.engine.program.touch_sensors.keys() | self.engine.program.part_numbers
        return [
            (entry.tick, f"there is no sensor '{entry.input.sensor}' now to take your click")
            for entry in old.entries
            if isinstance(entry.input, Click) and entry.input.sensor not in sensors
        ][:1]

    def close(self) -> None:
        """Complete the record, and shut the run down. That is logged only at its very end."""
        record, engine = self.record, self.engine
        record.entries, record.end = self.history.entries(), self.history.end
        record.moment, record.events = engine.tick, [replace(line) for line in record.log]
        if record.course is not None and not record.error:
            record.course.note(engine.tick, engine.view, is_last=True)
            if self.history.is_rewound:
                engine.listener = None
            engine.finish()

    def _log(self, entry: TraceEntry) -> None:
        # Unless a rule waits for it, `Started` says no more than the control before it.
        if entry.event != "Started" or Started(entry.name) in self.engine.program.listeners:
            self.record.log.add(entry)
