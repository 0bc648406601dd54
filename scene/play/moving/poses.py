"""Writes a run's poses as delta transforms on top of the user's own, so keyframes still add."""

from collections import defaultdict
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Quaternion

from ....engine.state import Flags
from ....engine.view import Numbers, RunView
from ....world.logic.effects import Effect
from ....world.space import transforms as tf
from ....world.space.transforms import Array
from ...bake.stretch_keys import is_resized_by_scale
from ...blender.journal import Journal
from .batch import DeltaBatch

_NOTICEABLE = 1e-9


def scaled_for_size(view: RunView, objects: list[Any]) -> set[int]:
    """The nodes whose objects show a `Resize` in their scale."""
    resized = view.program.changed(Effect.SHAPE)
    return {node for node in resized if objects[node] and is_resized_by_scale(objects[node])}


class PoseWriter:
    """`objects` has each node's object, or None for a node that was made up."""

    def __init__(
        self, view: RunView, objects: list[Object | None], journal: Journal, unit: float
    ) -> None:
        self.view, self.objects, self.journal = view, objects, journal
        self._unit = unit  # metres
        count = len(objects)
        self._has_object = np.array([obj is not None for obj in objects])
        self._declared: Numbers = np.array(view.program.parents, np.intp)
        self._written_at = view.version
        self._at_rest = view.local.copy()
        self._scaled = np.isin(np.arange(count), list(scaled_for_size(view, objects)))
        self._met = np.zeros(count, bool)
        self._unbase = np.tile(np.eye(4), (count, 1, 1))  # undoes the parent inverse matrix
        self._rest_position, self._rest_scale = np.zeros((count, 3)), np.ones((count, 3))
        self._unrest = np.tile(np.eye(3), (count, 1, 1))  # undoes the rotation at rest
        self._own = np.zeros((count, 2, 3))  # the user's own delta location and scale
        self._last = np.tile([0.0, 0, 0, 1, 0, 0, 0, 1, 1, 1], (count, 1))
        self._linear = np.full((count, 3, 3), np.nan)  # from which the last turn and scale came
        self._rotations: dict[int, tuple[Quaternion, Any]] = {}  # its own, and its last Euler
        self._noted: defaultdict[str, Flags] = defaultdict(lambda: np.zeros(count, bool))
        self._batch: DeltaBatch | None = None

    def leave_out(self, nodes: list[int]) -> None:
        self._has_object[nodes] = False

    def batch(self, nodes: set[int]) -> None:
        """From now on, the journal's channels do not know the latest values of these."""
        objects = [obj if node in nodes else None for node, obj in enumerate(self.objects)]
        self._batch = DeltaBatch(objects, self.journal)

    def write(self) -> None:
        view = self.view
        if view.version == self._written_at:
            return
        adopted = view.parents != self._declared
        # Blender's own parents stay, so a node that has another must make up for both of them.
        stirred = np.maximum(view.moved_at, view.moved_at[self._declared]) > self._written_at
        due = self._has_object & ((view.posed_at > self._written_at) | (adopted & stirred))
        due |= self._scaled & (view.reshaped_at > self._written_at)
        self._written_at = view.version
        nodes = np.flatnonzero(due)
        if not self._met[nodes].all():  # a restore touches every node, though few have moved
            has_moved = (view.local[nodes] != self._at_rest[nodes]).any(axis=(1, 2))
            nodes = nodes[self._met[nodes] | adopted[nodes] | self._scaled[nodes] | has_moved]
        if len(nodes):
            for node in nodes[~self._met[nodes]].tolist():
                self._meet(node)
            basis = self._unbase[nodes] @ view.local[nodes]
            for row in np.flatnonzero(adopted[nodes]).tolist():
                basis[row] = self._adopted_basis(int(nodes[row]))
            self._write_changes(nodes, self._deltas(nodes, basis))

    def _object(self, node: int) -> Any:
        return self.objects[node]

    def _meet(self, node: int) -> None:
        rest, obj = self.view.rest_pose(node), self._object(node)
        self._met[node] = True
        if rest.base is not None:
            self._unbase[node] = tf.invert(rest.base)
        self._rest_position[node] = rest.position
        self._rest_scale[node] = [part or 1.0 for part in rest.scale]
        self._unrest[node] = tf.compose(rotation=rest.rotation)[:3, :3].T
        self._own[node] = obj.delta_location, obj.delta_scale

    def _adopted_basis(self, node: int) -> Array:
        obj, world = self._object(node), self.view.world
        if obj.parent is not None and obj.parent_type != "OBJECT":
            frame = np.array(obj.matrix_world @ obj.matrix_basis.inverted_safe())
            frame[:3, 3] *= self._unit
            return np.asarray(tf.invert(frame) @ world[node])
        return np.asarray(self._unbase[node] @ tf.invert(world[self._declared[node]]) @ world[node])

    def _deltas(self, nodes: Numbers, basis: Array) -> Array:
        """Rows of location, quaternion and scale, each as a change from the rest pose."""
        deltas, linear = self._last[nodes], basis[:, :3, :3]
        deltas[:, :3] = basis[:, :3, 3] - self._rest_position[nodes]
        if (due := self._scaled[nodes] | (linear != self._linear[nodes]).any(axis=(1, 2))).any():
            self._linear[nodes] = linear
            deltas[due, 3:] = self._turns_and_scales(nodes[due], linear[due])
        return deltas

    def _turns_and_scales(self, nodes: Numbers, linear: Array) -> Array:
        rest_scale = self._rest_scale[nodes]
        scale = np.sqrt((linear * linear).sum(axis=1)) * np.sign(rest_scale)
        turn = linear / np.where(scale == 0, 1, scale)[:, None]
        mirrored = (np.cross(turn[:, 0], turn[:, 1]) * turn[:, 2]).sum(axis=1) < 0
        scale[mirrored, 0] *= -1
        turn[mirrored, :, 0] *= -1
        rotation = tf.quaternions(turn @ self._unrest[nodes])
        # Of a rotation's two quaternions take the nearer, or baked keys would spin between frames.
        rotation[(rotation * self._last[nodes, 3:7]).sum(axis=1) < 0] *= -1
        scale *= np.where(self._scaled[nodes, None], self.view.stretch[nodes], 1)
        return np.hstack([rotation, scale / rest_scale])

    def _write_changes(self, nodes: Numbers, deltas: Array) -> None:
        """Each write costs Blender a tag and an update, so only what changed is written."""
        changed = np.abs(deltas - self._last[nodes]) > _NOTICEABLE
        self._last[nodes] = deltas
        moved, turned, scaled = (part.any(axis=1) for part in np.split(changed, (3, 7), axis=1))
        own = self._own[nodes]
        self._put("delta_location", nodes[moved], deltas[moved, :3] / self._unit + own[moved, 0])
        self._put_rotations(nodes[turned], deltas[turned, 3:7])
        self._put("delta_scale", nodes[scaled], deltas[scaled, 7:] * own[scaled, 1])

    def _put_rotations(self, nodes: Numbers, turns: Array) -> None:
        by_path: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        for node, turn in zip(nodes.tolist(), turns.tolist(), strict=True):
            own, euler = self._rotations.get(node) or self._meet_rotation(node)
            total = Quaternion(turn) @ own
            if euler is None:
                by_path["delta_rotation_quaternion"][node] = total[:]
            else:
                euler[:] = total.to_euler(euler.order, euler)
                by_path["delta_rotation_euler"][node] = euler[:]
        for path, values in by_path.items():
            self._put(path, np.array(list(values)), np.array(list(values.values())))

    def _put(self, path: str, nodes: Numbers, values: Array) -> None:
        if not len(nodes):
            return
        journal, noted = self.journal, self._noted[path]
        if self._batch is not None:
            for node in nodes[~noted[nodes]].tolist():
                journal.channel(self._object(node), path)
            noted[nodes] = True
            left = self._batch.write(path, nodes, values)
            nodes, values = nodes[left], values[left]
        # A bake keeps every value, and the cycle collector passes over tuples but not over lists.
        for node, value in zip(nodes.tolist(), zip(*values.T.tolist(), strict=True), strict=True):
            journal.set(self._object(node), path, value)

    def _meet_rotation(self, node: int) -> tuple[Quaternion, Any]:
        obj, journal = self._object(node), self.journal
        if obj.rotation_mode == "AXIS_ANGLE":  # which has no delta; the change of mode converts
            journal.channel(obj, "rotation_axis_angle").is_setup = True
            converted = journal.channel(obj, "rotation_quaternion")
            journal.set_up(obj, "rotation_mode", "QUATERNION")
            converted.value, converted.is_setup = obj.rotation_quaternion[:], True
            journal.set(obj, "delta_rotation_quaternion", tf.NO_TURN)
        if obj.rotation_mode == "QUATERNION":
            self._rotations[node] = (obj.delta_rotation_quaternion.normalized(), None)
        else:
            euler = Euler(obj.delta_rotation_euler, obj.rotation_mode)
            self._rotations[node] = (euler.to_quaternion(), euler)
        return self._rotations[node]
