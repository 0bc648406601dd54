"""How a kind of sensor, action, event or expression is declared.

A kind is a frozen dataclass with a line of syntax, and each of its fields says what form it has.
The grammar, the printer, the checker, the stored properties, the panel and the reference all read
that one declaration.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from enum import Enum, StrEnum, auto
from typing import (
    Any,
    ClassVar,
    Literal,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    dataclass_transform,
    get_type_hints,
)


class Form(Enum):
    NODE = auto()  # a node's name
    NAME = auto()  # the name of a sensor, detector, action, variable or condition
    NUMBER = auto()
    COUNT = auto()
    VECTOR = auto()
    SIZE = auto()  # three lengths or factors along the node's own axes
    COLOR = auto()
    FLAG = auto()
    CHOICE = auto()
    WORD = auto()  # a key or a signal
    FILE = auto()
    TEXT = auto()
    CLIP = auto()  # a Blender Action's name
    MATERIAL = auto()  # a Blender material's name
    COLLECTION = auto()  # a collection's name
    BEHAVIOUR = auto()  # the name of a definition for `Self`
    JOINT = auto()
    TERM = auto()
    TERMS = auto()


class ListStyle(Enum):
    """How a list of terms is written."""

    MEMBERS = auto()  # as in a group: `Open (Hide Door)`
    NAMES = auto()  # `score lives`; each part is of one kind, whose only field is a name
    MESSAGE = auto()  # `"Score: {score}"`
    VALUES = auto()  # `1, "two", n + 1`
    PARTS = auto()  # each is of one kind, in its own syntax: `"Yes" Go "No" Bye`
    GIVEN = auto()  # `angle 90 key Key`
    FORMULAS = auto()  # each in parentheses, in the place of the number that it stands for


@dataclass(frozen=True, slots=True)
class Slot:
    """What a field holds. Fields of one name have one form in every kind."""

    form: Form
    label: str
    tip: str = ""
    # NAME: the kinds that it may name. TERM and TERMS: the kinds that it may hold.
    accepts: tuple[type["Term"], ...] = ()
    choices: type[StrEnum] | None = None
    style: ListStyle = ListStyle.MEMBERS  # TERMS
    fewest: int = 0  # TERMS: how many parts it needs
    # VECTOR: whose axes it is in. "parent" becomes "own" where the term has `local` set.
    axes: Literal["parent", "own"] = "parent"
    axes_of: str = ""  # VECTOR: the field with the node that `axes` means, if not the subject
    is_point: bool = False  # VECTOR: a place, not a direction
    # Blender's name for its unit, if that has a length in it and so follows a scene's Unit Scale.
    unit: Literal["", "LENGTH", "VELOCITY", "ACCELERATION"] = ""
    minimum: float | None = None
    maximum: float | None = None
    optional: bool = False  # may be None, or an empty name
    switch: str = ""  # the label of the checkbox that turns an optional number or vector on
    # NUMBER: the kind was released without it. Stored rows then lack it, and must read as its
    # default, and not as 0.
    came_later: bool = False
    shown_if: tuple[str, StrEnum] | None = None  # in the panel: another field, and its choice


@dataclass(frozen=True)
class Term:
    """Anything that the language can say, other than the spatial graph."""

    # Words, `$field`, `[optional parts]`, `@` for a sensor's name and `~` for the thesis's
    # `WithLaw [ ... ]`. Empty where the grammar file spells the kind out.
    syntax: ClassVar[str] = ""
    label: ClassVar[str] = ""
    written_as: ClassVar[str] = ""  # its word in text and traces, if it shares another kind's
    declared: ClassVar[dict[str, Slot]] = {}

    def after_rewrite(self, change: "FieldChange") -> Self:
        """Lets a kind follow a change of its fields with one of its own."""
        return self


FieldChange: TypeAlias = Callable[[Term, Slot, Any], Any]

KINDS: dict[str, type[Term]] = {}
T = TypeVar("T", bound=Term)


@dataclass_transform(frozen_default=True)
def kind(label: str, syntax: str = "") -> Callable[[type[T]], type[T]]:
    """Declare a kind. Its class name and field names are stored in .blend files: keep them."""

    def declare(cls: type[T]) -> type[T]:
        cls.label, cls.syntax = label, syntax
        cls.declared = _read_slots(dataclass(frozen=True)(cls))
        for name, slot in cls.declared.items():
            _require_one_form(name, slot)
        KINDS[cls.__name__] = cls
        return cls

    return declare


def _require_one_form(name: str, slot: Slot) -> None:
    """All fields of one name share a grammar rule and a stored property."""
    for other in KINDS.values():
        known = other.declared.get(name, slot)
        if (known.form, known.choices, known.style) != (slot.form, slot.choices, slot.style):
            raise TypeError(f"'{name}' has another form in {other.__name__}; choose another name")


def kinds_of(*families: type[Term]) -> list[type[Term]]:
    return [cls for cls in KINDS.values() if issubclass(cls, families)]


def slots(term: Term | type[Term]) -> dict[str, Slot]:
    """The kind's fields, in the order in which its syntax says them."""
    return term.declared


