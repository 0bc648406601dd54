"""The runs of actions that follow a path. Its points are tables in the graph."""

import numpy as np

from ....world.inputs import TICKS_PER_SECOND
from ....world.logic import actions as act
from ....world.logic.effects import Effect
from ....world.passes.axes import change_of_axes, own_change
from ....world.space import transforms as tf
from ..choice.kinds import FOLLOWS
from ..choice.paths import path_of
from ..graph.flows import Block, Routine, put, put_all, repeat
from ..graph.values import Value, chosen, math, modulo, rotated, select, value, variable
from ..scenery.axes import TO_Y, quaternion
from .runs import Runner, runs
from .space import transformed


@runs(*FOLLOWS)
class FollowRunner(Runner[act.Following]):
    """Remembers the position and the rotation that the node followed before."""

    def prepare(self) -> None:
        self.pose = self.stage.space.poses[self.node]
        self.path = path_of(self.stage.program, self.playback.entry)
        self.turns = not isinstance(self.term, act.FollowLine)
        self.followed = [self.pose.followed, *[self.pose.parts.rotation] * self.turns]
        self.before = [self.playback.memory(found.at_start) for found in self.followed]
        parts = Effect.POSITION | Effect.ROTATION if self.turns else Effect.POSITION
        self.update = Routine(self.pose.show(parts))

    def begin(self) -> Block:
        return put_all(self.before, self.followed)

    def _follow(self, place: Value, *rotation: Value) -> Block:
        position = self.pose.parts.position
        moved = position + (place - self.pose.followed)
        return [put_all([position, *self.followed], [moved, place, *rotation]), self.update]

    def _time(self) -> Value:
        """Within the path's own."""
        term, playback, (first, *_, last) = self.term, self.playback, self.path.times
        time = (playback.elapsed / TICKS_PER_SECOND - term.offset) * term.speed
        if term.repeat is act.Repeat.LOOP:
            return modulo((time - first) / (last - first), 1) * (last - first) + first
        if term.repeat is act.Repeat.SWING:
            part = modulo((time - first) / (2 * (last - first)), 1)
            return math("min", part, value(1) - part) * (2 * (last - first)) + first
        time = math("min", math("max", time, first), last)
        if playback.duration is None:
            return time
        # Whole ticks may fall a little short of the end.
        return select(
            playback.elapsed.equals(playback.duration), last if term.speed > 0 else first, time
        )

    def seek(self) -> Block:
        path, time = self.path, variable(0)
        point = variable(0) if len(path.times) > 2 else value(0)  # the last that it has passed
        turns = np.roll([tf.normalized(turn) for turn in path.rotations], -1, axis=1)
        (then, later), (start, end), (one, other) = (
            [chosen(point, list(map(value, side))) for side in (rows[:-1], rows[1:])]
            for rows in (np.array(path.times), np.array(path.positions), turns)
        )
        search = [
            repeat(time > later, put(point, point + 1)),
            repeat(time < then, put(point, point - 1)),
        ]
        part = (time - then) / (later - then)
        place, rotation = self._in_frame(
            start + (end - start) * part, math("quatSlerp", one, other, part)
        )
        rotation = rotation if self.turns else self.pose.parts.rotation
        pivot = value(self.pose.axes @ self.term.pivot) * self.pose.parts.scale
        within = math("min", self._time(), path.times[-1])  # whatever rounding does
        return [
            put(time, within),
            search if point.op else (),
            self._follow(place - rotated(pivot, rotation), *[rotation] * self.turns),
        ]

    def _in_frame(self, place: Value, rotation: Value) -> tuple[Value, Value]:
        if self.term.inverse:
            rotation = math("quatConjugate", rotation)
            place = -rotated(place, rotation)
        change = change_of_axes("y" if getattr(self.term, "up", "") is act.UpAxis.Y else "z", "z")
        own = own_change(self.stage.program.nodes[self.node].shape, change)
        outer, inner = TO_Y @ change, (self.stage.tree.own_axes(self.node) @ own).T
        rotation = math("quatMul", math("quatMul", quaternion(outer), rotation), quaternion(inner))
        return transformed(outer, place), rotation

    def undo(self) -> Block:
        return self._follow(*self.before)

    def wait(self) -> Value:
        return value(1)
