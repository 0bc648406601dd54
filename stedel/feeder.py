"""Feeds tokens to the LALR parser: tells keywords from names, and goes on after an error."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

from lark import Token, Tree
from lark.parsers.lalr_analysis import Shift

from ..world.diagnostics import Report, suggest
from .grammar import grammar
from .keywords import weak_keywords
from .shape_properties import PROPERTIES
from .slips import advice
from .tokens import QUOTES, Source, unquote

Branch: TypeAlias = Tree[Token]

MAX_DEPTH = 200
MAX_ERRORS = 100

_LOOKAHEAD = 4
_END = "$END"
# Keywords that are read as a name only in the place of a node's, so it may be called Ghost.
_FLAGS = {"hidden", "spare", "ghost", "collider"}
# Words that stand before the brace of a block that holds no statements, and how far before.
_BLOCKS = {"serial": 1, "parallel": 1, "pick": 1, "screentheme": 1, "ask": 2, "screencard": 2}
_TOP_LEVEL = ("up", "physics", "statement")
_LISTED = 8
_LIKE_A_KEYWORD = 0.7  # there are so many that most words are half like one


@dataclass
class ParseTrees:
    statements: list[Branch]
    unread: set[str]  # the words of statements that have errors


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
        """The terminals that a token could be, the likelier first."""
        if index == len(self.tokens):
            return [_END]
        token = self.tokens[index]
        if token.type in ("NUMBER", "STRING"):
            return [token.type]
        word = token.lower()
        keyword = self.grammar.terminals.get(word)
        readings = [found for found in (keyword, token.type == "NAME" and "NAME") if found]
        if word in _FLAGS and index and self.tokens[index - 1].lower() in ("spatialgraph", ">"):
            return readings[::-1]
        is_weak = word in weak_keywords() and not self.opens_properties(index)
        return readings[::-1] if is_weak else readings

    def opens_properties(self, index: int) -> bool:
        ahead = [token.lower() for token in self.tokens[index + 1 : index + 3]]
        return ahead[:1] == ["{"] and ahead[-1] in PROPERTIES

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
        # Properties are any names and numbers, so a branch with a slip would pass for them.
        limit = _LOOKAHEAD - (self.tokens[index - 1] == "{")
        return max(fitting, key=lambda terminal: self.reach(stack, index, terminal, limit))

    def is_too_deep(self) -> bool:
        return len(self.state.state_stack) > 6 * MAX_DEPTH

    def feed(self, index: int) -> int | Branch:
        """Read from `index` on: the tree, or the index of the token that does not fit."""
        while (terminal := self.choose(index)) not in (None, _END):
            if self.is_too_deep():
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
        shown = f"'{token[:40]}'" if token.isprintable() else ascii(token[:40])
        found = f"unexpected {shown}" if index < len(self.tokens) else "the text ends early"
        where, keywords = self.source.locate(token), [w.strip("'") for w in expected if w[0] == "'"]
        hint = suggest(token, keywords, _LIKE_A_KEYWORD)
        if index < len(self.tokens) and not hint:
            before = self.tokens[max(index - 2, 0) : index]
            hint = advice(before, token, token.lower() in self.grammar.terminals, expected)
        if self.is_too_deep():
            message = f"this is nested more than {MAX_DEPTH} deep"
        elif token.type == "SIGN" and token[0] in QUOTES:
            message = "this quote is not closed on its line"
        elif re.fullmatch(r"\d,\d", where.text[where.column - 2 : where.column + 1]):
            message = "unexpected ','; write decimals with a point, not a comma"
        elif hint:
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
            found += [p for p in parts if isinstance(p, Tree) and p.data in _TOP_LEVEL]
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


def _closings(tokens: list[Token]) -> dict[int, int]:
    """For each opening brace that has one, the index of its closing brace."""
    closings: dict[int, int] = {}
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token == "{":
            opened.append(index)
        elif token == "}" and opened:
            closings[opened.pop()] = index
    return closings


def _span(tree: Branch) -> range:
    return range(first_token(tree).start_pos or 0, (last_token(tree).start_pos or 0) + 1)


def read_statements(source: Source, report: Report) -> ParseTrees:
    """The rest of a block that has an error is read for further errors, but not kept."""
    feeder, tokens = _Feeder(source, "start"), source.tokens
    trees: list[Branch] = []
    closings = _closings(tokens)
    index = spoilt_until = errors = 0
    while isinstance(result := feeder.feed(index), int):
        finished = feeder.finished_statements()
        trees += [tree for tree in finished if _span(tree).start >= spoilt_until]
        if not (errors and tokens[result : result + 1] == ["}"]):
            feeder.complain(result, report)
            errors += 1
        if errors == MAX_ERRORS or feeder.is_too_deep():
            break
        first, resume = _span(finished[-1]).stop if finished else index, result
        feeder.restart()
        for at in range(first, feeder.next_statement(result, index)):
            if tokens[at] == "{":
                is_model = any(tokens[max(at - far, 0)].lower() == "define" for far in (2, 4))
                spoilt_until = max(spoilt_until, closings.get(at, len(tokens) * is_model))
                if any(tokens[max(at - far, 0)].lower() == word for word, far in _BLOCKS.items()):
                    resume = max(resume, closings.get(at, 0))
        index = feeder.next_statement(resume, index)
    else:
        rest = (child for child in result.children if isinstance(child, Tree))
        trees += [tree for tree in rest if _span(tree).start >= spoilt_until]
    trees = [tree for tree in trees if _is_shallow(tree, source, report)]
    gaps = pairwise([range(0), *map(_span, trees), range(len(tokens), 0)])
    unread = (token for left, right in gaps for token in tokens[left.stop : right.start])
    return ParseTrees(
        trees, {unquote(token) if token.type == "STRING" else str(token) for token in unread}
    )


def read_fragment(source: Source, rule: str, report: Report) -> Branch | None:
    feeder = _Feeder(source, rule)
    if isinstance(result := feeder.feed(0), int):
        feeder.complain(result, report)
        return None
    return result if _is_shallow(result, source, report) else None
