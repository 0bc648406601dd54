"""Advice for the slips that newcomers make most."""

from collections.abc import Sequence
from functools import cache

from ..world.logic.families import Action
from ..world.logic.rules import Verb
from ..world.logic.terms import kinds_of
from .syntax import first_words

_VERBS = frozenset(Verb)


@cache
def _action_words() -> frozenset[str]:
    return frozenset(word for kind in kinds_of(Action) for word in first_words(kind))


def parentheses_advice(word: str) -> str:
    """For a word that stands where an action's name should. Nothing, unless it begins an action."""
    is_action = word.lower() in _action_words()
    return f"; write a new action in parentheses: ({word} ...)" if is_action else ""


def advice(before: Sequence[str], word: str, is_keyword: bool, expected: Sequence[str]) -> str:
    """For an unexpected word, from the words before it and what could have stood there."""
    earlier, last = ("", "", *before)[-2:]
    if earlier.lower() in _VERBS and (found := parentheses_advice(last)):
        return found
    if word.lower() in _VERBS and "','" in expected:
        return "; put a comma before it"
    if not word.isidentifier():
        return ""
    if "'play'" in expected and word.lower() in _action_words():
        return f"; say what to do with the action: play ({word} ...)"
    if "'play'" in expected and last == ",":
        return f"; each action needs its own verb: play {word}"
    if "'('" in expected and "a number" in expected and not is_keyword:
        return f"; for a variable's value, write ({word})"
    if last.lower() in ("when", "becomes"):
        return "; to wait for a test, name it as a Condition and write: When Becomes NAME"
    return ""
