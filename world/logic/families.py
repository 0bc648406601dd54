"""The families that kinds belong to, and the fields that several families share."""

from typing import Annotated, ClassVar, TypeAlias

from .terms import Form, Slot, Term


class Controlled(Term):
    """Obeys `play`, `pause` and the other controls."""

    noun: ClassVar[str] = "action, sound or detector"


class Action(Controlled):
    noun: ClassVar[str] = "action"


class Detector(Controlled):
    noun: ClassVar[str] = "detector"


class Sensor(Term):
    """Belongs to a node."""

    noun: ClassVar[str] = "sensor"


class Valued(Term):
    """A name that an expression can use."""

    noun: ClassVar[str] = "variable or condition"


class Expression(Term):
    """Has a number for its value. True is 1 and false is 0."""


class Trigger(Term):
    """What a rule waits for."""


NodeName: TypeAlias = Annotated[str, Slot(Form.NODE, "Object")]
OtherNode: TypeAlias = Annotated[str, Slot(Form.NODE, "Other")]
ControlledName: TypeAlias = Annotated[str, Slot(Form.NAME, "Action", accepts=(Controlled,))]
Measuring: TypeAlias = Annotated[str, Slot(Form.NAME, "Detector", accepts=(Detector,))]
Value: TypeAlias = Annotated[Expression, Slot(Form.TERM, "Value", accepts=(Expression,))]
Seconds: TypeAlias = Annotated[float, Slot(Form.NUMBER, "Seconds", "How long it takes", minimum=0)]
Limit: TypeAlias = Annotated[
    float | None,
    Slot(
        Form.NUMBER,
        "Seconds",
        "Finish after this time",
        minimum=0,
        optional=True,
        switch="Time Limit",
    ),
]
SignalName: TypeAlias = Annotated[str, Slot(Form.WORD, "Signal", "Any word that rules agree on")]
