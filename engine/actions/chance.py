"""The runs of actions that draw at random."""

import math

from ...world.diagnostics import RunError
from ...world.logic import chance
from ...world.logic.values import Value, show_number
from .flow import Assigning
from .runs import runs


@runs(chance.Pick)
class PickRunner(Assigning[chance.Pick]):
    def value(self) -> Value:
        low, high = math.ceil(self.term.low - 1e-9), math.floor(self.term.high + 1e-9)
        if high < low:
            raise RunError(f"there is no whole number from {low} to {high}")
        number = float(low + self.stage.draw(high - low + 1))
        is_text = isinstance(self.state.variables[self.variable], str)
        return show_number(number) if is_text else number


@runs(chance.PickValue)
class PickValueRunner(Assigning[chance.PickValue]):
    def value(self) -> Value:
        return self.evaluate.value(self.term.choices[self.stage.draw(len(self.term.choices))])
