"""Settles what the grammar leaves open, once the names are known.

A quoted word is a variable or a condition if there is one of that name, and else a text. `Show`,
`Hide` and `shown` mean a node if there is one of that name, and else a part of the screen.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ..logic import actions as act
from ..logic import expressions as ex
from ..logic import screen
from ..logic.families import Valued
from ..logic.rules import Declaration
from ..logic.terms import Term, descend, substitute
from ..model import World, with_each
from ..nodes import walk

T = TypeVar("T", bound=Term)


def with_meanings(term: T, named: Callable[[str], object], is_node: Callable[[str], bool]) -> T:
    """`named` gives the term that a name is declared as, if any."""

    def is_part(name: str) -> bool:
        return isinstance(named(name), screen.ScreenPart) and not is_node(name)

    def settle(found: Term) -> Term:
        match found:
            case ex.Quote(text) if isinstance(named(text), Valued):
                return ex.Named(text, quoted=True)
            case act.Show(node) if is_part(node):
                return screen.ShowOnScreen(node)
            case act.Hide(node) if is_part(node):
                return screen.HideOnScreen(node)
            case ex.NodeIs(ex.Trait.SHOWN, node) if is_part(node):
                return screen.OnScreen(node)
        return found

    return substitute(term, settle)


def settled(world: World) -> World:
    """Of a world that places no models."""
    nodes = [node for node, _ in walk(world.nodes)]
    declared = (*world.declarations, *(sensor for node in nodes for sensor in node.sensors))
    terms = (term for found in declared for term in descend(found.term))
    if not any(isinstance(term, ex.Quote | screen.ScreenPart) for term in terms):
        return world
    named, names = (
        {found.name: found.term for found in declared if found.name},
        {n.name for n in nodes},
    )

    def settle(found: Declaration) -> Declaration:
        return replace(found, term=with_meanings(found.term, named.get, names.__contains__))

    return with_each(world, lambda node: node, settle)