def fields_of(term: Term | type[Term], form: Form) -> list[str]:
    return [name for name, slot in slots(term).items() if slot.form is form]


def first_name(term: Term, form: Form) -> str:
    """What the term's first field of this form names; empty if it has no such field."""
    return next((getattr(term, name) for name in fields_of(term, form)), "")


def subject(term: Term) -> str:
    """The node that a term is about: the first that it names."""
    return first_name(term, Form.NODE)


def axes_node(term: Term, slot: Slot) -> str:
    """The node in whose axes, or in whose parent's, one of the term's vectors is given."""
    return getattr(term, slot.axes_of) if slot.axes_of else subject(term)


def _read_slots(cls: type[Term]) -> dict[str, Slot]:
    hints = get_type_hints(cls, include_extras=True)
    names = [field.name for field in fields(cls)]
    words = [word.strip("[]") for word in cls.syntax.split()]
    names.sort(key=lambda name: words.index(f"${name}") if f"${name}" in words else len(words))
    return {name: hints[name].__metadata__[0] for name in names}


def parts(term: Term) -> Iterator[Term]:
    """The terms directly inside `term`."""
    for name, slot in slots(term).items():
        if slot.form is Form.TERMS:
            yield from getattr(term, name)
        elif slot.form is Form.TERM and (part := getattr(term, name)) is not None:
            yield part


def descend(term: Term) -> Iterator[Term]:
    """`term` and every term inside it, from left to right."""
    pending = [term]
    while pending:
        yield (found := pending.pop())
        pending.extend(reversed(list(parts(found))))


def values(term: Term, *forms: Form) -> Iterator[tuple[Term, Slot, Any]]:
    """Every field of the given forms, at any depth, with the term that has it."""
    for found in descend(term):
        for name, slot in slots(found).items():
            if slot.form in forms:
                yield found, slot, getattr(found, name)


def rewrite(term: T, change: FieldChange) -> T:
    """A copy with each plain field, at any depth, replaced by `change(term, slot, value)`."""
    changed: dict[str, Any] = {}
    for name, slot in slots(term).items():
        value = getattr(term, name)
        if value is None:
            continue
        if slot.form is Form.TERM:
            new: Any = rewrite(value, change)
        elif slot.form is Form.TERMS:
            new = tuple(rewrite(part, change) for part in value)
        else:
            new = change(term, slot, value)
        if new != value:
            changed[name] = new
    return (replace(term, **changed) if changed else term).after_rewrite(change)


def substitute(term: T, change: Callable[[Term], Term]) -> T:
    """A copy with each term in it, the innermost first, replaced by `change(term)`."""
    changed: dict[str, Any] = {}
    for name, slot in slots(term).items():
        value = getattr(term, name)
        if slot.form is Form.TERMS and value:
            changed[name] = tuple(substitute(part, change) for part in value)
        elif slot.form is Form.TERM and value is not None:
            changed[name] = substitute(value, change)
    return cast(T, change(replace(term, **changed) if changed else term))
