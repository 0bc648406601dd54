"""Writes out behaviours, and rules that serve a whole collection, as plain logic."""

import math
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from ..diagnostics import Report, suggest
from ..logic import behaviours as be
from ..logic import expressions as ex
from ..logic.behaviours import SELF, Behaviour, BehaviourSetting, Given
from ..logic.families import Computable, Expression, Formula, Sensor
from ..logic.rules import Declaration, Receiver, Rule
from ..logic.screen import Setting
from ..logic.sensors import CollisionSensor, PointerSensor, Sound, TouchSensor
from ..logic.terms import Form, ListStyle, Slot, Term, rewrite, slots, substitute, values
from ..logic.values import LONGEST_MESSAGE, Value, show_value
from ..model import Definition, Fitting, Statement
from .meanings import with_meanings

T = TypeVar("T", bound=Term)
Written: TypeAlias = Declaration | Fitting

_LARGEST = 1e12  # that can be written. A larger result is left to the run, which has its limits
_NAMING = (Form.NODE, Form.NAME, Form.MATERIAL, Form.CLIP, Form.FILE)
_VARIABLES = (be.VariableSetting, be.TextVariableSetting)
_ARITHMETIC: dict[ex.Operator, Callable[[float, float], float]] = {
    ex.Operator.PLUS: operator.add,
    ex.Operator.MINUS: operator.sub,
    ex.Operator.TIMES: operator.mul,
    ex.Operator.OVER: operator.truediv,
}


def is_reuse(term: Term) -> bool:
    return isinstance(term, Behaviour | be.Collection) or is_for_each(term)


def is_for_each(term: Term | None) -> bool:
    return isinstance(term, Rule) and bool(term.each)


def settings_of(definition: Definition) -> dict[str, BehaviourSetting]:
    declared = (found for found in definition.statements if isinstance(found, Declaration))
    return {d.name: d.term for d in declared if isinstance(d.term, BehaviourSetting)}


def logic_of(statements: Iterable[object]) -> Iterator[tuple[str, Declaration]]:
    """Each declaration, with the name of the node that holds it if it is a sensor."""
    for found in statements:
        if isinstance(found, Fitting):
            yield from ((found.node, sensor) for sensor in found.sensors)
        elif isinstance(found, Declaration):
            yield "", found


def as_statement(node: str, found: Declaration) -> Written:
    return Fitting(node, (found,), found.note) if node else found


def check_definition(definition: Definition, report: Report) -> None:
    for found in definition.statements:
        term = getattr(found, "term", Term())
        if not isinstance(found, Written) or is_reuse(term) or isinstance(term, Receiver | Setting):
            message = "a behaviour holds only settings, sensors, actions, values, rules and cards"
            report.error(message, found.note.where)
        elif isinstance(term, be.NumberSetting) and term.within_range(term.number) != term.number:
            report.error("this setting's value is outside its own range", found.note.where)
    named = [found for _, found in logic_of(definition.statements) if found.name]
    counts, settings = Counter(found.name for found in named), settings_of(definition)
    for name, found in {found.name: found for found in named}.items():
        if name == SELF or (counts[name] > 1 and name in settings):
            report.error(f"the name '{name}' is taken in this behaviour", found.note.where)


def typed(use: Behaviour, definition: Definition) -> Behaviour:
    """Text says only numbers and words. This makes each the kind of its setting, if it can be."""
    settings = settings_of(definition)

    def converted(given: Given) -> Given:
        wanted, value = settings.get(given.setting, given.value), given.value.held
        if isinstance(wanted, be.CheckboxSetting):
            value = {"true": True, "false": False}.get(str(value).lower(), value)
        elif isinstance(wanted, be.TextSetting) and isinstance(value, float):
            value = show_value(value)
        fits = type(value) is type(wanted.held)
        return replace(given, value=wanted.holding(value)) if fits else given

    return replace(use, given=tuple(map(converted, use.given)))


def with_typed_uses(
    statements: tuple[Statement, ...], outer: Mapping[str, Definition]
) -> tuple[Statement, ...]:
    known = {**outer, **{s.name: s for s in statements if isinstance(s, Definition)}}

    def statement(found: Statement) -> Statement:
        match found:
            case Definition():
                return replace(found, statements=with_typed_uses(found.statements, known))
            case Declaration(term=Behaviour() as use) if use.behaviour in known:
                return replace(found, term=typed(use, known[use.behaviour]))
        return found

    return tuple(map(statement, statements))


