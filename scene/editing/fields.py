"""Expressions and messages as they are typed into a field."""

from typing import Any, NamedTuple

from bpy.types import Context

from ...stedel.parser import parse_expression, parse_message, parse_values
from ...world.diagnostics import Report, suggest
from ...world.logic import behaviours as be
from ...world.logic import expressions as ex
from ...world.logic.terms import Form, ListStyle, Slot, Term, descend, rewrite
from ...world.nodes import AVATAR
from ...world.passes.meanings import with_meanings
from .inventory import edited
from .terms import Editor


class Unknown(NamedTuple):
    """A name that could be made a variable."""

    name: str
    term: Term
    hint: str  # of what else may have been meant


def _parsed(text: str, slot: Slot, report: Report) -> tuple[Term, ...]:
    if slot.style is ListStyle.VALUES:
        return parse_values(text, report)
    if slot.form is Form.TERMS:
        return parse_message(text, report)
    return () if slot.optional and not text.strip() else (parse_expression(text, report),)


def unknown_names(context: Any, editor: Editor, text: str, slot: Slot) -> list[Unknown]:
    known = _names(context, editor)[Form.NAME]
    terms = [part for term in _parsed(text, slot, Report()) for part in descend(term)]
    texts = {
        term.value for term in terms if isinstance(term, ex.Applied) and term.function == "length"
    }
    for term in terms:
        if isinstance(term, ex.Operation) and ex.Quote in (type(term.left), type(term.right)):
            texts |= {term.left, term.right} if term.operator is not ex.Operator.PLUS else set()
    return [
        Unknown(
            one.target,
            ex.TextVariable() if one in texts else ex.Variable(),
            suggest(one.target, known),
        )
        for one in dict.fromkeys(term for term in terms if isinstance(term, ex.Named))
        if one.target not in known and "." not in one.target
    ]


def _names(context: Any, editor: Editor) -> dict[Form, dict[str, Any]]:
    found = edited(context.scene)
    names: dict[Form, dict[str, Any]] = {Form.NODE: {**found.objects}, Form.NAME: {**found.refs}}
    words = found.words(editor.ref)
    for form, known in names.items():
        known |= words.get(form, {})
    return names


def parse_field(context: Context, editor: Editor, text: str, slot: Slot, report: Report) -> Any:
    """An expression, values or a message as typed, with names turned into the editor's handles."""
    assert context.scene is not None
    found, things = edited(context.scene), _names(context, editor)

    def resolve(_term: Term, inner: Slot, value: Any) -> Any:
        known = things.get(inner.form)
        if known is None or (value == AVATAR and value not in known):
            return value
        if value not in known:
            report.error(f"unknown name '{value}'{suggest(value, known)}")
        return editor.handles.of(known.get(value))

    def named(name: str) -> Term | None:
        term = found.term(found.refs[name]) if name in found.refs else None
        return ex.Variable() if isinstance(term, be.BehaviourSetting) else term

    terms = tuple(
        rewrite(with_meanings(term, named, things[Form.NODE].__contains__), resolve)
        for term in _parsed(text, slot, report)
    )
    return terms if slot.form is Form.TERMS else next(iter(terms), None)
