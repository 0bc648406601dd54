"""The spatial graph while it runs: who hangs from whom, and where everything is.

Nodes are numbers. A change only marks its node; `refresh` then works out the world matrices of all
marked nodes at once.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum

import numpy as np

from ...world.diagnostics import Location
from ...world.nodes import Presence, basis_matrix
from ...world.program import NO_NODE, Program
from ...world.space import transforms as tf
from ...world.space.shapes import Shape
from ...world.space.transforms import Array, Vec3
from ..limits import LARGEST, too_large
from ..state import Flags, Numbers, Pose, State
from .pose import basis_of, new_pose, pose_of

_FEW = 6  # below this many nodes, numpy's overhead outweighs its speed


class ChangeFlag(IntEnum):
    """The bits of `State.unseen_changes`. Each part of the tick clears its own once seen."""

    MOVED_THIS_TICK = 1
    MOVED_FOR_PHYSICS = 2
    JUMPED_FOR_PHYSICS = 4  # it moved without passing the way
    RESHAPED_FOR_PHYSICS = 8  # shape, visibility or parent
    FOR_DETECTORS = 16


_MOVED = ChangeFlag.MOVED_THIS_TICK | ChangeFlag.MOVED_FOR_PHYSICS | ChangeFlag.FOR_DETECTORS
_RESHAPED = ChangeFlag.RESHAPED_FOR_PHYSICS | ChangeFlag.FOR_DETECTORS


class Graph:
    """The stamps are no part of the state. They tell caches and viewers what is out of date."""

    def __init__(self, program: Program, state: State) -> None:
        self.program, self.state, self.nodes = program, state, program.nodes
        self.parents, self.children, self.shown = state.parents, state.children, state.shown
        self.local, self.world, self.previous = state.local, state.world, state.previous
        count = len(self.nodes)
        self.version = 0
        self.moved_at: Numbers = np.zeros(count, np.intp)  # its world matrix
        self.posed_at: Numbers = np.zeros(count, np.intp)  # its local matrix
        self.reshaped_at: Numbers = np.zeros(count, np.intp)
        self.structure = 0  # counts changes of parent
        self._dirty: set[int] = set()
        self._stale: set[int] = set(range(count))  # its world matrix is wrong, its local one right
        self._jumps = set(self.children[NO_NODE])
        self._set_local(list(range(count)), [self.declared_pose(node) for node in range(count)])
        for root in self.children[NO_NODE]:
            self._update_shown(root)
        self.refresh()

    def note_restored(self) -> None:
        """The state is another now, so whatever was worked out from it is out of date."""
        self._dirty, self._stale, self._jumps = set(), set(), set()
        self.version += 1
        self.structure += 1
        self.moved_at[:] = self.posed_at[:] = self.reshaped_at[:] = self.version

    def unseen(self, changes: int) -> Flags:
        """Which nodes have had one of these changes."""
        return np.asarray(self.state.unseen_changes & changes != 0)

    def mark_seen(self, changes: int) -> None:
        self.state.unseen_changes &= 0xFF ^ changes

    def declared_pose(self, node: int) -> Pose:
        place, parent = self.nodes[node].placement, self.program.parents[node]
        base = None if place.base is None else tf.flat(place.base_matrix())
        if place.from_joint is None and place.to_joint is None:
            return new_pose(place.translation, tf.turn(place.axis, place.angle), place.scale, base)
        above = None if parent == NO_NODE else self.nodes[parent]
        return pose_of(basis_matrix(self.nodes[node], above, "z"), base)

    def pose(self, node: int) -> Pose:
        """The node's pose, for the caller to change."""
        self._dirty.add(node)
        pose = self.state.poses.get(node)
        if pose is None:
            pose = self.declared_pose(node)
            if node in self.state.imposed:
                if pose.base is None or self.parents[node] != self.program.parents[node]:
                    pose = pose_of(self.local[node])
                else:
                    pose = pose_of(tf.invert(tf.unflat(pose.base)) @ self.local[node], pose.base)
            self.set_pose(node, pose)
        return pose

    def set_pose(self, node: int, pose: Pose) -> None:
        self.state.poses[node] = pose
        self.state.imposed.discard(node)
        self._dirty.add(node)

    def jump(self, node: int) -> None:
        """Say that the node's latest change was not a motion, so nothing on the way was hit."""
        self._jumps.add(node)

    def matrix(self, node: int) -> Array:
        self.refresh()
        return np.array(self.world[node])

    def position(self, node: int) -> Vec3:
        self.refresh()
        return tf.vec3(self.world[node, :3, 3])

    def frame(self, node: int) -> Array:
        """The world matrix of the axes that the node moves in."""
        base, above = self.pose(node).base, self.matrix(self.parents[node])
        return above if base is None else above @ tf.unflat(base)

    def shape(self, node: int) -> Shape | None:
        return self.state.shapes.get(node) or self.nodes[node].shape

    def impose(self, nodes: list[int], matrices: Array) -> None:
        """Put nodes at these world matrices."""
        self.refresh()
        self.world[nodes] = matrices
        parents = self.parents[nodes]
        if (parents == NO_NODE).all():
            self.local[nodes] = matrices
        else:
            distinct, which = np.unique(parents, return_inverse=True)
            self.local[nodes] = tf.invert(self.world[distinct])[which] @ matrices
        for node in self.state.poses.keys() & nodes:
            del self.state.poses[node]
        self.state.imposed.update(nodes)
        self.posed_at[nodes] = self.version + 1
        self._stale.update(nodes)

    def override(self, node: int, matrix: Array) -> None:
        """Give the node this world matrix, whatever its pose says."""
        overrides, wanted = self.state.overrides, tf.flat(matrix)
        if wanted != (overrides.get(node) or tf.flat(self.world[node])):
            self._stale.add(node)
        overrides[node] = wanted

    def reshape(self, nodes: int | list[int]) -> None:
        self.version += 1
        self.reshaped_at[nodes] = self.version
        self.state.unseen_changes[nodes] |= _RESHAPED

    def set_presence(self, node: int, presence: Presence) -> None:
        self.state.presence[node] = presence
        self._update_shown(node)

    def blank(self, nodes: Iterable[int]) -> None:
        """Hide just these nodes, and not their children, as Blender's keys do."""
        state = self.state
        for node in state.blanked.symmetric_difference(nodes):
            state.blanked ^= {node}
            self.shown[node] = state.present[node] and node not in state.blanked
            self.reshape(node)

    def exists(self, node: int) -> bool:
        node = self.program.avatar_body if node == self.program.avatar else node
        return all(self.state.presence[found] is not Presence.SPARE for found in self.lineage(node))

    def set_parent(self, node: int, parent: int) -> None:
        """The node keeps its pose in its parent, so it jumps."""
        self.pose(node)
        old, depths = self.parents[node], self.state.depths
        self.children[old] = tuple(child for child in self.children[old] if child != node)
        self.children[parent] += (node,)
        self.parents[node] = parent
        for found in self.subtree(node):
            above = self.parents[found]
            depths[found] = 0 if above == NO_NODE else depths[above] + 1
        self.structure += 1
        self.state.overrides.pop(node, None)
        self._update_shown(node)

    def hand_over(self, node: int, parent: int) -> None:
        """Give the node another parent, and leave it where it is."""
        local = tf.invert(self.matrix(parent)) @ self.matrix(node)
        self.set_parent(node, parent)
        self.set_pose(node, pose_of(local))

    def subtree(self, node: int) -> list[int]:
        """The node and all below it, parents first."""
        found = [node]
        for member in found:
            found += self.children[member]
        return found

    def lineage(self, node: int) -> Iterator[int]:
        """The node and all above it."""
        while node != NO_NODE:
            yield node
            node = int(self.parents[node])

    def blame(self, node: int) -> Location:
        """The action that last moved or sized the node or one above it, or else the node itself."""
        moved_by = self.state.moved_by
        causes = (moved_by[found] for found in self.lineage(node) if found in moved_by)
        return next(causes, self.nodes[node].note.where)

    def _update_shown(self, root: int) -> None:
        nodes, state = self.subtree(root), self.state
        for node in nodes:
            own = state.presence[node] is Presence.SHOWN
            state.present[node] = own and state.present[self.parents[node]]
            self.shown[node] = state.present[node] and node not in state.blanked
        self.reshape(nodes)

    def begin_tick(self) -> None:
        self.refresh()
        moved = np.flatnonzero(self.unseen(ChangeFlag.MOVED_THIS_TICK))
        if not len(moved):
            return
        matrices = self.previous[moved] = self.world[moved]
        # Actions watch their own node's pose, but those of nested nodes multiply.
        if not np.abs(matrices).max() < LARGEST:
            node = next(n for n in moved.tolist() if not np.abs(self.world[n]).max() < LARGEST)
            raise too_large("position or scale", self.nodes[node].name, self.blame(node))
        self.mark_seen(ChangeFlag.MOVED_THIS_TICK)

    def refresh(self) -> None:
        if not (self._dirty or self._stale):
            return
        self.version += 1
        dirty, state = list(self._dirty), self.state
        self._set_local(dirty, [state.poses[node] for node in dirty])
        nodes = self._with_descendants(self._dirty | self._stale)
        self._dirty.clear()
        self._stale.clear()
        self.moved_at[nodes] = self.version
        state.unseen_changes[nodes] |= _MOVED
        depths = state.depths[nodes]
        for depth in range(depths.min(), depths.max() + 1):
            level = nodes[depths == depth]
            local = self.local[level]
            self.world[level] = self.world[self.parents[level]] @ local if depth else local
            for node in state.overrides.keys() & level.tolist() if state.overrides else ():
                self.world[node] = tf.unflat(state.overrides[node])
        self._note_jumps()

    def end_tick(self) -> None:
        """Leave nothing pending outside the state."""
        self.refresh()
        self._note_jumps()

    def _note_jumps(self) -> None:
        if self._jumps:
            jumped = self._with_descendants(self._jumps)
            self._jumps = set()
            self.previous[jumped] = self.world[jumped]
            self.state.unseen_changes[jumped] |= ChangeFlag.JUMPED_FOR_PHYSICS.value

    def _set_local(self, nodes: list[int], poses: list[Pose]) -> None:
        if len(nodes) > _FEW:
            rows = [number for p in poses for number in p.position + p.rotation + p.scale]
            self.local[nodes] = tf.compose_many(np.array(rows).reshape(-1, 10))
        else:
            for node, pose in zip(nodes, poses, strict=True):
                self.local[node] = basis_of(pose)
        for node, pose in zip(nodes, poses, strict=True):
            if pose.base is not None:
                self.local[node] = tf.unflat(pose.base) @ self.local[node]
        self.posed_at[nodes] = self.version

    def _with_descendants(self, roots: set[int]) -> Numbers:
        found, seen = list(roots), set(roots)
        for node in found:
            for child in self.children[node]:
                if child not in seen:
                    seen.add(child)
                    found.append(child)
        return np.array(found, np.intp)
