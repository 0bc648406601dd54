"""Actions that draw at random. The generator is part of a run's state."""

from typing import Annotated

from .actions import Group
from .expressions import Highest, Lowest, Number, VariableName
from .families import Action, Expression
from .terms import Form, ListStyle, Slot, kind


@kind("Random Number", "Pick $target from $low to $high")
class Pick(Action):
    """Draw a whole number, both ends included. A text variable gets its digits"""

    target: VariableName = ""
    low: Lowest = 1.0
    high: Highest = 6.0


@kind("Random Value", "Pick $target from { $choices }")
class PickValue(Action):
    """Give a variable one of several values, at random"""

    target: VariableName = ""
    choices: Annotated[
        tuple[Expression, ...],
        Slot(Form.TERMS, "Values", accepts=(Expression,), style=ListStyle.VALUES, fewest=1),
    ] = (Number(1.0), Number(2.0))


@kind("One at Random", "Pick { [$members] }")
class PickAction(Group):
    """Play one of several actions, at random"""
