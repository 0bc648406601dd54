"""Joins the grammar file and the declared kinds into one LALR parser."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from lark import Lark

from ..world.logic.actions import Wait
from ..world.logic.behaviours import Behaviour, BehaviourSetting, Collection
from ..world.logic.families import Action, Detector, Expression, Sensor
from ..world.logic.goals import Goal
from ..world.logic.rules import Receiver
from ..world.logic.screen import Answer, ScreenPart, Setting
from ..world.logic.terms import Form, ListStyle, Slot, Term, kinds_of, slots
from ..world.logic.triggers import Event
from .syntax import Optional, Part, fields_in, syntax_of

_FAMILIES: dict[str, type[Term]] = {
    "sensor": Sensor,
    "detector": Detector,
    "action": Action,
    "event": Event,
    "query": Expression,
    "receiver": Receiver,
    "part": ScreenPart,
    "setting": Setting,
    "behaviour": Behaviour,
    "behaviour_setting": BehaviourSetting,
    "collection": Collection,
}
_BY_FORM = {
    Form.NODE: "name",
    Form.NAME: "name",
    Form.CLIP: "name",
    Form.MATERIAL: "name",
    Form.COLLECTION: "name",
    Form.BEHAVIOUR: "name",
    Form.WORD: "name | NUMBER",
    Form.FILE: "STRING",
    Form.TEXT: "STRING",
    Form.COUNT: "number",
    Form.NUMBER: "amount",
    Form.VECTOR: "amounts",
    Form.SIZE: "amounts",
    Form.COLOR: "amounts",
    Form.JOINT: "joint",
}
_BY_STYLE = {
    ListStyle.MEMBERS: "member+",
    ListStyle.NAMES: "name+",
    ListStyle.GIVEN: "given+",
    ListStyle.MESSAGE: "STRING",
    ListStyle.VALUES: 'expression ("," expression)*',
}
_KEYWORD = re.compile(r'"(\w+)"i')


@dataclass(frozen=True)
class Grammar:
    lark: Lark
    terminals: dict[str, str]  # of keywords, in lower case, and of signs
    spellings: dict[str, str]  # of each terminal, for messages
    kinds: dict[str, type[Term]]  # by rule name


def _rule_name(kind: type[Term]) -> str:
    return f"kind_{kind.__name__.lower()}"


def _spoken_kinds() -> list[type[Term]]:
    return [kind for kind in kinds_of(*_FAMILIES.values(), Wait, Answer, Goal) if kind.syntax]


def grammar_text() -> str:
    """The whole grammar."""
    lines = [Path(__file__).with_name("stedel.lark").read_text(encoding="utf-8")]
    kinds = _spoken_kinds()
    for name, family in _FAMILIES.items():
        members = (_rule_name(kind) for kind in kinds if issubclass(kind, family))
        lines.append(f"?{name}: {' | '.join(members)}")
    lines += [f"{_rule_name(kind)}: {_sequence(syntax_of(kind))}" for kind in kinds]
    fields = {name: slots(kind)[name] for kind in kinds for name in fields_in(syntax_of(kind))}
    lines += [f"field_{name}: {_field(name, slot)}" for name, slot in fields.items()]
    return "\n".join(lines)


def _sequence(parts: tuple[Part, ...]) -> str:
    """Optional parts that stand together may come in any order."""
    out: list[str] = []
    for optional, run in groupby(parts, key=lambda part: isinstance(part, Optional)):
        words = [_sequence(p.parts) if isinstance(p, Optional) else _word(p) for p in run]
        if optional:
            out.append(f"({' | '.join(words)}){'*' if len(words) > 1 else '?'}")
        else:
            out += words
    return " ".join(out)


def _word(word: str) -> str:
    if word.startswith("$"):
        return f"field_{word[1:]}"
    return {"@": "name", "~": "roots"}.get(
        word, f'"{word}"i' if word.isidentifier() else f'"{word}"'
    )


def _field(name: str, slot: Slot) -> str:
    if slot.choices is not None:
        return " | ".join(" ".join(map(_word, choice.split())) for choice in slot.choices)
    if slot.form is Form.FLAG:
        return _word(name)
    if slot.form is Form.TERM:
        return "expression" if Expression in slot.accepts else "member"
    if slot.style is ListStyle.PARTS:
        return f"{_rule_name(slot.accepts[0])}+"
    return _BY_STYLE[slot.style] if slot.form is Form.TERMS else _BY_FORM[slot.form]


@cache
def grammar() -> Grammar:
    text = grammar_text()
    written = {word.lower(): word for word in reversed(_KEYWORD.findall(text))}
    # Lark would make two terminals of "Scale" and "scale".
    text = _KEYWORD.sub(lambda match: match[0].lower(), text)
    lark = Lark(
        text,
        parser="lalr",
        lexer="basic",
        start=["start", "expression", "field_choices"],
        keep_all_tokens=True,
    )
    fixed = {t.pattern.value: t.name for t in lark.terminals if t.pattern.type == "str"}
    spellings = {name: f"'{written.get(word, word)}'" for word, name in fixed.items()}
    spellings |= {"NAME": "a name", "NUMBER": "a number", "STRING": "a text in quotes"}
    return Grammar(lark, fixed, spellings, {_rule_name(kind): kind for kind in _spoken_kinds()})
