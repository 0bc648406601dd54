"""Sorts any world's nodes into a model's flat bodies, and says what a model cannot hold."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ...world.diagnostics import Location, Report
from ...world.logic.rules import Declaration, Receiver
from ...world.model import World
from ...world.nodes import Foreign, Node, Presence, local_matrix
from ...world.passes.rigid_shapes import split
from ...world.space import transforms as tf
from ...world.space.shapes import Camera, Curve, Emitter, ForceField, Geometry, Light, Start
from ...world.space.transforms import Array
from ..disk.xml import Element
from .spelling import spellings
from .vocabulary import FORMAT

_MOST_NAMES = 30


@dataclass(frozen=True, eq=False)
class PlacedNode:
    node: Node
    matrix: Array  # in its group's axes; a joint's is in the model's
    is_own: bool = False  # whether it is the shape of the group's own node


@dataclass(frozen=True, eq=False)
class PlacedGroup:
    """A body, or a group that stands still."""

    node: Node
    pose: Array  # without scale, which its items have instead
    old: Element | None
    items: list[PlacedNode] = field(default_factory=list)


class Losses:
    """One warning for each kind of thing that is not carried, with the things' names."""

    def __init__(self) -> None:
        self._names: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(self, what: str, name: str) -> None:
        self._names[what][name] = None

    def tell(self, report: Report, where: Location) -> None:
        for what, found in self._names.items():
            names = list(found)
            for start in range(0, len(names), _MOST_NAMES):
                report.warn(f"{what}: {', '.join(names[start : start + _MOST_NAMES])}", where)


def title(node: Node) -> str:
    """What to call a node in a warning."""
    kind = type(node.shape).__name__.removesuffix("Shape").lower() if node.shape else "node"
    where = f" at {node.note.where}" if node.note.where.file else ""
    return f"'{node.name}'" if node.name else f"the {kind}{where}"


def _declared(found: Declaration) -> str:
    where = f" ({found.note.where})" if found.note.where.file else ""
    return f"'{found.name}'" if found.name else f"{found.term.label}{where}"


def old_tag(node: Node, *tags: str) -> Element | None:
    """The XML that the node was imported from, if that was one of these tags."""
    return next((found for found in spellings(node.foreign) if found.tag in tags), None)


@dataclass(frozen=True)
class ModelLayout:
    groups: list[PlacedGroup] = field(default_factory=list)
    loose: list[PlacedNode] = field(default_factory=list)  # lights and the like that follow no body
    joints: list[PlacedNode] = field(default_factory=list)
    receivers: list[Receiver] = field(default_factory=list)


def lay_out(world: World, losses: Losses) -> ModelLayout:
    """Sort a flat, y-up world into a model's groups, joints and receivers."""
    layout = ModelLayout()
    for found in world.declarations:
        if isinstance(found.term, Receiver) and not found.muted:
            layout.receivers.append(found.term)
        else:
            losses.add("a model holds no logic, so this is left out", _declared(found))
    if world.gravity is not None:
        losses.add("a model cannot set this, so it is left out", "the scene's gravity")
    _foreign(world.foreign, "the world", losses)
    _place_nodes(world, layout, losses)
    return layout


def _place_nodes(world: World, layout: ModelLayout, losses: Losses) -> None:
    listened = {receiver.node for receiver in layout.receivers} - {""}
    # Each entry: a node, its parent, the parent's matrix in its group's axes, and that group.
    pending: list[tuple[Node, Node | None, Array, PlacedGroup | None]]
    pending = [(root, None, np.eye(4), None) for root in reversed(world.nodes)]
    while pending:
        node, parent, above, group = pending.pop()
        if node.presence is not Presence.SHOWN:
            losses.add("hidden, so left out with all below it", title(node))
            continue
        _note_losses(node, losses)
        matrix = above @ local_matrix(node, parent, "y")
        whole = matrix if group is None else group.pose @ matrix
        if node.body_joint is not None:
            layout.joints.append(PlacedNode(node, whole))
        old = old_tag(node, "body", "geometry", "surfaces")
        stands_alone = group is None and (isinstance(node.shape, Geometry) or old is not None)
        if is_own := bool(node.body or stands_alone or node.name in listened):
            if group is not None:
                losses.add("bodies have no parents, so this no longer follows one", title(node))
            position, rotation, linear = split(whole)
            matrix = np.eye(4)
            matrix[:3, :3] = matrix[:3, :3] if linear is None else linear
            group = PlacedGroup(node, tf.compose(position, rotation), old)
            layout.groups.append(group)
        if isinstance(node.shape, Geometry | ForceField | Light | Camera | Emitter):
            (group.items if group else layout.loose).append(PlacedNode(node, matrix, is_own))
        elif not (is_own or node.shape or node.body_joint) and node.name:
            losses.add("a model has no empty nodes, so only what is below this stays", title(node))
        pending += [(child, node, matrix, group) for child in reversed(node.children)]


def _note_losses(node: Node, losses: Losses) -> None:
    for sensor in node.sensors:
        losses.add("a model holds no logic, so this is left out", _declared(sensor))
    if isinstance(node.shape, Curve | Start):
        losses.add("a model holds no curves or start points, so this is left out", title(node))
    if node.track is not None:
        losses.add("a model holds no keyframes, so this stands still", title(node))
    _foreign(node.foreign, title(node), losses)


def _foreign(foreign: Iterable[Foreign], owner: str, losses: Losses) -> None:
    for found in foreign:
        if found.label and found.format != FORMAT:
            losses.add(
                "this belongs to another format, and is left out", f"{found.label} of {owner}"
            )
