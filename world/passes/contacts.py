"""Carries friction and bounce from plain physics over to Blender's, and back.

Plain physics averages two bodies' friction and takes the larger bounce; Blender multiplies both.
No products match every pair, so the new values are exact for each moving body on the usual ground,
and for each still one under the usual moving body.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from statistics import median_low

from ..diagnostics import Report
from ..model import World
from ..nodes import Node, Role, walk
from ..space.bodies import Body, Physics
from ..space.shapes import Geometry

_NOTICEABLE = 0.1  # a difference in a pair's friction or bounce
_DECIMALS = 4
_PLAIN_PAIRS: dict[str, Callable[[float, float], float]] = {
    "friction": lambda one, other: (one + other) / 2,
    "bounce": max,
}


@dataclass(frozen=True)
class _Fit:
    """For friction or for bounce: what to store in Blender in the place of a plain value."""

    pair: Callable[[float, float], float]
    mover: float  # the usual moving body's plain value
    ground: float  # the usual still body's
    new_ground: float

    def moving(self, value: float) -> float:
        return round(self.pair(value, self.ground) / self.new_ground, _DECIMALS)

    def still(self, value: float) -> float:
        mover = self.moving(self.mover)
        # Where the movers have none, any value gives 0. With 1, a later body keeps its own.
        return round(self.pair(self.mover, value) / mover, _DECIMALS) if mover else 1.0


def with_blender_physics(world: World, report: Report) -> World:
    """A flat world that plays as nearly as can be the same, with Blender's physics."""
    if world.physics is Physics.BLENDER:
        return world
    return convert_marked(_with_bodies(world, marked), report)


def marked(body: Body) -> Body:
    """Note that the body's friction and bounce are meant for plain physics."""
    return replace(body, plain=(body.friction, body.bounce))


def convert_marked(world: World, report: Report) -> World:
    """The flat world with Blender's physics, and with new values for its `marked` bodies."""
    moving: list[tuple[Node, Body]] = []
    still: list[Body] = []
    for node, _ in walk(world.nodes):
        if node.body is not None and node.body.plain is not None:
            still.append(node.body) if node.body.mass is None else moving.append((node, node.body))
    has_bare = _has_bare_solid(world)
    fits = {}
    for name in _PLAIN_PAIRS:
        movers = [getattr(body, name) for _, body in moving]
        grounds = [getattr(body, name) for body in still]
        fits[name] = fit = _fit(name, movers, [] if has_bare else grounds)
        partners = [(value, fit.still(value)) for value in _extremes(grounds)]
        for number, old, new in _changed_pairs(fit, movers, partners):
            node = moving[number][0]
            message = (
                f"Blender multiplies two bodies' {name}, so against some bodies that of"
                f" '{node.name or 'a body'}' is {new:.2f} where it was {old:.2f}"
            )
            report.warn(message, node.note.where)

    def converted(body: Body) -> Body:
        if body.plain is None:
            return body
        new = _Fit.still if body.mass is None else _Fit.moving
        friction, bounce = (new(fit, getattr(body, name)) for name, fit in fits.items())
        return replace(body, friction=friction, bounce=bounce)

    return replace(_with_bodies(world, converted), physics=Physics.BLENDER)


def as_imported(world: World) -> World:
    """The flat world with plain physics again, if every body still has its converted values."""
    if any(node.body is not None and node.body.plain is None for node, _ in walk(world.nodes)):
        return world

    def restored(body: Body) -> Body:
        assert body.plain is not None
        return replace(body, friction=body.plain[0], bounce=body.plain[1], plain=None)

    return replace(_with_bodies(world, restored), physics=Physics.PLAIN)


def _fit(name: str, movers: list[float], grounds: list[float]) -> _Fit:
    """Without `grounds`, the ground is a solid that is no body."""
    pair, usual = _PLAIN_PAIRS[name], getattr(Physics.PLAIN.bare, name)
    # Nothing can be divided by a zero, so the usual values are picked among the others.
    mover = median_low([value for value in movers or [usual] if value] or [0.0])
    if not (grounds := [value for value in grounds if pair(mover, value)]):
        return _Fit(pair, mover, usual, getattr(Physics.BLENDER.bare, name))
    ground = median_low(grounds)
    # With its square root, the usual mover is also right against another of its kind.
    new_mover = math.sqrt(mover or pair(mover, ground))
    return _Fit(pair, mover, ground, pair(mover, ground) / new_mover)


def _changed_pairs(
    fit: _Fit, movers: list[float], grounds: list[tuple[float, float]]
) -> Iterator[tuple[int, float, float]]:
    """Each mover that meets something noticeably otherwise: its number, the old and the new."""
    ranked = sorted(range(len(movers)), key=movers.__getitem__)
    for number, value in enumerate(movers):
        others = [movers[other] for other in ranked[:2] + ranked[-2:] if other != number]
        partners = grounds + [(other, fit.moving(other)) for other in others]
        pairs = [(fit.pair(value, old), fit.moving(value) * new) for old, new in partners]
        old, new = max(pairs, key=lambda both: abs(both[0] - both[1]), default=(0.0, 0.0))
        if abs(old - new) > _NOTICEABLE:
            yield number, old, new


def _extremes(values: list[float]) -> list[float]:
    return [min(values), max(values)] if values else []


def _has_bare_solid(world: World) -> bool:
    in_body: list[bool] = []
    for node, parent in walk(world.nodes):
        in_body.append(node.body is not None or (parent >= 0 and in_body[parent]))
        if not in_body[-1] and isinstance(node.shape, Geometry) and node.role is not Role.SURFACE:
            return True
    return False


def _with_bodies(world: World, change: Callable[[Body], Body]) -> World:
    def changed(node: Node) -> Node:
        children = tuple([changed(child) for child in node.children])
        if node.body is None and all(a is b for a, b in zip(children, node.children, strict=True)):
            return node
        return replace(node, body=node.body and change(node.body), children=children)

    if all(node.body is None for node, _ in walk(world.nodes)):
        return world
    statements = (changed(s) if isinstance(s, Node) else s for s in world.statements)
    return replace(world, statements=tuple(statements))
