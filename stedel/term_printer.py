"""Prints terms."""

import re
from typing import Any

from ..world.logic import expressions as ex
from ..world.logic.actions import Group, Use, Wait
from ..world.logic.families import Action, Expression, Trigger
from ..world.logic.rules import Control, Rule
from ..world.logic.terms import Form, ListStyle, Term, fields_of, kinds_of, slots
from ..world.logic.triggers import Counted, FirstTimes, Intime, NotIntime, Pair
from .syntax import Optional, Part, fields_in, syntax_of

_PLAIN = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")
_RANKS = {"Or": 1, "And": 2, "+": 5, "-": 5, "*": 6, "/": 6}
_NOT, _COMPARISON, _SIGN = 3, 4, 7
_IN_GROUPS = frozenset({"wait", "serial", "parallel"})


def _first_words(kind: type[Term]) -> list[str]:
    first = kind.syntax.split()[0]
    choices = slots(kind)[first[1:]].choices if first[0] == "$" else [first]
    return [word.lower() for word in choices or ()]


_IN_EXPRESSIONS = frozenset(
    {"not", "true", "false"}
    | {word for kind in kinds_of(Expression) if kind.syntax for word in _first_words(kind)}
)


def print_number(value: float) -> str:
    return f"{value + 0.0:.12g}"


def quote(text: str) -> str:
    return '"' + re.sub(r'\\(?=["\\]|$)|"', r"\\\g<0>", re.sub(r"[\r\n]", " ", text)) + '"'


def print_name(name: str, keywords: frozenset[str] = frozenset()) -> str:
    """`keywords` are those that would fit where the name stands."""
    return name if _PLAIN.fullmatch(name) and name.lower() not in keywords else quote(name)


def print_term(term: Term, name: str = "") -> str:
    """`name` is used by the kinds that say it themselves: sensors and variables."""
    match term:
        case Rule():
            test = f" If {print_term(term.test)}" if term.test is not None else ""
            then, otherwise = (", ".join(map(print_term, c)) for c in (term.then, term.otherwise))
            return f"When {print_term(term.trigger)}{test} {then}" + (
                otherwise and f" Else {otherwise}"
            )
        case Control(verb, Use(target)):
            return f"{verb} {print_name(target)}"
        case Control(verb, action):
            return f"{verb} ({print_term(action)})"
        case ex.Variable(number, shown):
            return f"Variable {print_name(name)} {print_number(number)}" + " shown" * shown
        case ex.Condition(value):
            return f"Condition {print_term(value)}"
        case Trigger() if not term.syntax:
            return _trigger(term)
        case Expression() if not term.syntax:
            return _expression(term, 0)
    return " ".join(_words(syntax_of(type(term)), term, name))


def print_message(parts: tuple[Expression, ...]) -> str:
    return "".join(
        part.text.replace("{", "{{").replace("}", "}}")
        if isinstance(part, ex.Words)
        else f"{{{print_term(part)}}}"
        for part in parts
    )


def _words(parts: tuple[Part, ...], term: Term, name: str) -> list[str]:
    words: list[str] = []
    for part in parts:
        if isinstance(part, Optional):
            if any(getattr(term, f) != getattr(type(term), f) for f in fields_in(part.parts)):
                words += _words(part.parts, term, name)
        elif part == "@":
            words.append(print_name(name))
        elif part.startswith("$"):
            words.append(_field(term, part[1:], opens=part is parts[0]))
        else:
            words.append(part)
    return words


def _field(term: Term, name: str, opens: bool) -> str:
    value: Any = getattr(term, name)
    slot = slots(term)[name]
    match slot.form:
        case Form.NODE | Form.NAME | Form.WORD:
            return print_name(value, _IN_EXPRESSIONS if opens else frozenset())
        case Form.FILE | Form.TEXT | Form.CLIP:
            return quote(value)
        case Form.NUMBER:
            return print_number(value)
        case Form.VECTOR | Form.SIZE | Form.COLOR:
            return " ".join(map(print_number, value))
        case Form.FLAG:
            return name
        case Form.TERM:
            return print_term(value) if Expression in slot.accepts else _member(value, type(term))
        case Form.TERMS if slot.style is ListStyle.MESSAGE:
            return quote(print_message(value))
        case Form.TERMS:
            return " ".join(_member(part, type(term)) for part in value)
    return str(value)


def _member(member: Term, owner: type[Term]) -> str:
    if not member.syntax:  # it is only a name
        (field,) = slots(member)
        return print_name(getattr(member, field), _IN_GROUPS | _later_keywords(owner))
    bare = isinstance(member, Wait | Group) or not isinstance(member, Action)
    return print_term(member) if bare else f"({print_term(member)})"


def _later_keywords(kind: type[Term]) -> frozenset[str]:
    """The words that could end a list of names in this kind, so that a name needs quotes."""
    choices = (choice for slot in slots(kind).values() for choice in slot.choices or ())
    words = re.findall(r"(?<![$\w])\w+", " ".join((kind.syntax, *choices)).lower())
    return frozenset({"is", *words[1:], *fields_of(kind, Form.FLAG)})


def _trigger(trigger: Trigger) -> str:
    assert isinstance(trigger, Pair | Counted)
    left = print_term(trigger.left)
    left = f"({left})" if isinstance(trigger.left, Pair) else left
    if isinstance(trigger, Counted):
        return f"{left} {'First ' * isinstance(trigger, FirstTimes)}{trigger.count} Times"
    right = print_term(trigger.right)
    # Operators group to the right, but few readers would guess it where two differ.
    if isinstance(trigger.right, Pair) and type(trigger.right) is not type(trigger):
        right = f"({right})"
    timed = (
        f" {print_number(trigger.seconds)} sec" if isinstance(trigger, Intime | NotIntime) else ""
    )
    return f"{left} {trigger.word}{timed} {right}"


def _expression(expression: Expression, needed: int) -> str:
    """With parentheses if it binds less tightly than `needed`."""
    match expression:
        case ex.Number(number):
            return print_number(number)
        case ex.Named(target):
            return print_name(target, _IN_EXPRESSIONS)
        case ex.Operation(left, operator, right):
            rank = _RANKS.get(operator, _COMPARISON)
            first = _expression(left, rank + (rank == _COMPARISON))
            text = f"{first} {operator} {_expression(right, rank + 1)}"
        case ex.Not(value):
            rank, text = _NOT, f"Not {_expression(value, _NOT)}"
        case ex.Negative(value):
            inner = _expression(value, _SIGN)
            rank, text = _SIGN, f"-({inner})" if isinstance(value, ex.Number) else f"-{inner}"
        case _:
            return print_term(expression)
    return f"({text})" if rank < needed else text
