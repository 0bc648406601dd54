"""Prints terms."""

import re
from typing import Any

from ..world.logic import expressions as ex
from ..world.logic.actions import Group, Use, Wait
from ..world.logic.behaviours import BehaviourSetting, Given
from ..world.logic.families import NUMERIC, Action, Expression, Formula, Trigger
from ..world.logic.rules import Control, Rule, Verb
from ..world.logic.screen import HideOnScreen, OnScreen, ShowOnScreen
from ..world.logic.terms import Form, ListStyle, Term, fields_of, kinds_of, slots
from ..world.logic.triggers import Counted, FirstTimes, Intime, NotIntime, Pair
from .keywords import weak_keywords
from .syntax import Optional, Part, fields_in, first_words, syntax_of

_PLAIN = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")
_RANKS = {"Or": 1, "And": 2, "+": 6, "-": 6, "*": 7, "/": 7, "mod": 7}
_NOT, _COMPARISON, _CLOCK, _SIGN = 3, 4, 5, 8
_IN_GROUPS = frozenset({"wait", "serial", "parallel"})


_OPENERS = {word for kind in kinds_of(Expression) for word in first_words(kind)}
_IN_EXPRESSIONS = frozenset({"not", "true", "false"} | _OPENERS - weak_keywords())
# After `carrying` or `held`, these would make that word a node's or a variable's name.
_AFTER_A_NAME = frozenset(
    {"has", "and", "or", "mod", "as", "is", "of", *Verb, *(r.split()[0] for r in ex.Relation)}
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
            each = term.each and f"Each {print_name(term.each)} "
            return f"{each}When {print_term(term.trigger)}{test} {then}" + (
                otherwise and f" Else {otherwise}"
            )
        case Control(verb, Use(target)):
            return f"{verb} {print_name(target)}"
        case Control(verb, action):
            return f"{verb} ({print_term(action)})"
        case ex.Variable() | ex.TextVariable():
            return _variable(term, name)
        case ShowOnScreen(target) | HideOnScreen(target) | OnScreen(target):
            return f"{term.written_as} {print_name(target)}"
        case Given(setting, value):
            return f"{print_name(setting)} {_given_value(value)}"
        case ex.Condition(value) if not term.syntax:
            return f"Condition {print_term(value)}"
        case Trigger() if not term.syntax:
            return _trigger(term)
        case Expression() if not term.syntax:
            return _expression(term, 0)
    text = ""
    for word in _words(syntax_of(type(term)), term, name):
        text += word if word in ("(", ")", ",") or text[-1:] in ("", "(") else f" {word}"
    return text


def _variable(term: ex.Variable | ex.TextVariable, name: str) -> str:
    """Its caption and its bar count only while it is shown."""
    start = quote(term.text) if isinstance(term, ex.TextVariable) else print_number(term.number)
    words = ["Variable", print_name(name), start]
    if term.shown:
        words += ["shown", *[quote(print_message(term.message))] * bool(term.message)]
        if isinstance(term, ex.Variable) and term.full is not None:
            is_implied = term.full == term.number > 0
            words.append("as bar" if is_implied else f"as bar of {print_number(term.full)}")
    return " ".join(words + ["saved"] * term.saved)


def _given_value(setting: BehaviourSetting) -> str:
    if isinstance(setting.held, bool):
        return str(setting.held).lower()
    return _field(setting, setting.value_field, opens=False)


def print_values(values: tuple[Expression, ...]) -> str:
    return ", ".join(map(print_term, values))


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
            names = fields_in(part.parts)
            if any(getattr(term, f) != getattr(type(term), f) or _formulas(term, f) for f in names):
                words += _words(part.parts, term, name)
        elif part == "@":
            words.append(print_name(name))
        elif part.startswith("$"):
            words.append(_field(term, part[1:], opens=part is parts[0]))
        else:
            words.append(part)
    return words


def _formulas(term: Term, name: str) -> dict[int, Formula]:
    return {f.part: f for f in getattr(term, "formulas", ()) if f.stands_for == name}


def _numbers(term: Term, name: str) -> str:
    value, formulas = getattr(term, name), _formulas(term, name)
    numbers = (value,) if slots(term)[name].form is Form.NUMBER else value or (0, 0, 0)
    return " ".join(
        f"{'-' * formula.negated}({print_term(formula.value)})"
        if (formula := formulas.get(part))
        else print_number(number)
        for part, number in enumerate(numbers)
    )


def _field(term: Term, name: str, opens: bool) -> str:
    value: Any = getattr(term, name)
    slot = slots(term)[name]
    match slot.form:
        case Form.NODE | Form.NAME | Form.WORD if isinstance(term, Expression):
            return print_name(value, _IN_EXPRESSIONS if opens else _AFTER_A_NAME)
        case Form.NODE | Form.NAME | Form.WORD | Form.COLLECTION | Form.BEHAVIOUR:
            return print_name(value)
        case Form.FILE | Form.TEXT | Form.CLIP | Form.MATERIAL:
            return quote(value)
        case form if form in NUMERIC:
            return _numbers(term, name)
        case Form.FLAG:
            return name
        case Form.TERM:
            return print_term(value) if Expression in slot.accepts else _member(value, type(term))
        case Form.TERMS if slot.style is ListStyle.MESSAGE:
            return quote(print_message(value))
        case Form.TERMS if slot.style is ListStyle.GIVEN:
            return " ".join(map(print_term, value))
        case Form.TERMS if slot.style is ListStyle.VALUES:
            return print_values(value)
        case Form.TERMS:
            return " ".join(_member(part, type(term)) for part in value)
    return str(value)


def _member(member: Term, owner: type[Term]) -> str:
    if not (member.syntax or member.written_as):  # it is only a name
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
        case ex.Quote(text) | ex.Named(text, True):
            return quote(text)
        case ex.Named(target):
            return print_name(target, _IN_EXPRESSIONS)
        case ex.AsClock(value):
            rank, text = _CLOCK, f"{_expression(value, _CLOCK + 1)} as clock"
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
