"""Any world as a document."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...world.diagnostics import Location, Report
from ...world.model import World
from ...world.nodes import Node, Presence, local_matrix
from ...world.passes.axes import turned
from ...world.passes.flatten import flatten
from ...world.space.shapes import Geometry, center, extent
from . import kept
from .document import AnimatedNumbers, Instance, Numbers, SetDocument, to_rows


def from_world(world: World, file: Path, report: Report) -> SetDocument:
    world = turned(flatten(world, report), "y")
    where, lost = Location(str(file)), dict[str, list[str]]()
    instances = _instances(world.nodes, None, lost)
    logic = [found.name for found in world.declarations if found.name]
    if unnamed := len(world.declarations) - len(logic):
        report.warn(f"ScenegraphXML cannot carry rules or receivers; there are {unnamed:,}", where)
    lost |= {"the logic": logic} if logic else {}
    warn_of_losses(lost, where, report)
    for found in world.foreign:
        if found.label and found.format != kept.HEADER:
            report.warn(f"ScenegraphXML cannot carry {found.label}", where)
    return kept.with_header(SetDocument(file, instances), world.foreign)


def warn_of_losses(lost: dict[str, list[str]], where: Location, report: Report) -> None:
    """`lost` has the names of those that lose each kind of thing."""
    for what, losers in lost.items():
        names = list(dict.fromkeys(losers))
        listed = ", ".join(f"'{name}'" for name in names[:20])
        more = f" and {len(names) - 20:,} more" if names[20:] else ""
        report.warn(f"ScenegraphXML cannot carry {what} of {listed}{more}", where)


def _instances(
    nodes: tuple[Node, ...], parent: Node | None, lost: dict[str, list[str]]
) -> tuple[Instance, ...]:
    return tuple([_instance(n, parent, lost) for n in nodes if kept.STAND_IN not in n.foreign])


def _instance(node: Node, parent: Node | None, lost: dict[str, list[str]]) -> Instance:
    name = node.name or type(node.shape or node).__name__
    instance = kept.recall(node.foreign) or Instance(name)
    for what in _losses(node, instance):
        lost.setdefault(what, []).append(name)
    xform: Numbers = tuple(to_rows(local_matrix(node, parent, "y")[None])[0].tolist())
    if node.track is not None:
        xform = AnimatedNumbers(node.track.first_frame, to_rows(node.track.matrices))
    if isinstance(node.shape, Geometry):
        middle, half = np.array(center(node.shape)), np.array(extent(node.shape, "y")) / 2
        bounds = np.c_[middle - half, middle + half].ravel().tolist()
        instance = replace(instance, bounds=tuple(bounds))
    return replace(instance, xform=xform, children=_instances(node.children, node, lost))


def _losses(node: Node, instance: Instance) -> list[str]:
    shape = f"the {type(node.shape).__name__}"
    if isinstance(node.shape, Geometry):
        shape = "more than the bounds (Blender's File > Export writes Alembic)"
    losses = {
        shape: node.shape,
        "the physics": node.body or node.body_joint,
        "the sensors": node.sensors,
        "the hiding": node.presence is not Presence.SHOWN and instance.lod is None,
    }
    others = [found.label for found in node.foreign if found.format != kept.FORMAT]
    return [what for what, present in losses.items() if present] + list(filter(None, others))
