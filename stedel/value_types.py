"""Tells texts from numbers, and finds where one stands in the place of the other."""

from collections.abc import Iterator, Mapping

from ..world.diagnostics import suggest
from ..world.logic import expressions as ex
from ..world.logic.actions import Set
from ..world.logic.chance import PickValue
from ..world.logic.families import Expression, Valued
from ..world.logic.rules import Declaration
from ..world.logic.terms import Form, Term, slots
from .term_printer import print_name, print_term

_EQUALITIES = (ex.Operator.EQUAL, ex.Operator.UNEQUAL)


class ValueTypes:
    def __init__(self, named: Mapping[str, Declaration]) -> None:
        self._values = [name for name, found in named.items() if isinstance(found.term, Valued)]
        self._texts = {n for n, found in named.items() if isinstance(found.term, ex.TextVariable)}

    def is_text(self, term: Term) -> bool:
        match term:
            case ex.Named(target):
                return target in self._texts
            case ex.Operation(left, ex.Operator.PLUS, right):
                return self.is_text(left) or self.is_text(right)
        return isinstance(term, ex.Quote | ex.Words | ex.AsClock)

    def faults(self, term: Term) -> Iterator[str]:
        """Of the expressions directly inside a term."""
        match term:
            case ex.Operation(left, operator, right) if operator in _EQUALITIES:
                if self.is_text(left) != self.is_text(right):
                    yield f"{self._say(left)} and {self._say(right)}, so they are never equal" + (
                        self._hint(left) or self._hint(right)
                    )
            case ex.Operation(operator=ex.Operator.PLUS):
                pass  # with a text on either side, it joins
            case ex.Operation(left, operator, right):
                yield from self._need(False, f"'{operator}' needs numbers", left, right)
            case ex.Applied(ex.Calculation.LENGTH, value):
                yield from self._need(True, "'length' needs a text", value)
            case Set(target, value):
                yield from self._assigned(target, value)
            case PickValue(target, choices):
                yield from self._assigned(target, *choices)
            case _:
                inner = (getattr(term, n) for n, s in slots(term).items() if s.form is Form.TERM)
                values = (part for part in inner if isinstance(part, Expression))
                yield from self._need(False, "a number or a test is needed here", *values)

    def doubt(self, term: Term) -> str:
        """Of a word in quotes that its writer may have meant otherwise."""
        match term:
            case ex.Named(target, True) if self._texts and print_term(ex.Named(target))[0] != '"':
                word = target.rpartition(".")[2]
                return (
                    f'"{word}" means the value of {word}, and not this word; leave the quotes out, '
                    f'or for the word write "{word[:1]}" + "{word[1:]}"'
                )
            case ex.Operation(left, ex.Operator.PLUS, right) if not self._texts:
                hints = (self._hint(side) for side in (left, right))
                return next((f"this joins a text, and adds nothing{h}" for h in hints if h), "")
        return ""

    def _assigned(self, variable: str, *values: Expression) -> Iterator[str]:
        if variable in self._values:
            holds = "texts" if variable in self._texts else "numbers"
            yield from self._need(variable in self._texts, f"'{variable}' holds {holds}", *values)

    def _need(self, text: bool, why: str, *values: Expression) -> Iterator[str]:
        for value in values:
            is_unknown = isinstance(value, ex.Named) and value.target not in self._values
            if self.is_text(value) != text and not is_unknown:
                remedy = f'; write "" + ({print_term(value)}) for its digits' if text else ""
                yield f"{why}, but {self._say(value)}{remedy or self._hint(value)}"

    def _say(self, value: Expression) -> str:
        written = print_name(value.target) if isinstance(value, ex.Named) else print_term(value)
        return f"{written[:60]} is a {'text' if self.is_text(value) else 'number'}"

    def _hint(self, value: Expression) -> str:
        """A quoted name with a slip in it is a text."""
        return suggest(value.text, self._values) if isinstance(value, ex.Quote) else ""
