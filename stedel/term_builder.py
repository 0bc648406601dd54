"""Builds terms from parse trees."""

import re
from collections.abc import Iterator
from typing import Any, cast

from lark import Token, Tree

from ..world.diagnostics import Location, Report
from ..world.logic import expressions as ex
from ..world.logic.actions import Use
from ..world.logic.behaviours import Given, NumberSetting, PointSetting, TextSetting
from ..world.logic.families import NUMERIC, Computable, Expression, Formula, Trigger
from ..world.logic.rules import Control, Rule, Verb
from ..world.logic.terms import Form, ListStyle, Slot, Term, kinds_of, slots
from ..world.logic.triggers import FirstTimes, NotVisible, Pair, Times
from ..world.space.surface_joints import Joint
from ..world.space.transforms import Vec3
from .feeder import Branch, first_token, read_fragment
from .grammar import grammar
from .tokens import Source, scan, unquote

MAX_NUMBER = 1e12
_LONGEST_QUOTED = 120  # letters of an expression, in a message about it
_FULL_BAR = 100.0  # for a variable that starts at 0

# Of a message: fixed words, an expression, whose quoted names may hold braces, or a lone brace.
_PIECE = re.compile(r'(?:[^{}]|\{\{|\}\})+|\{(?:"(?:\\.|[^"\\])*"|[^{}"])*\}|[{}]')
_SIGNS = {operator.lower(): operator for operator in ex.Operator}
_SIGNS |= {"==": ex.Operator.EQUAL, "<>": ex.Operator.UNEQUAL}
_PAIRS = {cast(type[Pair], kind).word.lower().replace(" ", ""): kind for kind in kinds_of(Pair)}


def subtrees(tree: Branch, *names: str) -> list[Branch]:
    found = [child for child in tree.children if isinstance(child, Tree)]
    return [child for child in found if child.data in names] if names else found


def keywords(tree: Branch) -> list[str]:
    return [child.lower() for child in tree.children if isinstance(child, Token)]


