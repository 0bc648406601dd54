"""What a flat world uses, which decides what its publication needs."""

from collections.abc import Iterator
from typing import TypeVar

from ...world.logic.hands import Carry
from ...world.logic.rules import Declaration
from ...world.logic.screen import ScreenButton, ScreenCard, ScreenTheme
from ...world.logic.terms import Form, Term, descend, values
from ...world.model import World
from ...world.nodes import Node, walk
from ...world.space.shapes import Shape, center, extent
from ...world.space.transforms import Vec3

T = TypeVar("T", bound=Term)


def declarations(world: World) -> Iterator[tuple[Declaration, int]]:
    """In the order of declaration, each with the number of the node that holds it, or -1."""
    count = 0
    for statement in world.statements:
        if isinstance(statement, Declaration):
            yield statement, -1
        elif isinstance(statement, Node):
            for node, _ in walk([statement]):
                yield from ((sensor, count) for sensor in node.sensors)
                count += 1


def terms(world: World, *kinds: type[T]) -> Iterator[T]:
    """Every term of these kinds, at any depth, in what is not muted."""
    for found, _ in declarations(world):
        if not found.muted:
            yield from (term for term in descend(found.term) if isinstance(term, kinds))


def mentioned(world: World) -> set[str]:
    """The nodes that logic names."""
    live = (found.term for found, _ in declarations(world) if not found.muted)
    return {name for term in live for _, _, name in values(term, Form.NODE)} - {""}


def image_of(term: Term) -> str:
    """The file that a term shows on the screen, if any."""
    if isinstance(term, ScreenTheme):
        return term.logo
    return term.image if isinstance(term, ScreenButton | ScreenCard | Carry) else ""


def boxes(world: World) -> dict[Shape, tuple[Vec3, Vec3]]:
    """Each shape's extent and centre. A mesh is measured once, however many nodes have it."""
    shapes = {node.shape for node, _ in walk(world.nodes) if node.shape is not None}
    return {shape: (extent(shape, world.up), center(shape)) for shape in shapes}


def bodies(world: World) -> list[Node]:
    """The nodes that have mass."""
    return [node for node, _ in walk(world.nodes) if node.body and node.body.mass is not None]
