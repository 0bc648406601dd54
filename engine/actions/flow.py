"""The runs of actions that steer the logic itself."""

import math

from ...world.logic import actions as act
from ...world.logic.triggers import Signal
from ..limits import too_large
from ..state import Run
from .runs import Runner, runs

runs(act.Timer, act.Wait)(Runner)


@runs(act.Send)
class SendRunner(Runner[act.Send, None]):
    def seek(self, run: Run[None]) -> None:
        self.stage.raise_event(Signal(self.term.signal))


@runs(act.Set)
class SetRunner(Runner[act.Set, tuple[float, float]]):
    """Remembers the value before and after it."""

    def seek(self, run: Run[tuple[float, float]]) -> None:
        variable = self.program.variable_numbers[self.term.target]
        run.memory = (self.state.variables[variable], self.evaluate(self.term.value))
        self.stage.assign(variable, run.memory[1])

    def undo(self, run: Run[tuple[float, float]]) -> None:
        variable, (before, after) = self.program.variable_numbers[self.term.target], run.memory
        value = before + (self.state.variables[variable] - after)
        if not math.isfinite(value):
            raise too_large("value", self.term.target)
        self.stage.assign(variable, value)


@runs(act.Restart)
class RestartRunner(Runner[act.Restart, None]):
    def seek(self, run: Run[None]) -> None:
        numbers = self.program.variable_numbers
        self.state.restart = tuple(numbers[kept.target] for kept in self.term.keep)
