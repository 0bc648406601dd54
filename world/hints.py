"""Hints that were worked out ahead of a run, and how to tell which one fits a moment."""

from dataclasses import dataclass
from typing import NamedTuple

from .logic.families import Expression


class Advice(NamedTuple):
    text: str
    node: int | None = None  # to light up


NO_ADVICE = Advice("There is no hint for now.")


class Gist(NamedTuple):
    """What of a variable's value can make a difference."""

    variable: int
    low: float | None = None  # all numbers beyond these are alike, and so are all longer texts
    high: float | None = None
    is_code: bool = False  # a text that only grows, and is compared with the next two
    words: tuple[str, ...] = ()
    others: tuple[int, ...] = ()  # variables


@dataclass(frozen=True, slots=True)
class Clues:
    """What to read of a moment. `engine/logic/hints.py` makes one text of it."""

    gists: tuple[Gist, ...]
    tests: tuple[Expression, ...]
    phases: tuple[int, ...]  # actions
    running: tuple[int, ...]  # actions, of whose phases only that one matters
    rules: tuple[int, ...]
    nodes: tuple[int, ...]
    parts: tuple[int, ...]
    zones: tuple[int, ...]
    keys: tuple[str, ...]
    drawn: tuple[int, ...]  # variables that chance sets; only some answers depend on them


@dataclass(frozen=True, slots=True)
class HintTable:
    goal: str  # as a `Hint` names it, so it may be empty
    clues: Clues
    advice: tuple[Advice, ...]
    answers: tuple[tuple[str, int], ...]  # a moment's text, and the number of its advice
