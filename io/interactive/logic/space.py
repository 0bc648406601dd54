"""Poses: the variables that motions change, and where a point of a node is in the world."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ....world.inputs import TICKS_PER_SECOND, ticks
from ....world.logic import actions as act
from ....world.logic.effects import Effect
from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ...gltf.writer import poses
from ..choice import kinds
from ..choice.plan import Plan
from ..graph.flows import Block, point
from ..graph.values import Value, math, pointed, rotated, value, variable, vector
from ..scenery.animations import Animations, clip_bases, timeline_bases
from ..scenery.axes import TO_Y, TURN_TO_Y, Rest, quaternion, rest_of
from ..scenery.tree import POSE, Tree, lineage

EYE = pointed("/extensions/KHR_interactivity/activeCamera/position", "float3")
PROPERTIES = dict(zip(Effect.POSE, POSE, strict=True))
_STEEPEST_LAW, _WIDEST_TURN = 2, 170  # the standard turns the short way, so less than 180 degrees


class Parts(NamedTuple):
    position: Value
    rotation: Value
    scale: Value


def transformed(matrix: Array, place: Value) -> Value:
    """By a matrix of 3 x 3 or 4 x 4."""
    if not place.op:
        linear = value(matrix[:3, :3] @ place.constant)
    elif np.allclose(matrix[:3, :3], np.eye(3), rtol=0, atol=1e-12):
        linear = place
    else:
        linear = vector(*(_dot(row, place) for row in matrix[:3, :3]))
    return linear + matrix[:3, 3] if len(matrix) == 4 else linear


def _dot(row: Array, place: Value) -> Value:
    used = np.flatnonzero(np.abs(row) > 1e-12)
    if len(used) == 1:
        return place.part(int(used[0])) * float(row[used[0]])
    return math("dot", place, row, gives="float")


def longest_glide(plan: Plan, action: int) -> int:
    """The ticks of a motion that one interpolation can show; 0 if it must be set tick by tick."""
    program, entry = plan.program, plan.program.actions[action]
    term, own = entry.term, kinds.parts_moved(program, entry)
    others = (program.actions[a] for a in plan.motions[entry.node] if a != action)
    if (
        not isinstance(term, act.Move | act.Rotate | act.Scale)
        or term.formulas
        or term.law is act.Law.HARMONIC
        or entry.node in plan.sensed
        or any(own & kinds.parts_moved(program, other) for other in others)
    ):
        return 0
    period, angle = ticks(term.seconds), abs(getattr(term, "angle", 0))
    steepest = 1 if term.law is act.Law.LINEAR else _STEEPEST_LAW
    return period if angle <= _WIDEST_TURN else int(period * _WIDEST_TURN / angle / steepest)


class Pose:
    """Of a node that motions change."""

    def __init__(self, plan: Plan, tree: Tree, node: int, index: int, rest: Rest) -> None:
        program = plan.program
        self.axes = tree.own_axes(node)[:3, :3]
        position, scale = TURN_TO_Y @ rest.position, np.abs(self.axes) @ rest.scale
        turn = TO_Y @ tf.compose(rotation=rest.rotation) @ tree.own_axes(node).T
        self.changed, self.is_hinged = Effect.NOTHING, False
        for action in plan.motions[node]:
            parts = kinds.parts_moved(program, entry := program.actions[action])
            self.changed |= parts
            if parts == Effect.POSE and longest_glide(plan, action):
                # A node at the hinge turns about its own origin, which one interpolation can do.
                pivot, self.is_hinged = self.axes @ kinds.pivot_of(program, entry), True
                tree.entries[index]["translation"] = (0.0 - pivot).tolist()
                index, position = tree.wrap(index, {}), position + turn[:3, :3] @ (scale * pivot)
        starts = (position, quaternion(turn), scale)
        tree.entries[index] |= {name: s.tolist() for name, s in zip(POSE, starts, strict=True)}
        makers = (variable if part in self.changed else value for part in PROPERTIES)
        self.index, self.parts = index, Parts(*(m(s) for m, s in zip(makers, starts, strict=True)))
        # Its rotation as it would be without the latest runs of some of its turns.
        undone = plan.undone_turns(node)
        subsets = (found for size in range(len(undone)) for found in combinations(undone, size + 1))
        self.rotations = {frozenset(found): variable(starts[1]) for found in subsets}
        self.rotations[frozenset()] = self.parts.rotation
        self.followed = variable(position)  # the position that `Follow` last gave it

    def pointer(self, part: Effect) -> str:
        return f"/nodes/{self.index}/{PROPERTIES[part]}"

    def show(self, parts: Effect) -> Block:
        pairs = zip(PROPERTIES, self.parts, strict=True)
        return [point(self.pointer(part), now) for part, now in pairs if part in parts]


class Space:
    def __init__(self, plan: Plan, tree: Tree, animations: Animations) -> None:
        self.plan, self.program, self.tree = plan, plan.program, tree
        self.poses: dict[int, Pose] = {}
        self.animated: set[int] = set()
        self._first_frame = min(
            (n.track.first_frame for n in self.program.nodes if n.track), default=0
        )
        self._links: dict[int, list[Array | Parts]] = {}  # from a node's parent down to itself
        for node in tree.indices:
            if (keyed := dict(self._keyed(node))) or plan.motions[node]:
                self._free(node, keyed, animations)
        resized = (node for node in tree.indices if plan.acting_on(node, act.Resize))
        self._stretches = {node: (variable(tf.ONE), tree.body(node)) for node in resized}

    def stretch(self, node: int) -> Value:
        """What `Resize` has made of its shape."""
        return self._stretches[node][0] if node in self._stretches else value(tf.ONE)

    def show_stretch(self, node: int) -> Block:
        stretch, body = self._stretches[node]
        return () if body is None else point(f"/nodes/{body}/scale", stretch)

    def show(self) -> Block:
        shown = [pose.show(pose.changed) for pose in self.poses.values()]
        return [shown, *map(self.show_stretch, self._stretches)]

    def _keyed(self, node: int) -> Iterator[tuple[tuple[str, str], tuple[Array, Array]]]:
        """Each animation that moves a node, with its times and its poses."""
        program, track = self.program, self.program.nodes[node].track
        if track is not None and (bases := timeline_bases(program, node)) is not None:
            frames = np.arange(len(bases)) + track.first_frame - self._first_frame
            yield ("", ""), (frames / program.world.frame_rate, bases)
        for entry in (program.actions[a] for a in self.plan.acting_on(node, act.Animate)):
            term = entry.term
            assert isinstance(term, act.Animate)
            if (
                kinds.changes_pose(program, entry)
                and (bases := clip_bases(program, term)) is not None
            ):
                seconds = program.world.resources[term.clip].seconds or 1 / TICKS_PER_SECOND
                bases = bases.repeat(2, axis=0) if len(bases) == 1 else bases
                yield (term.node, term.clip), (np.linspace(0, seconds, len(bases)), bases)

    def _free(
        self, node: int, keyed: dict[tuple[str, str], tuple[Array, Array]], animations: Animations
    ) -> None:
        """Lay its glTF nodes out as base, keyframes and motions, one inside the other."""
        tree, rest = self.tree, rest_of(self.program, node)
        frame = tree.own_axes(self.program.parents[node]) @ rest.base @ TO_Y.T
        index = tree.reframe(node, frame)
        links = self._links[node] = [frame]
        is_moved = bool(self.plan.motions[node])
        if is_moved and keyed and kinds.is_turned_by_keys(self.program, node):
            # Only shifts in the parent's axes are carried then, and they go around the keyframes.
            still = Rest(rest.base, tf.ZERO, tf.NO_TURN, tf.ONE)
            self.poses[node] = Pose(self.plan, tree, node, tree.wrap(index, {}), still)
            links.append(self.poses[node].parts)
            is_moved = False
        if keyed:
            self.animated.add(node)
            carrier = tree.wrap(index, {}) if is_moved else index
            inner = tf.invert(rest.basis) @ TO_Y.T if is_moved else tree.own_axes(node).T
            start = keyed["", ""][1][0] if ("", "") in keyed else rest.basis
            tree.entries[carrier] |= poses(TO_Y @ start @ inner)[0]
            for key, (times, bases) in keyed.items():
                animations.add_poses(key, carrier, times, TO_Y @ bases @ inner)
            types = zip(POSE, ("float3", "float4", "float3"), strict=True)
            links.append(Parts(*(pointed(f"/nodes/{carrier}/{n}", kind) for n, kind in types)))
        if is_moved:
            self.poses[node] = Pose(self.plan, tree, node, index, rest)
            links.append(self.poses[node].parts)

    def _chain(self, node: int) -> list[Array | Parts]:
        """From the world down, with each run of fixed matrices as one."""
        chain: list[Array | Parts] = []
        for found in reversed(list(lineage(self.program, node))):
            for link in self._links.get(found) or [self.tree.local(found)]:
                if chain and not isinstance(link, Parts) and not isinstance(chain[-1], Parts):
                    link = np.asarray(chain.pop()) @ link
                chain.append(link)
        return chain

    def position(self, node: int) -> Value:
        return EYE if node == self.program.avatar else self.in_world(node, value(tf.ZERO))

    def in_world(self, node: int, place: Value) -> Value:
        for link in reversed(self._chain(node)):
            if isinstance(link, Parts):
                place = link.position + rotated(place * link.scale, link.rotation)
            else:
                place = transformed(link, place)
        return place

    def in_node(self, node: int, place: Value, is_frame: bool = False) -> Value:
        """With `is_frame`, in the axes that the node's motions move it in."""
        for link in self._chain(node)[: -1 if is_frame else None]:
            if isinstance(link, Parts):
                back = math("quatConjugate", link.rotation)
                place = rotated(place - link.position, back) / link.scale
            else:
                place = transformed(tf.invert(link), place)
        return place
