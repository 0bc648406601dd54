"""What is solved: a world, with its own goals and with tests that are written outside it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..engine.engine import Engine
from ..stedel.checker import check
from ..stedel.parser import parse_expression
from ..world.diagnostics import InputError, Location, Report
from ..world.logic.expressions import Condition
from ..world.logic.goals import Goal
from ..world.logic.rules import Declaration, Note, Receiver
from ..world.model import World
from ..world.nodes import walk
from ..world.passes.meanings import with_meanings
from ..world.program import Program


@dataclass(frozen=True)
class Subject:
    """A world to be solved. `started` gives a fresh run of it in the real engine."""

    program: Program
    started: Callable[[], AbstractContextManager[Engine]]
    trust: bool = False
    driven: frozenset[int] = frozenset()  # the nodes that Blender's own animation moves or hides
    plays_clips: bool = False  # whether `Animate` moves anything

    @classmethod
    def of(cls, program: Program, trust: bool = False) -> "Subject":
        return cls(program, lambda: nullcontext(Engine(program, trust=trust)), trust)


class Source(NamedTuple):
    """A world as a file or a scene has it."""

    world: World  # checked and flat
    subject_of: Callable[[World], Subject]  # of that world with more tests
    kept: Mapping[str, str]  # the text of each kept run


def python_receivers(program: Program) -> list[str]:
    """Their addresses, whether or not they are trusted to run."""
    terms = (found.term for found in program.world.declarations if not found.muted)
    return [term.url for term in terms if isinstance(term, Receiver) and term.scheme == "python"]


def declared_goals(world: World) -> list[str]:
    return [d.name for d in world.declarations if isinstance(d.term, Goal) and not d.muted]


def with_tests(world: World, tests: Sequence[tuple[str, Location]]) -> tuple[World, list[str]]:
    """A checked, flat world with a condition for each text, and their names."""
    if not tests:
        return world, []
    named = {found.name: found.term for found in world.declarations if found.name}
    nodes = {node.name for node, _ in walk(world.nodes)}
    added: list[Declaration] = []
    for text, where in tests:
        report = Report()
        try:
            value = with_meanings(parse_expression(text, report), named.get, nodes.__contains__)
            report.raise_errors()
        except InputError as error:
            raise InputError(replace(found, where=where) for found in error.diagnostics) from None
        # No name that can be written has a line break.
        added.append(Declaration(f"\n{len(added)}", Condition(value), note=Note(where)))
    world, report = replace(world, statements=(*world.statements, *added)), Report()
    check(world, report)
    report.raise_errors()
    return world, [found.name for found in added]
