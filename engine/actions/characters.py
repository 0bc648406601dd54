"""The runs of actions that turn toward something, walk after it, teleport and spawn."""

import math

import numpy as np

from ...physics.walking import SKIN, Legs
from ...world.avatar import EYE_HEIGHT
from ...world.diagnostics import RunError
from ...world.inputs import TICKS_PER_SECOND, Stand
from ...world.logic import characters as kinds
from ...world.logic.expressions import Phase
from ...world.logic.triggers import Spawned
from ...world.nodes import Presence
from ...world.program import NO_NODE, CopyEntry
from ...world.space import transforms as tf
from ...world.space.shapes import Camera, Light
from ...world.space.transforms import Vec3
from ..space.avatar import place_avatar, yaw_at
from ..space.graph import Graph
from ..space.pose import NO_RUN, forget_turns, pose_of, turn
from ..state import Playback, Run
from .hands import Handling
from .hierarchy import Before
from .motions import Shifting
from .runs import Runner, runs

_FALL = 4.0  # metres a second, of a walker with ground somewhere below it


def _front(graph: Graph, node: int) -> Vec3:
    """A rig that was made y-up stands turned by 90°, so its front is its own z."""
    _, back, top = (tf.vec3(axis) for axis in graph.matrix(node)[:3, :3].T)
    if isinstance(graph.shape(node), Camera | Light):
        return tf.scaled(top, -1)
    return top if abs(back[2]) > 0.9 * math.hypot(*back) else tf.scaled(back, -1)


MAX_SPAWNS = 1000  # in one tick, beyond one for each node in the pools


@runs(kinds.Face)
class FaceRunner(Runner[kinds.Face, tuple[Vec3, float]]):
    """Remembers the upright in the parent's axes, and the degrees that it has turned about that."""

    def begin(self, run: Run[tuple[Vec3, float]]) -> None:
        run.memory = ((0.0, 0.0, 1.0), 0.0)

    def seek(self, run: Run[tuple[Vec3, float]]) -> None:
        graph, node, term = self.graph, self.node, self.term
        if self.is_going_back(run):
            return
        other = self.program.node_numbers[term.other]
        (x, y, _), front = (
            tf.subtract(graph.position(other), graph.position(node)),
            _front(graph, node),
        )
        degrees = math.degrees(math.atan2(front[0] * y - front[1] * x, front[0] * x + front[1] * y))
        if math.hypot(x, y) < 1e-6 or abs(degrees) < 1e-6 or not graph.exists(other):
            return
        degrees = 180.0 if abs(degrees) > 180 - 1e-6 else degrees
        if term.turning is not None:
            degrees = math.copysign(min(abs(degrees), term.turning / TICKS_PER_SECOND), degrees)
        frame = graph.frame(node)
        upright = tf.vec3(tf.invert(frame)[:3, 2] * math.copysign(1, np.linalg.det(frame)))
        turn(graph.pose(node), run.number, upright, degrees, local=False)
        run.memory = (upright, run.memory[1] + degrees)

    def undo(self, run: Run[tuple[Vec3, float]]) -> None:
        pose, (upright, degrees) = self.graph.pose(self.node), run.memory
        if abs(rest := degrees - forget_turns(pose, run.number)) > 1e-9:
            turn(pose, NO_RUN, upright, -rest, local=False)
        self.graph.jump(self.node)
        self.begin(run)


@runs(kinds.Chase)
class ChaseRunner(Shifting[kinds.Chase, float | None]):
    """It walks with the avatar's body. Remembers how far that body's eye is above its origin."""

    def seek(self, run: Run[float | None]) -> None:
        graph, node, term = self.graph, self.node, self.term
        other = self.program.node_numbers[term.other]
        if self.is_going_back(run) or not graph.exists(other):
            return
        start = graph.position(node)
        x, y, _ = tf.subtract(graph.position(other), start)
        distance = math.hypot(x, y)
        stride = min(term.pace / TICKS_PER_SECOND, distance - term.gap)
        way = tf.scaled((x, y, 0.0), stride / distance) if stride > 1e-5 else tf.ZERO
        passed = [n for top in (node, other, self.program.avatar) for n in graph.subtree(top)]
        legs = Legs(self.stage.dynamics.start(), passed)
        if run.memory is None:
            run.memory = self._sole(legs, start) + SKIN + EYE_HEIGHT - start[2]
        eye = tf.add(start, (0.0, 0.0, run.memory))
        fall = 0.0 if legs.is_over_nothing(eye) else -_FALL / TICKS_PER_SECOND
        end, _ = legs.walk(eye, (way[0], way[1], fall))
        if math.dist(eye, end) > 1e-5:
            step = tf.invert(graph.frame(node))[:3, :3] @ tf.subtract(end, eye)
            self.shift(run, graph.pose(node), *tf.vec3(step))

    def _sole(self, legs: Legs, origin: Vec3) -> float:
        """The height of its lowest point, or of the ground if it stands partly in that."""
        low, high = self.stage.colliders.heights(self.node)
        top = (origin[0], origin[1], max(high, low + 0.1))
        depth = legs.distance_along(top, (0.0, 0.0, -1.0), top[2] - low)
        return low if depth is None else top[2] - depth


