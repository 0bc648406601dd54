"""Feeds tokens to the LALR parser: tells keywords from names, and goes on after an error."""

import re
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lark import Token, Tree
from lark.parsers.lalr_analysis import Shift

from ..world.diagnostics import Report
from ..world.scopes import suggest
from .grammar import grammar
from .tokens import Source

Branch: TypeAlias = Tree[Token]

MAX_DEPTH = 200
MAX_ERRORS = 100

_LOOKAHEAD = 4
_END = "$END"
# Our own shapes are keywords only before their properties, so that a node may be called Plane.
_OUR_SHAPES = {"capsule", "plane", "mesh", "curve"}
_THEIR_PROPERTIES = {"radius", "height", "width", "file", "points", "color", "mass", "convex"}
_LISTED = 8


@dataclass
class Forest:
    statements: list[Branch] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)  # the words of statements that have errors


class _Feeder:
    def __init__(self, source: Source, start: str) -> None:
        self.source, self.tokens, self.start = source, source.tokens, start
        self.grammar = grammar()
        self.restart()

    def restart(self) -> None:
        self.parser: Any = self.grammar.lark.parse_interactive("", self.start)
        self.state: Any = self.parser.parser_state
        self.table = self.state.parse_conf.states

    def after(self, stack: list[int], terminal: str) -> list[int] | None:
        """The states after `terminal`, or None. LALR tables alone accept too much."""
        stack = stack.copy()
        while (step := self.table[stack[-1]].get(terminal)) is not None:
            action, argument = step
            if action is Shift:
                return [*stack, argument]
            del stack[len(stack) - len(argument.expansion) :]
            stack.append(self.table[stack[-1]][argument.origin.name][1])
            if terminal == _END and stack[-1] == self.state.parse_conf.end_state:
                return stack
        return None

    def readings(self, index: int) -> list[str]:
        """The terminals that a token could be, the keyword first."""
        if index == len(self.tokens):
            return [_END]
        token = self.tokens[index]
        if token.type in ("NUMBER", "STRING"):
            return [token.type]
        word = token.lower()
        keyword = self.grammar.terminals.get(word)
        if word in _OUR_SHAPES and self.tokens[max(index - 2, 0)].lower() != "follow":
            ahead = [found.lower() for found in self.tokens[index + 1 : index + 3]]
            keyword = keyword if ahead[:1] == ["{"] and ahead[-1] in _THEIR_PROPERTIES else None
        return [found for found in (keyword, token.type == "NAME" and "NAME") if found]

    def reach(self, stack: list[int], index: int, terminal: str, limit: int) -> int:
        """How many tokens, up to `limit`, can be read if this one is `terminal`."""
        after = self.after(stack, terminal)
        if after is None:
            return 0
        if terminal == _END or limit == 1:
            return limit
        ahead = (self.reach(after, index + 1, t, limit - 1) for t in self.readings(index + 1))
        return 1 + max(ahead, default=0)

    def choose(self, index: int) -> str | None:
        stack = self.state.state_stack
        fitting = [t for t in self.readings(index) if self.after(stack, t) is not None]
        if len(fitting) < 2:
            return fitting[0] if fitting else None
        return max(fitting, key=lambda terminal: self.reach(stack, index, terminal, _LOOKAHEAD))

    def feed(self, index: int) -> int | Branch:
        """Read from `index` on: the tree, or the index of the token that does not fit."""
        while (terminal := self.choose(index)) not in (None, _END):
            if len(self.state.state_stack) > 6 * MAX_DEPTH:
                return index
            token = self.tokens[index]
            token.type = terminal or ""
            self.parser.feed_token(token)
            index += 1
        if terminal is None:
            return index
        tree: Branch = self.parser.feed_eof()
        return tree

    def complain(self, index: int, report: Report) -> None:
        stack, spell = self.state.state_stack, self.grammar.spellings
        if not self.tokens:
            report.error("an expression is missing")
            return
        token = self.tokens[min(index, len(self.tokens) - 1)]
        fitting = [t for t in self.table[stack[-1]] if t in spell and self.after(stack, t)]
        expected = sorted(spell[t] for t in fitting if t != "STRING" or "NAME" not in fitting)
        found = f"unexpected '{token[:40]}'" if index < len(self.tokens) else "the text ends early"
        where = self.source.locate(token)
        if len(stack) > 6 * MAX_DEPTH:
            message = f"this is nested more than {MAX_DEPTH} deep"
        elif token in ('"', "\u201c"):
            message = "this quote is not closed on its line"
        elif re.fullmatch(r"\d,\d", where.text[where.column - 2 : where.column + 1]):
            message = "unexpected ','; write decimals with a point, not a comma"
        elif hint := suggest(token, (word.strip("'") for word in expected if word[0] == "'")):
            message = found + hint
        elif len(expected) <= _LISTED:
            message = f"{found}; expected {' or '.join(expected)}"
        else:
            message = found
        report.error(message, where)

    def finished_statements(self) -> list[Branch]:
        """What was read before the statement that failed."""
        found: list[Branch] = []
        for value in self.state.value_stack:
            if not isinstance(value, Tree):
                break
            parts = value.children if value.data.startswith("__start") else [value]
            found += [p for p in parts if isinstance(p, Tree) and p.data in ("statement", "up")]
        return found

    def next_statement(self, index: int, after: int) -> int:
        """Where to go on: a line that begins as a statement does."""
        for found in range(max(index, after + 1), len(self.tokens)):
            token = self.tokens[found]
            begins = token.line != self.tokens[found - 1].line or token.lower() == "when"
            stack = self.state.state_stack
            if begins and any(self.reach(stack, found, t, 2) == 2 for t in self.readings(found)):
                return found
        return len(self.tokens)


