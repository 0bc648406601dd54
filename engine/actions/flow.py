"""The runs of actions that steer the logic itself."""

import math
from functools import cached_property

from ...world.logic import actions as act
from ...world.logic.terms import Form, first_name
from ...world.logic.triggers import Signal
from ...world.logic.values import Value
from ..limits import too_large
from ..state import Run
from .runs import Runner, T, runs

runs(act.Timer, act.Wait)(Runner)


@runs(act.Send)
class SendRunner(Runner[act.Send, None]):
    def seek(self, run: Run[None]) -> None:
        self.stage.raise_event(Signal(self.term.signal))


class Assigning(Runner[T, tuple[Value, Value]]):
    """Gives its variable a value, and remembers the one before and the one after."""

    @cached_property
    def variable(self) -> int:
        return self.program.variable_numbers[first_name(self.term, Form.NAME)]

    def value(self) -> Value:
        raise NotImplementedError

    def seek(self, run: Run[tuple[Value, Value]]) -> None:
        variable = self.variable
        run.memory = (self.state.variables[variable], self.value())
        self.stage.assign(variable, run.memory[1])

    def undo(self, run: Run[tuple[Value, Value]]) -> None:
        """A number keeps what others have added to it since."""
        variable, (value, after) = self.variable, run.memory
        if not isinstance(value, str):
            value += float(self.state.variables[variable]) - float(after)
            if not math.isfinite(value):
                raise too_large("value", self.program.variables[variable].name)
        self.stage.assign(variable, value)


@runs(act.Set)
class SetRunner(Assigning[act.Set]):
    def value(self) -> Value:
        return self.evaluate.value(self.term.value)


@runs(act.Restart)
class RestartRunner(Runner[act.Restart, None]):
    def seek(self, run: Run[None]) -> None:
        numbers = self.program.variable_numbers
        self.state.restart = tuple(numbers[kept.target] for kept in self.term.keep)