@runs(kinds.Teleport)
class TeleportRunner(Handling[kinds.Teleport]):
    def seek(self, run: Run[Before]) -> None:
        graph, other = self.graph, self.program.node_numbers[self.term.other]
        if self.node != self.program.avatar:
            if not self.let_go(run):
                self.remember(run, self.node)
            self.put(tf.rigid(graph.matrix(other)))
            return
        run.memory = run.memory._replace(standing=self.state.standing)
        eye = tf.add(graph.position(other), (0.0, 0.0, EYE_HEIGHT))
        self._move_avatar(Stand(eye, yaw_at(graph, other)))

    def undo(self, run: Run[Before]) -> None:
        if run.memory.standing is not None:
            self._move_avatar(run.memory.standing)
        super().undo(run)

    def _move_avatar(self, stand: Stand) -> None:
        place_avatar(self.graph, stand)
        self.graph.jump(self.node)
        self.state.teleports += 1


@runs(kinds.Spawn)
class SpawnRunner(Runner[kinds.Spawn, int | None]):
    """Remembers the root of the copy."""

    def seek(self, run: Run[int | None]) -> None:
        graph, state, pool = self.graph, self.state, self.program.pools[self.node]
        self.stage.spawns += 1
        if self.stage.spawns > MAX_SPAWNS + len(self.program.originals):
            raise RunError(f"Spawn keeps making copies within tick {state.tick}")
        # A spare one, or else the oldest.
        copy = min(pool, key=lambda c: (graph.exists(c.nodes[0]), state.births.get(c.nodes[0], -1)))
        root = run.memory = copy.nodes[0]
        position, rotation, _ = tf.decompose(
            graph.matrix(self.program.node_numbers[self.term.other])
        )
        scale = tf.decompose(graph.matrix(self.node))[2]
        self._renew_nodes(copy)
        self._renew_logic(copy)
        graph.set_pose(root, pose_of(tf.compose(position, rotation, scale)))
        graph.set_presence(root, Presence.SHOWN)
        graph.jump(root)
        state.births[root] = run.number
        self.stage.announce(Spawned(graph.nodes[root].name))

    def undo(self, run: Run[int | None]) -> None:
        if run.memory is not None and self.state.births[run.memory] == run.number:
            self.graph.set_presence(run.memory, Presence.SPARE)

    def _renew_nodes(self, copy: CopyEntry) -> None:
        graph, state = self.graph, self.state
        for node in copy.nodes:
            graph.set_parent(node, NO_NODE)
        for node in copy.nodes:
            state.presence[node], state.stretch[node] = graph.nodes[node].presence, 1.0
            for changed in (state.looks, state.texts, state.outfits, state.joints, state.taken):
                changed.pop(node, None)
            state.carried.discard(node)
            graph.set_parent(node, self.program.parents[node])
            graph.set_pose(node, graph.declared_pose(node))

    def _renew_logic(self, copy: CopyEntry) -> None:
        program, state = self.program, self.state
        for action in state.playbacks.keys() & copy.actions:
            state.playbacks[action] = Playback(run=state.playbacks[action].run)
            state.moving.pop(action, None)
            state.clips.pop(action, None)
        for detector in copy.detectors:
            paused = program.detectors[detector].paused
            state.detector_phases[detector] = Phase.PAUSED if paused else Phase.RUNNING
            state.running[detector], state.close[detector] = not paused, False
            state.detector_ticks[detector], state.unchecked[detector] = 0, True
            state.unstarted.update([detector] * paused)
        for variable in copy.variables:
            state.variables[variable] = program.variables[variable].start
            state.due_conditions.update(program.variables[variable].readers)
        state.true_conditions.difference_update(copy.conditions)
        for part in copy.parts:
            state.on_screen[part] = not program.parts[part].hidden
        for rule in copy.rules:
            state.rules.pop(rule, None)