class UseScopes:
    """Says what goes before the names inside each use, when asked in the order of the uses."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def next(self, name: str, use: Behaviour) -> str:
        if name:
            return f"{name}."
        scope = f"{use.node}.{use.behaviour}" if self._counts[use.node] else use.node
        self._counts[scope] += 1
        return f"{scope}{self._counts[scope]}." if self._counts[scope] > 1 else f"{scope}."


def write_out_use(
    found: Declaration, definition: Definition, scope: str, report: Report
) -> list[Written]:
    """What a `Behaviour` stands for. Logic that needs an empty setting is left out."""
    assert isinstance(found.term, Behaviour)
    settings = _values(found, typed(found.term, definition), definition, report)
    logic = [(n, d) for n, d in logic_of(definition.statements) if d.name not in settings]
    binder = _Binder(found.term.node, settings, {d.name: d.term for _, d in logic if d.name}, scope)
    while (
        lacking := {d.name for n, d in logic if d.name and binder.lacks(d.term, n)} - binder.empty
    ):
        binder.empty |= lacking
    terms = [binder.possible(inner.term) for _, inner in logic]
    # Nothing should look clickable only for a rule that is left out.
    unheard = _names_in(inner.term for _, inner in logic) - _names_in(filter(None, terms))
    out: list[Written] = []
    for (node, inner), term in zip(logic, terms, strict=True):
        is_idle = isinstance(term, Sensor) and inner.name in unheard
        if term is not None and node not in binder.empty and not is_idle:
            name, note = inner.name and scope + inner.name, replace(inner.note, is_reused=True)
            made = Declaration(name, binder.bind(term), inner.muted or found.muted, note)
            out.append(as_statement(node and binder.field(Term(), Form.NODE, node), made))
    return out


def _names_in(terms: Iterable[Term]) -> set[str]:
    return {name for term in terms for _, _, name in values(term, Form.NAME)}


def _values(
    found: Declaration, use: Behaviour, definition: Definition, report: Report
) -> dict[str, BehaviourSetting]:
    settings, faults = settings_of(definition), []
    chosen = dict(settings)
    for given in use.given:
        name, wanted = given.setting, settings.get(given.setting)
        if wanted is None:
            faults.append((name, f"has no setting '{name}'{suggest(name, settings)}"))
        elif chosen[name] is not wanted:
            faults.append((name, f"is given '{name}' twice"))
        elif type(given.value) is not type(wanted):
            faults.append((name, f"needs {wanted.wants} for '{name}'"))
        else:
            chosen[name] = given.value
    for name, wanted in settings.items():
        value = chosen[name].held
        if isinstance(wanted, be.NumberSetting) and (near := wanted.within_range(value)) != value:
            side = "least" if near > value else "most"
            faults.append((name, f"needs '{name}' to be at {side} {near:g}"))
        elif isinstance(wanted, be.ChosenSetting) and not (value or wanted.optional):
            faults.append((name, f"needs a choice for '{name}'"))
    for name, fault in () if found.muted else faults:
        report.error(f"'{definition.name}' {fault}", found.note.locate(name))
    return chosen


def write_out_each(
    found: Declaration, members: Iterable[str], sensed: set[str]
) -> Iterator[Written]:
    """A rule for each member. `sensed` has the sensors that such rules have added already."""
    rule, note = found.term, replace(found.note, is_reused=True)
    assert isinstance(rule, Rule)
    for number, member in enumerate(members, 1):
        added: dict[str, Term] = {}

        def sensor(_: Term, slot: Slot, value: Any, of: str = member, to: Any = added) -> Any:
            if slot.form is Form.NAME and value == SELF and (kind := sensor_for_self(slot)):
                value = f"{rule.each}.{of}" + ".Bump" * (kind is CollisionSensor)
                to[value] = kind()
            return value

        term = _Binder(member, {}, {}, "", number).bind(rewrite(replace(rule, each=""), sensor))
        for name in (name for name in added if name not in sensed and not found.muted):
            sensed.add(name)
            yield as_statement(member, Declaration(name, added[name], note=note))
        yield Declaration("", term, found.muted, note)


def sensor_for_self(slot: Slot) -> type[Term] | None:
    """The sensor that each member gets, where an event of an `Each` rule names `Self`."""
    return next((k for k in (TouchSensor, CollisionSensor) if issubclass(k, slot.accepts)), None)


def own_number(name: str) -> int | None:
    """The last digits in a node's name."""
    return int(found[-1][-9:]) if (found := re.findall(r"[0-9]+", name)) else None