def last_token(tree: Branch) -> Token:
    found: Branch | Token = tree
    while isinstance(found, Tree):
        found = found.children[-1]
    return found


def first_token(tree: Branch) -> Token:
    found: Branch | Token = tree
    while isinstance(found, Tree):
        found = found.children[0]
    return found


def _is_shallow(tree: Branch, source: Source, report: Report) -> bool:
    level, depth = [tree], 0
    while level and depth <= MAX_DEPTH:
        depth += any(found.data != "branches" for found in level)
        level = [child for found in level for child in found.children if isinstance(child, Tree)]
    if level:
        where = source.locate(first_token(level[0]))
        report.error(f"this is nested more than {MAX_DEPTH} deep", where)
    return not level


def read_statements(source: Source, report: Report) -> Forest:
    feeder, forest, tokens = _Feeder(source, "start"), Forest(), source.tokens
    index = open_braces = errors = 0
    while isinstance(result := feeder.feed(index), int):
        finished = feeder.finished_statements()
        first = (last_token(finished[-1]).start_pos or 0) + 1 if finished else index
        closes_failed = result < len(tokens) and tokens[result] == "}" and open_braces > 0
        if not closes_failed:
            feeder.complain(result, report)
            errors += 1
        forest.statements += finished
        feeder.restart()
        index = feeder.next_statement(result, index) if errors < MAX_ERRORS else len(tokens)
        skipped = tokens[first:index]
        forest.unread.update(str(token).strip('"') for token in skipped)
        open_braces = max(open_braces + skipped.count("{") - skipped.count("}"), 0)  # type: ignore[arg-type]
    forest.statements += [child for child in result.children if isinstance(child, Tree)]
    forest.statements = [tree for tree in forest.statements if _is_shallow(tree, source, report)]
    return forest


def read_expression(source: Source, report: Report) -> Branch | None:
    feeder = _Feeder(source, "expression")
    if isinstance(result := feeder.feed(0), int):
        feeder.complain(result, report)
        return None
    return result if _is_shallow(result, source, report) else None
