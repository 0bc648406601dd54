"""What a kind of action changes about the nodes that it names.

Exporters and checks ask here, so that none of them keeps a list of kinds.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import Flag, auto
from typing import TypeVar

from .terms import Form, Term, descend


class Effect(Flag):
    NOTHING = 0
    POSITION = auto()
    ROTATION = auto()
    SCALE = auto()
    POSE = POSITION | ROTATION | SCALE
    VELOCITY = auto()  # of a body, which physics then moves
    PARENT = auto()  # its place in the graph
    PRESENCE = auto()  # whether it is shown, hidden or spare
    LOOK = auto()  # its colour, material or light
    SHAPE = auto()  # its own geometry, but not its children's
    TEXT = auto()  # what a text object says
    MATERIALS = auto()  # which it and all below it wear


T = TypeVar("T", bound=Term)
_DECLARED: dict[type[Term], dict[str, Effect]] = {}


def changes(**by_field: Effect) -> Callable[[type[T]], type[T]]:
    """Declare, above `@kind`, what a kind does to the node in each of these fields."""

    def declare(cls: type[T]) -> type[T]:
        for name in by_field:
            if name not in cls.declared or cls.declared[name].form is not Form.NODE:
                raise TypeError(f"{cls.__name__} has no field '{name}' that names a node")
        _DECLARED[cls] = by_field
        return cls

    return declare


def declared_effects(kind: type[Term]) -> dict[str, Effect]:
    """By the name of the field."""
    return _DECLARED.get(kind, {})


def effects(term: Term) -> Iterator[tuple[Term, str, Effect]]:
    """Each action in `term`, at any depth, with a node that it changes and how."""
    for action in descend(term):
        for field, effect in declared_effects(type(action)).items():
            if name := getattr(action, field):
                yield action, name, effect


def changed_nodes(terms: Iterable[Term], how: Effect) -> set[str]:
    """The names of the nodes that these terms change in any of the ways in `how`."""
    return {name for term in terms for _, name, effect in effects(term) if effect & how}