class _Binder:
    """Puts a node in the place of `Self`, and values in the place of settings."""

    def __init__(
        self,
        node: str,
        settings: Mapping[str, BehaviourSetting],
        own: Mapping[str, Term],
        scope: str,
        place: int = 0,
    ) -> None:
        self.node, self.settings, self.own, self.scope = node, settings, own, scope
        chosen = (item for item in settings.items() if isinstance(item[1], be.ChosenSetting))
        self.empty = {name for name, setting in chosen if not setting.held}
        number = own_number(node)
        self.constants: dict[str, Value] = {
            f"{SELF}.name": node,
            f"{SELF}.number": float(place if number is None else number),
        }
        for name, setting in settings.items():
            self.constants |= constants_of(name, setting)

    def lacks(self, term: Term, carrier: str = "") -> bool:
        return carrier in self.empty or any(
            value in self.empty and (not slot.optional or isinstance(user, Sound))
            for user, slot, value in values(term, *_NAMING)
        )

    def possible(self, term: Term) -> Term | None:
        """Without the controls that an empty setting or a checkbox rules out."""
        if isinstance(term, Rule):
            then, otherwise = (
                tuple(control for control in controls if not self.lacks(control))
                for controls in (term.then, term.otherwise)
            )
            test = term.test
            if test is not None and isinstance(known := self.bind(test), ex.Number):
                test, then, otherwise = None, then if known.number else otherwise, ()
            if not then and test is not None:
                test, then, otherwise = ex.Not(test), otherwise, ()
            term = replace(term, test=test, then=then, otherwise=otherwise)
        return None if self.lacks(term) or not getattr(term, "then", True) else term

    def bind(self, term: T) -> T:
        def named(name: str) -> Term | None:
            is_variable = isinstance(self.settings.get(name), _VARIABLES)
            return ex.Variable() if is_variable or name in self.constants else self.own.get(name)

        term = with_meanings(term, named, lambda name: name not in self.own)
        term = substitute(term, self.with_constants)
        return rewrite(term, lambda user, slot, value: self.field(user, slot.form, value))

    def field(self, user: Term, form: Form, value: Any) -> Any:
        if not isinstance(value, str) or isinstance(user, ex.Words | ex.Quote | Formula):
            return value
        if form is Form.NAME and value in self.own:
            return self.scope + value
        if form is Form.NODE and value == SELF:
            return self.node
        if form in (Form.NAME, Form.WORD) and value.startswith(f"{SELF}."):
            return self.node + value.removeprefix(SELF)
        setting = self.settings.get(value)
        fits = setting and setting.slot.form is (Form.TEXT if form is Form.WORD else form)
        return setting.held if setting and fits else value

    def with_constants(self, term: Term) -> Term:
        """Its parts have been through this already."""
        match term:
            case ex.Named(name) if name in self.constants:
                value = self.constants[name]
                return ex.Quote(value) if isinstance(value, str) else ex.Number(value)
            case ex.Negative(ex.Number(number)):
                return ex.Number(-number)
            case ex.Not(ex.Number(number)):
                return ex.Number(float(not number))
            case ex.Operation(ex.Number(left), sign, ex.Number(right)) if sign in _ARITHMETIC:
                is_defined = right or sign is not ex.Operator.OVER
                result = _ARITHMETIC[sign](left, right) if is_defined else math.inf
                return ex.Number(result) if abs(result) <= _LARGEST else term
        messages = (name for name, slot in slots(term).items() if slot.style is ListStyle.MESSAGE)
        term = replace(term, **{name: _joined(getattr(term, name)) for name in messages})
        return _with_plain_numbers(term) if isinstance(term, Computable) else term


def constants_of(name: str, setting: BehaviourSetting) -> dict[str, Value]:
    """What expressions can read of a setting."""
    value = setting.held
    if isinstance(value, tuple):
        letters = "rgb" if isinstance(setting, be.ColorSetting) else "xyz"
        return {f"{name}.{letter}": part for letter, part in zip(letters, value, strict=True)}
    if isinstance(setting, be.ChosenSetting):
        return {}
    return {name: value if isinstance(value, str) else float(value)}


def _joined(message: tuple[Expression, ...]) -> tuple[Expression, ...]:
    parts: list[Expression] = []
    letters = 0  # too many stop the run, and are not worth joining
    for part in message:
        if isinstance(part, ex.Words | ex.Quote | ex.Number) and letters <= LONGEST_MESSAGE:
            text = show_value(part.number if isinstance(part, ex.Number) else part.text)
            letters += len(text)
            if parts and isinstance(last := parts[-1], ex.Words):
                parts[-1] = ex.Words(last.text + text)
            elif text:
                parts.append(ex.Words(text))
        else:
            parts.append(part)
    return tuple(parts)


def _with_plain_numbers(term: Computable) -> Computable:
    known = {
        formula: (-1 if formula.negated else 1) * formula.value.number + 0.0
        for formula in term.formulas
        if isinstance(formula.value, ex.Number)
    }
    rest = tuple(formula for formula in term.formulas if formula not in known)
    term = replace(replace(term, formulas=tuple(known)).filled(known.values()), formulas=rest)
    is_unlimited = known and isinstance(term, PointerSensor) and term.within == 0 and not rest
    return replace(term, within=None) if is_unlimited and isinstance(term, PointerSensor) else term
