"""Refuses numbers that no reader would take back, before a file is written."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np

from ..world.diagnostics import OutputError
from ..world.logic.rules import Declaration
from ..world.model import Definition, Fitting, Statement, World
from ..world.nodes import Node, walk

LARGEST = 1e39  # just beyond what the 32 bits of Blender and OGRE hold

# These fields hold no numbers, or hold statements, which are looked at by themselves.
_SKIPPED = {"children", "sensors", "note", "foreign"}


def refuse_absurd_numbers(world: World) -> None:
    """Raise for a number that is not finite. Each writer has its own narrower limits as well."""
    seen: set[int] = set()
    worlds = {id(world): world}
    for inner in (pending := [world]):
        for owner in _owners(inner.statements):
            refuse_beyond(LARGEST, owner, owner, seen)
        placed = {id(r.world): r.world for r in inner.resources.values() if r.world is not None}
        pending += [found for key, found in placed.items() if key not in worlds]
        worlds |= placed


def refuse_beyond(
    limit: float, value: object, owner: Node | Declaration, seen: set[int] | None = None
) -> None:
    """`seen` has the ids of what was looked at before, such as a mesh that many nodes share."""
    pending: list[Any] = [value]
    seen = set() if seen is None else seen
    while pending:
        found = pending.pop()
        if isinstance(found, float):
            if not abs(found) <= limit:
                fault = f"beyond the limit of {limit:g}" if math.isfinite(found) else "not finite"
                raise refusal(owner, f"has the number {found:g}, which is {fault}")
        elif isinstance(found, tuple | list):
            pending += found
        elif isinstance(found, np.ndarray):
            if found.dtype.kind == "f" and found.size:
                pending += float(found.min()), float(found.max())
        elif (names := _fields(type(found))) and id(found) not in seen:  # type: ignore[arg-type]
            seen.add(id(found))
            pending += [getattr(found, name) for name in names]


def refusal(owner: Node | Declaration, fault: str) -> OutputError:
    kind = "node" if isinstance(owner, Node) else type(owner.term).__name__
    name = f"'{owner.name}'" if owner.name else f"an unnamed {kind}"
    return OutputError(f"{name} {fault}", owner.note.where)


@contextmanager
def naming(nodes: Iterable[Node]) -> Iterator[None]:
    """An error at the place where one of the nodes was declared gets that node's name."""
    try:
        yield
    except OutputError as error:
        cause = error.diagnostics[0]
        found = (node.name for node, _ in walk(nodes) if node.note.where == cause.where)
        name = next(filter(None, found), "")
        if not name or cause.where.file in ("", name):  # an object's place is its name
            raise
        raise OutputError(f"in '{name}', {cause.message}", cause.where) from error


def _owners(statements: Iterable[Statement]) -> Iterator[Node | Declaration]:
    for found in statements:
        match found:
            case Declaration():
                yield found
            case Definition():
                yield from _owners(found.statements)
            case Fitting():
                yield from found.sensors
            case Node():
                for node, _ in walk([found]):
                    yield node
                    yield from node.sensors


@cache
def _fields(kind: type) -> tuple[str, ...]:
    names = [field.name for field in fields(kind)] if is_dataclass(kind) else []
    return tuple(name for name in names if name not in _SKIPPED)
