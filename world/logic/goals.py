"""What a visitor is meant to achieve, and the action that helps with it."""

from typing import Annotated, ClassVar

from .expressions import Condition
from .families import Action, Seconds
from .terms import Form, Slot, kind


@kind("Goal", "Goal $value")
class Goal(Condition):
    """A condition that the visitor is meant to bring about. Check looks for the way to it"""

    noun: ClassVar[str] = "goal"


@kind("Hint", "Hint [toward $target] [For $seconds sec]")
class Hint(Action):
    """Say the next thing to do on the way to a goal, and light it up"""

    target: Annotated[
        str, Slot(Form.NAME, "Goal", "If not the first", accepts=(Goal,), optional=True)
    ] = ""
    seconds: Seconds = 5.0
