"""Keeps the graph and the rigid-body simulation in step."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...physics.simulation import GROUND, Part, Simulation, SimulationSnapshot
from ...physics.solids import Isometry, relative
from ...world.diagnostics import RunError
from ...world.space import transforms as tf
from ...world.space.bodies import Body
from ...world.space.shapes import FieldKind, ForceField
from ...world.space.transforms import Vec3
from ..limits import quoted
from .colliders import Colliders
from .graph import ChangeFlag, Graph

_FARTHEST = 1e9  # Rapier's 32 bits mean nothing out there
_FOR_PHYSICS = (
    ChangeFlag.MOVED_FOR_PHYSICS | ChangeFlag.JUMPED_FOR_PHYSICS | ChangeFlag.RESHAPED_FOR_PHYSICS
)


class BodiesSnapshot(NamedTuple):
    simulation: SimulationSnapshot
    parts: tuple[tuple[int, tuple[int, ...]], ...]
    led: frozenset[int]
    scales: bytes


class Dynamics:
    """A node with mass is a body made of the solids below it. Any other solid is one on its own."""

    def __init__(self, graph: Graph, colliders: Colliders) -> None:
        self.graph, self.colliders, self.state = graph, colliders, graph.state
        self.gravity, self.physics = graph.program.world.pull, graph.program.world.physics
        nodes = list(enumerate(graph.nodes))
        self.dynamic = {i for i, node in nodes if node.body and node.body.mass is not None}
        self._bodies = sorted(self.dynamic)
        self._fields = [i for i, node in nodes if isinstance(node.shape, ForceField)]
        self._scales = np.ones((len(nodes), 4, 4))  # what a body's pose leaves out of its matrix
        self.restore(None)

    def snapshot(self) -> BodiesSnapshot | None:
        """With no body that moves by itself, the simulation only serves walking: it is a cache."""
        if self.simulation is None or not self.dynamic:
            return None
        parts = tuple((body, tuple(nodes)) for body, nodes in self._parts.items())
        scales = self._scales[self._bodies].tobytes()
        return BodiesSnapshot(self.simulation.snapshot(), parts, frozenset(self._led), scales)

    def restore(self, snapshot: BodiesSnapshot | None) -> None:
        self.simulation: Simulation | None = None  # made when something first needs it
        self._structure = -1  # of the graph, as `_regroup` last saw it
        self._parts: dict[int, list[int]] = {}  # the solids of each body
        self._owners: dict[int, int] = {}  # the other way round
        self._led: set[int] = set()
        if snapshot is not None:
            self.simulation = Simulation(self.gravity, self.physics)
            self.simulation.restore(snapshot.simulation)
            self._parts = {body: list(nodes) for body, nodes in snapshot.parts}
            self._owners = {n: body for body, nodes in snapshot.parts for n in nodes}
            self._led = set(snapshot.led)
            self._scales[self._bodies] = np.frombuffer(snapshot.scales).reshape(-1, 4, 4)

    def push(self, node: int, impulse: Vec3) -> None:
        """Push the body that the node is part of, or else the first body below it."""
        near = (*self.graph.lineage(node), *self.graph.subtree(node))
        body = next((found for found in near if found in self.dynamic), None)
        if body is None:
            return
        if not math.hypot(*impulse) < _FARTHEST * (self._settings(body).mass or 0):
            name = quoted(self.graph.nodes[body].name)
            raise RunError(f"{name} is pushed by more than {_FARTHEST:g} m/s, too fast to simulate")
        self.state.impulses.append((body, impulse))

    def pressed(self, node: int, other: int) -> bool:
        """Whether the last step had them push each other."""
        free = self._owners.get(node) in self.dynamic or self._owners.get(other) in self.dynamic
        shown = self.graph.shown
        return bool(
            free
            and self.simulation is not None
            and self.simulation.pressed(node, other)
            and shown[node] & shown[other]
        )

    def start(self) -> Simulation:
        if self.simulation is None:
            self.simulation = Simulation(self.gravity, self.physics)
            self._sync(self.simulation)
            self._join(self.simulation)
            self.simulation.finish_building()
        return self.simulation

    def catch_up(self) -> None:
        """Make a simulation that is only a cache the same as one that is built afresh would be."""
        if not self.dynamic:
            self.start()
            if self.graph.unseen(_FOR_PHYSICS).any():
                self.step()

    def step(self) -> None:
        if self.simulation is None and not self.dynamic:
            return
        simulation, graph = self.start(), self.graph
        self._sync(simulation)
        for body, impulse in self.state.impulses:
            simulation.push(body, impulse)
        self.state.impulses.clear()
        for body in self._bodies if self._fields else ():
            simulation.set_force(body, self._force_at(simulation.center_of_mass(body)))
        moved, rows = simulation.step()
        if moved:
            if (lost := np.flatnonzero(~(np.abs(rows).max(axis=1) < _FARTHEST))).size:
                raise self._beyond(moved[lost[0]], "away, too far")
            matrices = tf.compose_many(np.hstack([rows, np.ones((len(moved), 3))]))
            matrices = matrices @ self._scales[moved]
            # A sleeping body must not ride along on a body that it hangs from.
            resting = sorted(self._nested - set(moved) - self._led)
            graph.impose(moved + resting, np.concatenate([matrices, graph.world[resting]]))
            graph.refresh()
        graph.mark_seen(_FOR_PHYSICS)

    def _force_at(self, point: Vec3) -> Vec3:
        total = tf.ZERO
        for node in self._fields:
            field, matrix = self.graph.shape(node), self.graph.world[node]
            assert isinstance(field, ForceField)
            away = tf.subtract(point, tf.vec3(matrix[:3, 3]))
            distance = math.hypot(*away)
            direction = tf.vec3(matrix[:3, 2]) if field.kind is FieldKind.WIND else away
            reached = self.graph.shown[node] and (field.radius is None or distance <= field.radius)
            if reached and any(direction):
                strength = field.strength * (1 + distance) ** -field.falloff
                total = tf.add(total, tf.scaled(direction, strength / math.hypot(*direction)))
        return total

    def _owner(self, node: int) -> int:
        return next((found for found in self.graph.lineage(node) if found in self.dynamic), node)

    def _pose(self, body: int) -> Isometry:
        position, rotation, _ = tf.decompose(self.graph.world[body])
        if not max(map(abs, position)) < _FARTHEST:
            raise self._beyond(body, "away, too far")
        return position, rotation

    def _beyond(self, node: int, how: str) -> RunError:
        name = quoted(self.graph.nodes[node].name)
        message = f"{name} is more than {_FARTHEST:g} m {how} to simulate"
        return RunError(message, self.graph.blame(node))

    def _regroup(self) -> set[int]:
        """Work out which solids make up which body, and say which bodies that changes."""
        graph = self.graph
        self._owners = {n: self._owner(n) for n in np.flatnonzero(self.colliders.is_solid).tolist()}
        parts: defaultdict[int, list[int]] = defaultdict(list, {body: [] for body in self._parts})
        for body in self.dynamic:
            self._owners[body], parts[body] = body, []
        for node, body in self._owners.items():
            parts[body] += [node] if self.colliders.is_solid[node] else []
        changed = {body for body in parts if parts[body] != self._parts.get(body)}
        self._parts, self._structure = dict(parts), graph.structure
        self._nested = {b for b in self.dynamic if self._owner(graph.parents[b]) in self.dynamic}
        return changed

    def _sync(self, simulation: Simulation) -> None:
        graph = self.graph
        graph.refresh()
        changed = self._regroup() if self._structure != graph.structure else set()
        touched = np.flatnonzero(
            graph.unseen(ChangeFlag.MOVED_FOR_PHYSICS | ChangeFlag.RESHAPED_FOR_PHYSICS)
        ).tolist()
        changed.update(self._owners[node] for node in touched if node in self._owners)
        led = {body for body in self.dynamic & self.state.carried if body in simulation}
        for body in sorted(changed | led):
            pose = self._pose(body)
            if body not in simulation:
                simulation.add_body(body, pose, self._settings(body))
            elif self.state.unseen_changes[body] & ChangeFlag.JUMPED_FOR_PHYSICS:
                simulation.put(body, pose)
            elif self.state.unseen_changes[body] & ChangeFlag.MOVED_FOR_PHYSICS:
                led.add(body)
            if body in led:
                simulation.lead(body, pose)
            self._fit_parts(simulation, body, pose)
        for body in sorted(self._led - led):
            simulation.release(body)
        self._led = led & self.dynamic
        graph.mark_seen(_FOR_PHYSICS)

    def _fit_parts(self, simulation: Simulation, body: int, pose: Isometry) -> None:
        parts: dict[int, Part] = {}
        for node in self._parts[body]:
            if self.graph.shown[node]:
                solid = self.colliders.solid(node)
                if body in self.dynamic and _FARTHEST < 2 * solid.form.size < math.inf:
                    raise self._beyond(node, "across, too large")
                inside = (tf.ZERO, solid.form.turn) if node == body else relative(solid.pose, pose)
                parts[node] = Part(
                    solid.form, inside, (self.state.fits[node], self.state.shapes.get(node))
                )
        simulation.set_parts(body, parts)
        if body in self.dynamic:
            simulation.enable(body, bool(self.graph.shown[body]))
            self._scales[body] = tf.invert(tf.compose(*pose)) @ self.graph.world[body]

    def _settings(self, body: int) -> Body:
        found = (self.graph.nodes[node].body for node in self.graph.lineage(body))
        return next((settings for settings in found if settings is not None), self.physics.bare)

    def _join(self, simulation: Simulation) -> None:
        numbers = self.graph.program.node_numbers
        for node, declared in enumerate(self.graph.nodes):
            if (joint := declared.body_joint) is None:
                continue
            first, second = (
                self._owner(numbers[name]) if name in numbers else GROUND
                for name in (joint.first, joint.second)
            )
            for end in (first, second):
                if end not in simulation:
                    simulation.add_body(end, self._pose(end), Body())
                    self._owners[end], self._parts[end] = end, []
            if first != second:
                simulation.join(first, second, self._pose(node), joint)
