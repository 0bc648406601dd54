"""A document as a world, whose nodes are named by path."""

from dataclasses import replace

import numpy as np

from ...world.diagnostics import InputError, Location, Report
from ...world.logic.rules import Note
from ...world.model import World
from ...world.nodes import Node, Placement, Presence, Track, local_matrix, walk
from ...world.space import transforms as tf
from ...world.space.shapes import Box
from . import kept
from .document import (
    LOD_GROUP,
    XML,
    AnimatedNumbers,
    Instance,
    SetDocument,
    at_start,
    to_matrices,
    unchosen_levels,
    unique_name,
)
from .reader import Extent

MAX_NODES = 500_000
MAX_MATRICES = 5_000_000
MAX_NAME_CHARACTERS = 200_000_000  # of all paths together

_THINNEST = 1e-6


def to_world(document: SetDocument, extent: Extent, report: Report) -> World:
    if extent.instances > MAX_NODES or extent.matrices > MAX_MATRICES:
        message = (
            f"the references expand to {extent.instances:,} instances and {extent.matrices:,} "
            f"animated matrices; outside Blender the limits are {MAX_NODES:,} and {MAX_MATRICES:,}"
        )
        raise InputError(message, Location(str(document.file)))
    first = document.frames.start if document.frames else None
    nodes = _Expander(first, report).nodes(document.instances, "", set())
    if first is not None and extent.matrices:
        nodes = _starting_at(first, nodes)
    return World(nodes, "y", document.file.stem, foreign=(kept.header(document),))


def _starting_at(first: int, roots: tuple[Node, ...]) -> tuple[Node, ...]:
    """A run starts with the earliest track, so one must start at the file's first frame."""
    if any(node.track and node.track.first_frame == first for node, _ in walk(roots)):
        return roots
    still = Track(first, local_matrix(roots[0], None, "y")[None])
    return (replace(roots[0], track=still), *roots[1:])


class _Expander:
    def __init__(self, first_frame: int | None, report: Report) -> None:
        self.first_frame, self.report = first_frame, report
        self.patterns: dict[int, Node] = {}  # by the id of an instance
        self.taken: dict[str, int] = {}
        self.characters = 0

    def nodes(self, instances: tuple[Instance, ...], above: str, off: set[int]) -> tuple[Node, ...]:
        return tuple([self.node(one, above, n in off) for n, one in enumerate(instances)])

    def node(self, instance: Instance, above: str, is_off: bool) -> Node:
        if id(instance) not in self.patterns:
            self.patterns[id(instance)] = self.pattern(instance)
        pattern = self.patterns[id(instance)]
        path = unique_name(wanted := f"{above}/{instance.name}", self.taken)
        if path != wanted:
            message = f"a second instance is called '{instance.name}', so its path gets a number"
            self.report.warn(message, instance.where)
        self.characters += len(path)
        if self.characters > MAX_NAME_CHARACTERS:
            message = f"the paths add up to more than {MAX_NAME_CHARACTERS:,} characters"
            raise InputError(message, instance.where)
        inner = self.nodes(instance.target.instances, path, set()) if instance.target else ()
        is_lod = instance.group_type == LOD_GROUP
        off = unchosen_levels([child.lod for child in instance.children]) if is_lod else set()
        if inner:  # one node holds them, so that a writer can tell them from the file's own
            inner = (Node(children=inner, foreign=(kept.STAND_IN,)),)
        return Node(
            path,
            pattern.placement,
            presence=Presence.HIDDEN if is_off else Presence.SHOWN,
            track=pattern.track,
            children=(*pattern.children, *inner, *self.nodes(instance.children, path, off)),
            foreign=pattern.foreign,
            note=pattern.note,
        )

    def pattern(self, instance: Instance) -> Node:
        """What every use of an instance shares."""
        placement, track, xform = Placement(), None, instance.xform
        if isinstance(xform, AnimatedNumbers):
            start = xform.first_frame if self.first_frame is None else self.first_frame
            start = max(start, xform.first_frame)
            frames = range(start, max(xform.frames.stop, start + 1))
            track = Track(start, to_matrices(xform.over(frames)))
        if xform is not None:
            matrix = track.matrices[0] if track else to_matrices([at_start(xform)])[0]
            placement = _placement(matrix)
        return Node(
            placement=placement,
            track=track,
            children=_stand_in(instance),
            foreign=(kept.keep(instance),),
            note=Note(instance.where),
        )


def _placement(matrix: tf.Array) -> Placement:
    """`base` takes up shear and the file's rounding, so that the pose is the matrix exactly."""
    position, rotation, scale = tf.decompose(matrix)
    pose = tf.compose(position, rotation, scale)
    if min(map(abs, scale)) < _THINNEST:  # nothing can undo it, as a track must
        return Placement(base=tuple(matrix[:3].ravel().tolist()))
    base = None
    if abs(pose - matrix).max() > 1e-10 * max(map(abs, scale)):
        base = tuple((matrix @ tf.invert(pose))[:3].ravel().tolist())
    return Placement(position, *tf.axis_angle(rotation), scale, base=base)


def _stand_in(instance: Instance) -> tuple[Node, ...]:
    """A box of the geometry's bounds, which stands in for it since only Blender reads Alembic."""
    if not instance.file or instance.file_type == XML or instance.bounds is None:
        return ()
    low, high = np.reshape(at_start(instance.bounds), (3, 2)).T
    if (high < low).any():
        return ()
    box = Box(tf.vec3(np.maximum(high - low, _THINNEST)))
    return (Node("", Placement(tf.vec3((low + high) / 2)), box, foreign=(kept.STAND_IN,)),)
