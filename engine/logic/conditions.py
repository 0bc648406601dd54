"""Raises `Becomes` when a condition that a rule waits for turns true."""

from collections import defaultdict
from collections.abc import Iterator

from ...world.diagnostics import RunError
from ...world.logic import expressions as ex
from ...world.logic.terms import Term, descend
from ...world.logic.triggers import Becomes
from ..actions.player import placed
from .expressions import Interpreter

_ARITHMETIC = (ex.Number, ex.Named, ex.Operation, ex.Not, ex.Negative)


class Conditions:
    """One that reads only variables is looked at only after they were assigned."""

    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, self.stage = interpreter, interpreter.stage
        self._watched = [
            found
            for found in self.stage.world.declarations
            if isinstance(found.term, ex.Condition) and Becomes(found.name) in self.stage.watched
        ]
        self._always: set[int] = set()
        self._readers: defaultdict[str, set[int]] = defaultdict(set)
        for number, found in enumerate(self._watched):
            for term in self._terms(found.name):
                if isinstance(term, ex.Named):
                    self._readers[term.target].add(number)
                elif not isinstance(term, _ARITHMETIC):
                    self._always.add(number)
        self.reset()

    def _terms(self, name: str) -> Iterator[Term]:
        names, bodies = [name], self.interpreter.conditions
        for current in names:
            for term in descend(bodies[current]):
                yield term
                if (
                    isinstance(term, ex.Named)
                    and term.target in bodies
                    and term.target not in names
                ):
                    names.append(term.target)

    def reset(self) -> None:
        self._true: set[int] = set()
        self._unseen = set(range(len(self._watched)))

    def turned_true(self) -> Iterator[Becomes]:
        due = self._always.union(self._unseen, *(self._readers[v] for v in self.stage.assigned))
        self._unseen.clear()
        self.stage.assigned.clear()
        for number in sorted(due):
            found = self._watched[number]
            try:
                holds = self.interpreter(ex.Named(found.name))
            except RunError as error:
                raise placed(error, found.note.where) from None
            if holds and number not in self._true:
                yield Becomes(found.name)
            (self._true.add if holds else self._true.discard)(number)
