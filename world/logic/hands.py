"""What the visitor carries."""

from typing import Annotated

from .effects import Effect, changes
from .families import Action, Expression, Image, NodeName
from .terms import Form, Slot, kind

_IN_AND_OUT_OF_HAND = Effect.PARENT | Effect.POSE | Effect.PRESENCE


@changes(node=_IN_AND_OUT_OF_HAND)
@kind("Carry", "Carry $node [as $text] [image $image]")
class Carry(Action):
    """Put an object into the visitor's bar of things. A body is held in view while it is chosen"""

    node: NodeName = ""
    text: Annotated[str, Slot(Form.TEXT, "Label", "If not the object's name")] = ""
    image: Image = ""


@changes(node=_IN_AND_OUT_OF_HAND)
@kind("Drop", "Drop $node [at $other]")
class Drop(Action):
    """Put a carried object down in front of the visitor, or where another object is"""

    node: NodeName = ""
    other: Annotated[str, Slot(Form.NODE, "At", optional=True)] = ""


@changes(node=_IN_AND_OUT_OF_HAND | Effect.VELOCITY)
@kind("Throw", "Throw $node [speed $pace]")
class Throw(Action):
    """Throw a carried body the way that the visitor looks"""

    node: NodeName = ""
    pace: Annotated[float, Slot(Form.NUMBER, "Speed", minimum=0, unit="VELOCITY")] = 6.0


@kind("Carrying", "carrying $node")
class Carrying(Expression):
    """Whether the visitor carries an object"""

    node: NodeName = ""
