"""The families that kinds belong to, and the fields that several families share."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Self, TypeAlias

from .terms import FieldChange, Form, ListStyle, Slot, Term, kind, slots


class Expression(Term):
    """Has a number or a text for its value. True is 1 and false is 0."""


Computed: TypeAlias = Annotated[Expression, Slot(Form.TERM, "Value", accepts=(Expression,))]
NUMERIC = (Form.NUMBER, Form.VECTOR, Form.SIZE, Form.COLOR)


@kind("Formula")
class Formula(Term):
    """An expression that stands for one of an action's numbers, and is read when it is played"""

    stands_for: Annotated[str, Slot(Form.TEXT, "Field")] = ""
    part: Annotated[int, Slot(Form.COUNT, "Part", "Which of a vector's three")] = 0
    value: Computed = Expression()
    negated: Annotated[bool, Slot(Form.FLAG, "Negated")] = False


@dataclass(frozen=True)
class Computable(Term):
    """Any of its numbers may be a formula. The field's own number then means nothing."""

    formulas: Annotated[
        tuple[Formula, ...],
        Slot(Form.TERMS, "Formulas", accepts=(Formula,), style=ListStyle.FORMULAS),
    ] = field(default=(), kw_only=True)

    def filled(self, numbers: Iterable[float]) -> Self:
        """With a number in the place of each formula."""
        changed: dict[str, Any] = {"formulas": ()}
        for formula, number in zip(self.formulas, numbers, strict=True):
            name, part = formula.stands_for, formula.part
            if slots(self)[name].form is Form.NUMBER:
                changed[name] = number
            else:
                old = changed.get(name) or getattr(self, name) or (0.0, 0.0, 0.0)
                changed[name] = (*old[:part], number, *old[part + 1 :])
        return replace(self, **changed)

    def after_rewrite(self, change: FieldChange) -> Self:
        """A formula goes where a change of axes takes its part. Its lengths are always metres."""

        def turned(formula: Formula) -> Formula:
            slot = slots(self)[formula.stands_for]
            if slot.form is Form.NUMBER:
                return formula
            way = change(self, slot, tuple(float(part == formula.part) for part in range(3)))
            part = max(range(3), key=lambda part: abs(way[part]))
            return replace(formula, part=part, negated=formula.negated != (way[part] < 0))

        return replace(self, formulas=tuple(map(turned, self.formulas))) if self.formulas else self


class Controlled(Term):
    """Obeys `play`, `pause` and the other controls."""

    noun: ClassVar[str] = "action, sound or detector"


class Action(Controlled, Computable):
    noun: ClassVar[str] = "action"


class Detector(Controlled, Computable):
    noun: ClassVar[str] = "detector"


class Sensor(Computable):
    """Belongs to a node. As in a detector, its formulas can read only a behaviour's settings."""

    noun: ClassVar[str] = "sensor"


class Valued(Term):
    """A name that an expression can use."""

    noun: ClassVar[str] = "variable or condition"


class Trigger(Term):
    """What a rule waits for."""


NodeName: TypeAlias = Annotated[str, Slot(Form.NODE, "Object")]
OtherNode: TypeAlias = Annotated[str, Slot(Form.NODE, "Other")]
ControlledName: TypeAlias = Annotated[str, Slot(Form.NAME, "Action", accepts=(Controlled,))]
Measuring: TypeAlias = Annotated[str, Slot(Form.NAME, "Detector", accepts=(Detector,))]
Image: TypeAlias = Annotated[str, Slot(Form.FILE, "Image", "A PNG, JPEG or WebP", optional=True)]
KeyName: TypeAlias = Annotated[str, Slot(Form.WORD, "Key", "Such as E, 1 or SPACE")]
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
