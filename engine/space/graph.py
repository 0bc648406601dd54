"""The spatial graph while it runs: who hangs from whom, and where everything is.

Nodes are numbers. A change only marks its node; `refresh` then works out the world matrices of all
marked nodes at once and stamps them, so that each user of the graph can ask what changed since it
last looked.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...physics.walking import BODY, BODY_CENTER
from ...world.diagnostics import Location
from ...world.model import World
from ...world.nodes import AVATAR, Node, Placement, Presence, Role, basis_matrix, walk
from ...world.space import transforms as tf
from ...world.space.shapes import Shape
from ...world.space.transforms import Array, Vec3
from ..limits import LARGEST, too_large
from .pose import Pose

Numbers: TypeAlias = NDArray[np.intp]

NO_PARENT = -1
_FEW = 6  # below this many nodes, numpy's overhead outweighs its speed


class Graph:
    def __init__(self, world: World) -> None:
        body = Node("", Placement(BODY_CENTER), BODY, role=Role.COLLIDER, presence=Presence.SPARE)
        entries = list(walk((*world.nodes, Node(AVATAR, children=(body,)))))
        self.nodes = [node for node, _ in entries]
        self.declared_parents = [parent for _, parent in entries]
        self.avatar, self.avatar_body = len(entries) - 2, len(entries) - 1
        self.index = {
            node.name: i for i, node in reversed(list(enumerate(self.nodes))) if node.name
        }
        count = len(entries)
        self.local = np.empty((count, 4, 4))
        # One more, which stays the identity, so that NO_PARENT needs no special case.
        self.world = np.tile(np.eye(4), (count + 1, 1, 1))
        self.previous = self.world.copy()  # at the end of the tick before
        self.version = 0
        self.moved_at: Numbers = np.zeros(count, np.intp)  # its world matrix
        self.posed_at: Numbers = np.zeros(count, np.intp)  # its local matrix
        self.jumped_at: Numbers = np.zeros(count, np.intp)  # it moved without passing the way
        self.reshaped_at: Numbers = np.zeros(count, np.intp)  # shape, visibility or parent
        self.structure = 0  # counts changes of parent
        self._tick_version = 0
        self.reset()

    def reset(self) -> None:
        count = len(self.nodes)
        self.parents: Numbers = np.array(self.declared_parents, np.intp)
        self.children: list[list[int]] = [[] for _ in range(count + 1)]
        self.depths: Numbers = np.zeros(count, np.intp)
        for node, parent in enumerate(self.declared_parents):
            self.children[parent].append(node)
            self.depths[node] = 0 if parent == NO_PARENT else self.depths[parent] + 1
        self._poses: list[Pose | None] = [self.declared_pose(node) for node in range(count)]
        self.shapes: list[Shape | None] = [node.shape for node in self.nodes]
        self.stretch = np.ones((count, 3))  # of the shape alone
        self.presence = [node.presence for node in self.nodes]
        self.present = np.ones(count + 1, bool)  # neither it nor anything above it is hidden
        self.blanked: set[int] = set()  # hidden by Blender's keys, which leave the children alone
        self.shown = np.ones(count + 1, bool)
        self.carried: set[int] = set()  # bodies that are attached to something
        self.joints: dict[int, Vec3] = {}  # the direction that a from-joint has slid to
        self.overrides: dict[int, Array] = {}  # world matrices that Blender decides
        self.moved_by: dict[int, Location] = {}  # the action that last moved or sized a node
        self.dirty = set(range(count))
        self._stale: set[int] = set()  # the local matrix is right, the world matrix is not
        self._jumps = set(self.children[NO_PARENT])
        self.structure += 1
        for root in self.children[NO_PARENT]:
            self._update_shown(root)
        self.refresh()

    def declared_pose(self, node: int) -> Pose:
        place, parent = self.nodes[node].placement, self.declared_parents[node]
        base = None if place.base is None else place.base_matrix()
        if place.from_joint is None and place.to_joint is None:
            return Pose(place.translation, tf.turn(place.axis, place.angle), place.scale, base)
        above = None if parent == NO_PARENT else self.nodes[parent]
        return Pose.of(basis_matrix(self.nodes[node], above, "z"), base)

    def pose(self, node: int) -> Pose:
        """The node's pose, for the caller to change."""
        self.dirty.add(node)
        pose = self._poses[node]
        if pose is None:
            base = self.declared_pose(node).base
            if base is None or self.parents[node] != self.declared_parents[node]:
                pose = Pose.of(self.local[node])
            else:
                pose = Pose.of(tf.invert(base) @ self.local[node], base)
            self._poses[node] = pose
        return pose

    def set_pose(self, node: int, pose: Pose) -> None:
        self._poses[node] = pose
        self.dirty.add(node)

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
        return above if base is None else above @ base

    def impose(self, nodes: list[int], matrices: Array) -> None:
        """Put nodes at these world matrices."""
        self.refresh()
        self.world[nodes] = matrices
        parents = self.parents[nodes]
        if (parents == NO_PARENT).all():
            self.local[nodes] = matrices
        else:
            distinct, which = np.unique(parents, return_inverse=True)
            self.local[nodes] = tf.invert(self.world[distinct])[which] @ matrices
        for node in nodes:
            self._poses[node] = None
        self.posed_at[nodes] = self.version + 1
        self._stale.update(nodes)

    def override(self, node: int, matrix: Array) -> None:
        """Give the node this world matrix, whatever its pose says."""
        if not np.array_equal(self.overrides.get(node, self.world[node]), matrix):
            self._stale.add(node)
        self.overrides[node] = matrix

    def reshape(self, node: int) -> None:
        self.version += 1
        self.reshaped_at[node] = self.version

    def set_presence(self, node: int, presence: Presence) -> None:
        self.presence[node] = presence
        self._update_shown(node)

    def blank(self, nodes: set[int]) -> None:
        changed, self.blanked = nodes ^ self.blanked, nodes
        for node in changed:
            self.shown[node] = self.present[node] and node not in nodes
            self.reshape(node)

    def exists(self, node: int) -> bool:
        node = self.avatar_body if node == self.avatar else node
        return all(self.presence[found] is not Presence.SPARE for found in self.lineage(node))

    def set_parent(self, node: int, parent: int) -> None:
        """The node keeps its pose in its parent, so it jumps."""
        self.pose(node)
        self.children[self.parents[node]].remove(node)
        self.children[parent].append(node)
        self.parents[node] = parent
        for found in self.subtree(node):
            above = self.parents[found]
            self.depths[found] = 0 if above == NO_PARENT else self.depths[above] + 1
        self.structure += 1
        self.overrides.pop(node, None)
        self._update_shown(node)

    def hand_over(self, node: int, parent: int) -> None:
        """Give the node another parent, and leave it where it is."""
        local = tf.invert(self.matrix(parent)) @ self.matrix(node)
        self.set_parent(node, parent)
        self.set_pose(node, Pose.of(local))

    def subtree(self, node: int) -> list[int]:
        """The node and all below it, parents first."""
        found = [node]
        for member in found:
            found += self.children[member]
        return found

    def lineage(self, node: int) -> Iterable[int]:
        """The node and all above it."""
        while node != NO_PARENT:
            yield node
            node = int(self.parents[node])

    def blame(self, node: int) -> Location:
        """The action that last moved or sized the node or one above it, or else the node itself."""
        causes = (self.moved_by[found] for found in self.lineage(node) if found in self.moved_by)
        return next(causes, self.nodes[node].note.where)

    def _update_shown(self, root: int) -> None:
        nodes = self.subtree(root)
        for node in nodes:
            own = self.presence[node] is Presence.SHOWN
            self.present[node] = own and self.present[self.parents[node]]
            self.shown[node] = self.present[node] and node not in self.blanked
        self.version += 1
        self.reshaped_at[nodes] = self.version

    def begin_tick(self) -> None:
        self.refresh()
        moved = np.flatnonzero(self.moved_at > self._tick_version)
        matrices = self.previous[moved] = self.world[moved]
        # Actions watch their own node's pose, but those of nested nodes multiply.
        if not np.abs(matrices).max(initial=0) < LARGEST:
            node = next(n for n in moved.tolist() if not np.abs(self.world[n]).max() < LARGEST)
            raise too_large("position or scale", self.nodes[node].name, self.blame(node))
        self._tick_version = self.version

    def refresh(self) -> None:
        if not (self.dirty or self._stale):
            return
        self.version += 1
        self._refresh_local(list(self.dirty))
        nodes = self._with_descendants(self.dirty | self._stale)
        self.dirty.clear()
        self._stale.clear()
        self.moved_at[nodes] = self.version
        depths = self.depths[nodes]
        for depth in range(depths.min(), depths.max() + 1):
            level = nodes[depths == depth]
            local = self.local[level]
            self.world[level] = self.world[self.parents[level]] @ local if depth else local
            for node in self.overrides.keys() & level.tolist() if self.overrides else ():
                self.world[node] = self.overrides[node]
        if self._jumps:
            jumped = self._with_descendants(self._jumps)
            self._jumps = set()
            self.previous[jumped], self.jumped_at[jumped] = self.world[jumped], self.version

    def _refresh_local(self, nodes: list[int]) -> None:
        poses = [self._poses[node] or self.pose(node) for node in nodes]
        if len(nodes) > _FEW:
            rows = [number for p in poses for number in p.position + p.rotation + p.scale]
            self.local[nodes] = tf.compose_many(np.array(rows).reshape(-1, 10))
        else:
            for node, pose in zip(nodes, poses, strict=True):
                self.local[node] = pose.matrix()
        for node, pose in zip(nodes, poses, strict=True):
            if pose.base is not None:
                self.local[node] = pose.base @ self.local[node]
        self.posed_at[nodes] = self.version

    def _with_descendants(self, roots: set[int]) -> Numbers:
        found, seen = list(roots), set(roots)
        for node in found:
            for child in self.children[node]:
                if child not in seen:
                    seen.add(child)
                    found.append(child)
        return np.array(found, np.intp)