class TermBuilder:
    """Collects in `names` where each name stood."""

    def __init__(self, source: Source, report: Report) -> None:
        self.source, self.report = source, report
        self.names: list[tuple[str, Location]] = []

    def where(self, tree: Branch) -> Location:
        return self.source.locate(first_token(tree))

    def name(self, tree: Branch) -> str:
        token = first_token(tree)
        name = unquote(token) if token.type == "STRING" else str(token)
        self.names.append((name, self.source.locate(token)))
        return name

    def number(self, tree: Branch) -> float:
        value = 0.0 if tree.data == "formula" else float("".join(keywords(tree)))
        if abs(value) > MAX_NUMBER:
            self.report.error(
                f"this number is beyond the limit of {MAX_NUMBER:g}", self.where(tree)
            )
            return 1.0
        return value

    def vector(self, tree: Branch) -> Vec3:
        x, y, z = map(self.number, subtrees(tree))
        return (x, y, z)

    def joint(self, tree: Branch) -> Joint:
        try:
            angles = [repr(self.number(angle)) for angle in subtrees(tree)]
            return Joint.from_words(" ".join(keywords(tree) + angles))
        except ValueError as error:
            self.report.error(str(error), self.where(tree))
            return Joint()

    def term(self, tree: Branch) -> Any:
        if tree.data in grammar().kinds:
            return self.declared_kind(grammar().kinds[tree.data], tree)
        return getattr(self, f"_{tree.data}")(tree)

    def declared_kind(self, kind: type[Term], tree: Branch) -> Term:
        given: dict[str, Any] = {}
        formulas: list[Formula] = []
        for child in subtrees(tree):
            if child.data.startswith("field_"):
                name = child.data.removeprefix("field_")
                if name in given:
                    self.report.error("this is given twice", self.where(child))
                given[name] = self.field(slots(kind)[name], child)
                formulas += self.formulas(kind, name, child)
        if formulas:
            order = list(slots(kind))
            given["formulas"] = tuple(sorted(formulas, key=lambda f: order.index(f.stands_for)))
        return kind(**given)

    def formulas(self, kind: type[Term], name: str, field: Branch) -> Iterator[Formula]:
        if slots(kind)[name].form not in NUMERIC:
            return
        (inner,) = subtrees(field)
        for part, tree in enumerate(subtrees(inner) if inner.data == "amounts" else [inner]):
            if tree.data == "formula" and issubclass(kind, Computable):
                yield Formula(name, part, self._bracketed(tree), keywords(tree)[0] == "-")
            elif tree.data == "formula":
                self.report.error("only an action's numbers can be expressions", self.where(tree))

    def field(self, slot: Slot, tree: Branch) -> Any:
        if slot.choices is not None:
            return next(c for c in slot.choices if c.lower().split() == keywords(tree))
        inner = subtrees(tree)
        match slot.form:
            case Form.FLAG:
                return True
            case Form.NUMBER:
                return self.number(inner[0])
            case Form.COUNT:
                if not (number := self.number(inner[0])).is_integer():
                    self.report.error("this must be a whole number", self.where(tree))
                return int(number)
            case Form.VECTOR | Form.SIZE | Form.COLOR:
                return self.vector(inner[0])
            case Form.JOINT:
                return self.joint(inner[0])
            case Form.TERM:
                return self.term(inner[0])
            case Form.TERMS if slot.style is ListStyle.MESSAGE:
                return self.message(unquote(first_token(tree)), self.where(tree))
            case Form.TERMS if slot.style is ListStyle.NAMES:
                part: Any = slot.accepts[0]
                return tuple(part(self.name(child)) for child in inner)
            case Form.TERMS:
                return tuple(map(self.term, inner))
        return self.name(tree)

    def message(self, text: str, where: Location) -> tuple[Expression, ...]:
        parts: list[Expression] = []
        for piece in (found[0] for found in _PIECE.finditer(text)):
            if piece in ("{", "}"):
                self.report.error(f"a message has a lone '{piece}'; write it twice", where)
                break
            if piece[0] == "{" and piece[1] != "{":
                parts.append(self.expression_in(piece[1:-1], where))
            else:
                parts.append(ex.Words(piece.replace("{{", "{").replace("}}", "}")))
        return tuple(parts)

    def expression_in(self, text: str, where: Location) -> Expression:
        return self.expressions_in(text, where, "expression")[0]

    def expressions_in(self, text: str, where: Location, rule: str) -> tuple[Expression, ...]:
        """Read a text of its own by a rule of the grammar, and report its faults at `where`."""
        source, report = scan(text, where.file), Report()
        tree = read_fragment(source, rule, report)
        trees = [] if tree is None else subtrees(tree) if tree.data == rule else [tree]
        expressions = tuple(map(TermBuilder(source, report).term, trees)) or (ex.Number(),)
        shown = text if len(text) <= _LONGEST_QUOTED else f"{text[:_LONGEST_QUOTED]}..."
        for found in report.errors:
            self.report.error(f"in '{shown}': {found.message}", where)
        return expressions

    def _bracketed(self, tree: Branch) -> Any:
        return self.term(subtrees(tree)[0])

    def _use(self, tree: Branch) -> Use:
        return Use(self.name(tree))

    def _control(self, tree: Branch) -> Control:
        verb, action = subtrees(tree)
        return Control(Verb(keywords(verb)[0]), self.term(action))

    def _rule(self, tree: Branch) -> Rule:
        each = "".join(self.name(subtrees(found)[0]) for found in subtrees(tree, "each"))
        trigger, *rest = (part for part in subtrees(tree) if part.data != "each")
        first: Trigger = self.term(trigger)
        test = self.term(rest.pop(0)) if rest[0].data != "controls" else None
        then, *otherwise = (tuple(map(self.term, subtrees(found))) for found in rest)
        return Rule(first, test, then, otherwise[0] if otherwise else (), each)

    def _given(self, tree: Branch) -> Given:
        """What kind of setting it is for is not known yet: see `passes.reuse.typed`."""
        setting, value = self.name(subtrees(tree)[0]), subtrees(tree)[1]
        if value.data == "name":
            return Given(setting, TextSetting(text=self.name(value)))
        if value.data == "vector":
            return Given(setting, PointSetting(spot=self.vector(value)))
        return Given(setting, NumberSetting(number=self.number(value)))

    def _pair(self, tree: Branch) -> Term:
        left, operator, right = subtrees(tree)
        kind: Any = _PAIRS["".join(keywords(operator)).removesuffix("sec")]
        pair: Term = kind(self.term(left), self.term(right), *map(self.number, subtrees(operator)))
        return pair

    def _count(self, tree: Branch) -> Trigger:
        words = keywords(tree)
        count = float(words[-2])
        if not (count.is_integer() and count <= 1e9):
            self.report.error(f"'{words[-2]}' is not a whole number of times", self.where(tree))
            count = 1
        kind = FirstTimes if words[0] == "first" else Times
        return kind(self.term(subtrees(tree)[0]), int(count))

    def _not_visible(self, tree: Branch) -> Trigger:
        return NotVisible(self.name(subtrees(tree)[0]))

    def _operation(self, tree: Branch) -> Expression:
        left, right = subtrees(tree)
        return ex.Operation(self.term(left), _SIGNS[keywords(tree)[0]], self.term(right))

    def _denial(self, tree: Branch) -> Expression:
        return ex.Not(self._bracketed(tree))

    def _negative(self, tree: Branch) -> Expression:
        (inner,) = subtrees(tree)
        if inner.data == "literal":
            return ex.Number(-self.number(inner))
        return ex.Negative(self.term(inner))

    def _literal(self, tree: Branch) -> ex.Number:
        return ex.Number(self.number(tree))

    _number = _literal

    def _truth(self, tree: Branch) -> ex.Number:
        return ex.Number(float(keywords(tree) == ["true"]))

    def _named(self, tree: Branch) -> Expression:
        return ex.Named(self.name(tree))

    def _condition(self, tree: Branch) -> Term:
        return ex.Condition(self._bracketed(tree))

    def _variable(self, tree: Branch) -> Term:
        start, showings = self.term(subtrees(tree)[1]), subtrees(tree, "showing")
        if len(showings) > 1 or keywords(tree).count("saved") > 1:
            self.report.error("this is given twice", self.where(tree))
        caption: tuple[Expression, ...] = ()
        full = None
        for showing in showings:
            for text in subtrees(showing, "quote"):
                caption = self.message(unquote(first_token(text)), self.where(text))
            if "bar" in keywords(showing) and isinstance(start, ex.Quote):
                self.report.error("a text cannot be shown as a bar", self.where(showing))
            elif "bar" in keywords(showing):
                given = map(self.number, subtrees(showing, "number"))
                full = next(given, start.number if start.number > 0 else _FULL_BAR)
        shown, saved = bool(showings), "saved" in keywords(tree)
        if isinstance(start, ex.Quote):
            return ex.TextVariable(start.text, shown, caption, saved)
        return ex.Variable(start.number, shown, caption, full, saved)

    def _quote(self, tree: Branch) -> Expression:
        return ex.Quote(self.name(tree))

    def _as_clock(self, tree: Branch) -> Expression:
        return ex.AsClock(self._bracketed(tree))
