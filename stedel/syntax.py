"""Reads the line of syntax that a kind declares."""

import re
from dataclasses import dataclass
from typing import TypeAlias

from ..world.logic.terms import Term, slots


@dataclass(frozen=True, slots=True)
class Optional:
    parts: tuple["Part", ...]


# A word or a brace, "$field", "@" or "~"; see `Term.syntax`.
Part: TypeAlias = str | Optional

_read: dict[str, tuple[Part, ...]] = {}


def syntax_of(kind: type[Term]) -> tuple[Part, ...]:
    if kind.syntax not in _read:
        levels: list[list[Part]] = [[]]
        for word in re.findall(r"[][]|[^][\s]+", kind.syntax):
            if word == "[":
                levels.append([])
            elif word == "]":
                inner = Optional(tuple(levels.pop()))
                levels[-1].append(inner)
            else:
                levels[-1].append(word)
        _read[kind.syntax] = tuple(levels[0])
    return _read[kind.syntax]


def fields_in(parts: tuple[Part, ...]) -> list[str]:
    names: list[str] = []
    for part in parts:
        if isinstance(part, Optional):
            names += fields_in(part.parts)
        elif part.startswith("$"):
            names.append(part[1:])
    return names


def first_words(kind: type[Term]) -> list[str]:
    """The keywords that it can begin with, after any optional part, in lower case."""
    first = next((part for part in syntax_of(kind) if isinstance(part, str)), None)
    if first is None:
        return []
    choices = slots(kind)[first[1:]].choices if first[0] == "$" else [first]
    return [word.lower() for word in choices or ()]
