"""Raises `Becomes` when a condition that a rule waits for turns true."""

from ...world.diagnostics import RunError
from ...world.logic.triggers import Becomes
from .expressions import Interpreter


class Conditions:
    """One that reads only variables is looked at only after they were assigned."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._value_of, self._stage = interpreter, interpreter.stage
        entries = self._entries = interpreter.program.conditions
        self._restless = [number for number, found in enumerate(entries) if found.is_restless]

    def check(self) -> None:
        state = self._stage.state
        due = sorted(state.due_conditions.union(self._restless))
        state.due_conditions.clear()
        for number in due:
            entry = self._entries[number]
            try:
                holds = self._value_of(entry.value) != 0
            except RunError as error:
                raise error.at(entry.where) from None
            if holds and number not in state.true_conditions:
                self._stage.raise_event(Becomes(entry.name))
            (state.true_conditions.add if holds else state.true_conditions.discard)(number)
