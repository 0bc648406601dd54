"""Finds the variables of which only a little matters, however many values they take."""

import math
from collections import defaultdict
from typing import Any

from ..world.hints import Gist
from ..world.logic import actions as act
from ..world.logic import chance, screen
from ..world.logic import expressions as ex
from ..world.logic import triggers as tr
from ..world.logic.expressions import Operator
from ..world.logic.terms import Term, parts
from .relevance import Of, Slice

COMPARISONS = {
    *(Operator.EQUAL, Operator.UNEQUAL, Operator.LESS),
    *(Operator.AT_MOST, Operator.MORE, Operator.AT_LEAST),
}


def constant(term: Term) -> float | None:
    if isinstance(term, ex.Negative) and isinstance(term.value, ex.Number):
        return -term.value.number
    return term.number if isinstance(term, ex.Number) else None


class Counters:
    def __init__(self, part: Slice) -> None:
        self.part, self.program = part, part.program
        self._above: defaultdict[Term, list[Term | None]] = defaultdict(list)
        for expression in part.expressions:
            self._above[expression].append(None)
        for term in part.terms:
            for inner in parts(term):
                self._above[inner].append(term)

    def uses(self, term: Term) -> list[Term | None]:
        """The expressions that hold this one. None is where it stands alone."""
        if isinstance(term, ex.Named):
            return [
                use
                for quoted in (False, True)
                for use in self._above[ex.Named(term.target, quoted)]
            ]
        return self._above[term]

    def thresholds(self, term: Term, uses: list[Term | None] | None = None) -> list[float] | None:
        """The numbers that an expression is compared with, unless it is used in any other way."""
        found = []
        for use in self.uses(term) if uses is None else uses:
            if not (isinstance(use, ex.Operation) and use.operator in COMPARISONS):
                return None
            numbers = [n for n in (constant(use.left), constant(use.right)) if n is not None]
            if not numbers:
                return None
            found += numbers
        return found

    def writers(self, variable: int) -> list[Term | None]:
        """None is a slider, or an action that may be taken back."""
        wiring = self.part.wiring
        return [
            self.program.actions[n].term
            if of is Of.EFFECT and not wiring.can_be_undone(n)
            else None
            for of, n in wiring.causes.get((Of.VARIABLE, variable), ())
        ]

    def gist(self, variable: int) -> Gist | None:
        """What of a variable's value can still make a difference, if that is less than all."""
        entry = self.program.variables[variable]
        name, writers = ex.Named(entry.name), self.writers(variable)
        if None in writers or tr.Changed(entry.name) in self.part[Of.EVENT]:
            return None
        uses, steps = self.uses(name), []
        for term in writers:
            match term:
                case act.Set(value=ex.Operation(left, Operator.PLUS | Operator.MINUS) as step) if (
                    left == name and self._above[step].count(None) == len(self._above[step])
                ):
                    if step in uses:
                        uses.remove(step)
                    steps.append(step)
        if any(self._above[step].count(None) != steps.count(step) for step in steps):
            return None  # the same sum is read elsewhere too
        if isinstance(entry.start, str):
            return self._of_text(variable, uses)
        amounts: list[Any] = [constant(step.right) for step in steps]
        limits = self.thresholds(name, uses)
        if limits is None or not steps or None in amounts:
            return None
        signs = {
            (a >= 0) == (s.operator is Operator.PLUS) for a, s in zip(amounts, steps, strict=True)
        }
        if len(signs) > 1:
            return None
        # Once past the last number that it is compared with, it only goes farther.
        sign = 1 if True in signs else -1
        last = max((sign * limit for limit in limits), default=0.0)
        last += 1e-6 * max(abs(last), 1)
        return Gist(variable, high=last) if sign > 0 else Gist(variable, low=-last)

    def _of_text(self, variable: int, uses: list[Term | None]) -> Gist | None:
        """Of a typed code that has gone wrong, only the length matters."""
        name, numbers = self.program.variables[variable].name, self.program.variable_numbers
        codes: list[str | int] = []
        longest = 0.0
        for use in uses:
            if isinstance(use, ex.Applied):
                longest = max(longest, 0, *(self._limit(use, test) for test in self.uses(use)))
                continue
            if not (isinstance(use, ex.Operation) and use.operator in COMPARISONS):
                return None
            other = use.right if getattr(use.left, "target", "") == name else use.left
            if isinstance(other, ex.Quote):
                codes.append(other.text)
            elif isinstance(other, ex.Named) and self._is_set_at_the_start(numbers[other.target]):
                codes.append(numbers[other.target])
            else:
                return None
        words = tuple(code for code in codes if isinstance(code, str))
        others = tuple(code for code in codes if not isinstance(code, str))
        return Gist(
            variable, None, longest + 1 if longest < math.inf else None, True, words, others
        )

    def _limit(self, length: Term, test: Term | None) -> float:
        """The most that a length is compared with here: a number, or the length of a code."""
        if not (isinstance(test, ex.Operation) and test.operator in COMPARISONS):
            return math.inf
        other = test.right if test.left == length else test.left
        if isinstance(other, ex.Applied) and other.function is ex.Calculation.LENGTH:
            return self._longest(other.value)
        return math.inf if (number := constant(other)) is None else number

    def _longest(self, text: Term) -> float:
        """The most letters that it can have."""
        if isinstance(text, ex.Quote):
            return len(text.text)
        if not (isinstance(text, ex.Named) and text.target in self.program.variable_numbers):
            return math.inf
        variable = self.program.variable_numbers[text.target]
        lengths: list[float] = [len(str(self.program.variables[variable].start))]
        for term in self.writers(variable):
            match term:
                case act.Set(value=ex.Quote(word)):
                    lengths.append(len(word))
                case chance.Pick() if not term.formulas:
                    lengths += (len(f"{end:.0f}") for end in (term.low, term.high))
                case _:
                    return math.inf
        return max(lengths)

    def _is_set_at_the_start(self, variable: int) -> bool:
        causes, program = self.part.wiring.causes, self.program
        keeps = any(isinstance(a.term, act.Restart) and a.term.keep for a in program.actions)
        return not keeps and all(
            of is Of.EFFECT
            and not isinstance(program.actions[action].term, screen.AskText)
            and all(
                by is Of.RULE and program.rules[rule].trigger == tr.Startup()
                for by, rule in causes.get((Of.CONTROLS, action), ())
            )
            for of, action in causes.get((Of.VARIABLE, variable), ())
        )
